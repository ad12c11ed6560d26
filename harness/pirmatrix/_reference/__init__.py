"""A job's inputs and what its reference makes of them. Runs in a worker, but never touches Paddle."""
