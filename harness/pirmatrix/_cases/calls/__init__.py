"""Call lists in PaddleAPITest's format: reading them, and making an op of each line. Nothing here imports Paddle."""
