"""The records of `paddle.nn.functional`, by topic."""
