"""The only subpackage that touches Paddle. It is imported in workers alone."""
