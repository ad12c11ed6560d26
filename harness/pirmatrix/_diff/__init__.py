"""Pure comparisons of what Paddle produced with what it should have."""
