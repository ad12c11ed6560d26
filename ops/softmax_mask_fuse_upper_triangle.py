"""A causal softmax. It has no stand-in: the CPU wheels register a kernel that only throws, and none is shadowed."""

from typing import Any

from pirmatrix import Op

from ._masked_attention import causal_mask
from ._maths import softmax


def inputs(rng: Any, batch: int = 2, heads: int = 2, length: int = 32, offset: float = 0.0) -> dict[str, Any]:
    return {"x": rng.normal(offset, size=(batch, heads, length, length))}


def call(paddle: Any, x: Any) -> Any:
    return paddle.incubate.softmax_mask_fuse_upper_triangle(x)


def reference(x: Any) -> Any:
    return softmax(x + causal_mask(*x.shape[-2:]))


op = Op(
    "softmax_mask_fuse_upper_triangle",
    inputs,
    call,
    reference,
    grad=("x",),
    api="paddle.incubate.softmax_mask_fuse_upper_triangle",
    fused=("fused_softmax_mask_upper_triangle",),
    counterpart="Tested against scipy.special.softmax of each row up to the diagonal, and against PyTorch's "
    "masked_fill and softmax.",
)
