"""What pirmatrix knows of each public API. docs/catalogue.md says how to write a record."""
