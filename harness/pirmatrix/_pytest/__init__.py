"""Cells as tests in a user's own suite: through the pytest plugin, or through `parameterized`."""
