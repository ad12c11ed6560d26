"""From a script to a call list. `hooks`, and all that it imports, run inside the script's own processes."""
