"""Attention over [batch, heads, position, width] arrays, with fewer key and value heads than query heads if need be."""

from typing import Any

import autograd.numpy as np

from ._maths import softmax


def causal_mask(queries: int, keys: int, offset: int = 0) -> Any:
    """What to add to the scores so that query i sees the keys up to i + offset."""
    return np.where(np.arange(keys) <= np.arange(queries)[:, None] + offset, 0.0, -np.inf)


def attend(q: Any, k: Any, v: Any, mask: Any, scale: float | None = None) -> Any:
    shared = np.arange(q.shape[1]) // (q.shape[1] // k.shape[1])
    scores = np.matmul(q, np.swapaxes(k[:, shared], -1, -2)) * (q.shape[-1] ** -0.5 if scale is None else scale)
    return np.matmul(softmax(scores if mask is None else scores + mask), v[:, shared])
