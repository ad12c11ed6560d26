"""Programs of several operators, between which Paddle's passes act: the shipped ones, and generated ones."""
