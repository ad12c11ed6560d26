"""Running trials on Paddle. This is imported only where Paddle is: in workers, and in a traced script."""
