"""Paddle's optimizers. A line names one and its options, and it trains a small model that NumPy can train too."""
