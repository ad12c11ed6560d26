"""What pirmatrix knows of each public API. docs/calls.md says how to write a record."""
