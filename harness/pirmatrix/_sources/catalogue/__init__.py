"""The calls that ship with pirmatrix: a TOML file for each namespace. docs/calls.md describes the format."""
