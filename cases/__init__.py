"""The cases of the built-in ops, one TOML file each."""
