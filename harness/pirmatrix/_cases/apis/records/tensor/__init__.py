"""The records of `paddle.Tensor`, by topic."""
