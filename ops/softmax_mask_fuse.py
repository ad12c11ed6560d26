"""softmax(x + mask) over attention scores [batch, heads, queries, keys], with one mask for all heads."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op

from ._maths import softmax


def inputs(
    rng: Generator,
    shape: Sequence[int] = (2, 3, 8, 32),
    pattern: str = "random",
    masked_value: float = -1e4,
    mask_dtype: str = "float64",
    offset: float = 0.0,
) -> dict[str, Any]:
    batch, _, queries, keys = shape
    query, key = np.indices((batch, 1, queries, keys))[2:]
    # How much of masked_value each position gets. The first key stays visible unless a whole row is meant to go.
    strength = {
        "random": (rng.random(key.shape) < 0.3) & (key > 0),
        "causal": key > query + keys - queries,
        "whole_rows": query % 2 == 1,
        "graded": rng.random(key.shape),
    }[pattern]
    mask = np.where(strength > 0, masked_value, 0.0) * strength
    # On this grid x - 1e4 is exact in float32, so a correct kernel loses nothing in a fully masked row.
    x = np.round(rng.normal(offset, 2.0, size=shape) * 256) / 256
    return {"x": x, "mask": mask.astype(mask_dtype)}


def call(paddle: Any, x: Any, mask: Any) -> Any:
    return paddle.incubate.softmax_mask_fuse(x, mask)


def reference(x: Any, mask: Any) -> Any:
    return softmax(x + mask)


op = Op(
    "softmax_mask_fuse",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x",),
    api="paddle.incubate.softmax_mask_fuse",
    fused=("fused_softmax_mask",),
    counterpart="Tested against softmax(x + mask) over the last axis, in Paddle and in PyTorch.",
)
