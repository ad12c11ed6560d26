"""Holding a run to a baseline: the rules, the baseline file, and what the gate says."""
