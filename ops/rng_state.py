"""Draws from the global generator. As for any random op, a seed and a restored state must each repeat the draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op

from ._draws import assert_mean, away_from_zero, dropout_factor

P = 0.25


def inputs(rng: np.random.Generator, draw: str = "dropout", shape: Sequence[int] = (32, 64)) -> dict[str, Any]:
    """`draw` is dropout, of x, or else uniform or normal, which take their shape and dtype from `like`."""
    array = away_from_zero(rng, shape)
    return {"x": array, "draw": draw} if draw == "dropout" else {"x": None, "draw": draw, "like": array}


def call(paddle: Any, x: Any, draw: str, like: Any = None) -> Any:
    if draw == "dropout":
        return paddle.nn.functional.dropout(x, P)
    return {"uniform": paddle.rand, "normal": paddle.randn}[draw](list(like.shape), like.dtype)


def reference(drawn: list[Any], x: Any, draw: str, like: Any = None) -> Any:
    (out,) = drawn
    if draw == "dropout":
        return x * dropout_factor(out != 0, P, True, "upscale_in_train")
    mean, variance, fourth_moment = {"uniform": (1 / 2, 1 / 12, 1 / 80), "normal": (0.0, 1.0, 3.0)}[draw]
    assert_mean(out, mean, variance, "the mean")
    assert_mean((out - mean) ** 2, variance, fourth_moment - variance**2, "the variance")
    return (np.clip(out, 0, 1) if draw == "uniform" else out).reshape(like.shape)


op = Op(
    "rng_state",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x",),
    api="paddle.set_rng_state",
    counterpart="Tested against draws made by NumPy and PyTorch. torch.get_rng_state returns one state, where Paddle "
    "returns a list.",
    random=True,
)
