"""One record for each API, by namespace. Each module has its records in `api`."""
