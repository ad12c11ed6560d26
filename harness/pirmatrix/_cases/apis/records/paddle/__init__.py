"""The records of `paddle`, by topic."""
