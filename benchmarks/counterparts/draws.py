"""Random ops."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def dropout(x: Tensor, p: float, training: bool, mode: str) -> Tensor:
    # PyTorch has only upscale_in_train. The other mode is 1 - p times that, in training and in inference.
    out = F.dropout(x, p, training)
    return {"upscale_in_train": out, "downscale_in_infer": out * (1 - p)}[mode]


def fused_dropout_add(x: Tensor, y: Tensor, p: float, training: bool, mode: str) -> Tensor:
    return dropout(x, p, training, mode) + y


def rng_state(x: Any, draw: str, like: Any = None) -> Tensor:
    if draw == "dropout":
        return F.dropout(x, 0.25)
    return torch.rand_like(like) if draw == "uniform" else torch.randn_like(like)
