"""What records need to name their counterparts in PyTorch, which is loaded only when one of them is called."""

from . import layers, tensors
from .deferred import F, torch

__all__ = ["F", "layers", "tensors", "torch"]
