"""The results file: its format, and reading and writing it."""
