"""Comparing a run with a baseline: the rules, the baseline file and its update."""
