"""A run's distinct faults. Where two findings may or may not be one fault, they stay two."""
