"""The records of `paddle.distribution`."""
