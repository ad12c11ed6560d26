"""Ways to show results, one module each."""
