"""The built-in ops, one file each. Modules whose names start with an underscore hold shared maths."""
