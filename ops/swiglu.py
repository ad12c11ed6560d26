"""silu(x) * y. Without y, the two halves of x's last axis take the places of x and y."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._maths import silu


def inputs(rng: Generator, shape: Sequence[int] = (4, 16), y: bool = True, scale: float = 2.0) -> dict[str, Any]:
    return {"x": rng.normal(scale=scale, size=shape), "y": rng.normal(size=shape) if y else None}


def call(paddle: Any, x: Any, y: Any) -> Any:
    return paddle.incubate.nn.functional.swiglu(x, y)


def reference(x: Any, y: Any) -> Any:
    if y is None:
        half = x.shape[-1] // 2
        x, y = x[..., :half], x[..., half:]
    return silu(x) * y


op = Op(
    "swiglu",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "y"),
    api="paddle.incubate.nn.functional.swiglu",
    fused=("swiglu",),
    counterpart="Tested against silu(x) * y in Paddle and in PyTorch, whose glu gates with a sigmoid, and by the "
    "second half.",
)
