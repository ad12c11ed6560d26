"""From a script to a call list. `hooks`, `describing` and `tracer` run inside the script's own processes."""
