"""The records of `paddle.sparse`."""
