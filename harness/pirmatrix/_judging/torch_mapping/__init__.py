"""Paddle's APIs in terms of PyTorch's. Its modules import PyTorch, so only workers and their fork server load them."""
