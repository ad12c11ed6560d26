"""What there is to run: ops, their cases, and the jobs that a selection makes of them."""
