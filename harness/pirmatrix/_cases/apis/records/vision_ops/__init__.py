"""The records of `paddle.vision.ops`, by topic."""
