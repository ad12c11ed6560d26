"""The records of `paddle.nn`, by topic."""
