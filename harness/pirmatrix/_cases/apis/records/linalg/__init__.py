"""The records of `paddle.linalg`, by topic."""
