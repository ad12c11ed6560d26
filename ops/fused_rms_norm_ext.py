"""RMS normalisation of the last axis, which also returns each row's inverse RMS, `invvar`, for the backward."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._maths import rms_norm

DTYPES = ("bfloat16", "float32", "float64")


def inputs(
    rng: Generator,
    shape: Sequence[int] = (4, 32),
    epsilon: float = 1e-5,
    offset: float = 0.0,
    spread: float = 1.0,
    invvar: bool = False,
) -> dict[str, Any]:
    x, scale = rng.normal(offset, spread, size=shape), rng.normal(1.0, 0.5, size=shape[-1])
    return {"x": x, "scale": scale, "epsilon": epsilon, "with_invvar": invvar}


def call(paddle: Any, x: Any, scale: Any, epsilon: float, with_invvar: bool) -> Any:
    y, invvar = paddle.incubate.nn.functional.fused_rms_norm_ext(x, scale, epsilon)
    return (y, invvar) if with_invvar else y


def reference(x: Any, scale: Any, epsilon: float, with_invvar: bool) -> Any:
    return forward(x, scale, epsilon) if with_invvar else rms_norm(x, scale, epsilon)


def forward(x: Any, scale: Any, epsilon: float) -> tuple[Any, Any]:
    invvar = (np.mean(x**2, axis=-1) + epsilon) ** -0.5
    return rms_norm(x, scale, epsilon), np.ravel(invvar).astype("float32")


def backward(x: Any, scale: Any, invvar: Any, y_grad: Any, epsilon: float) -> tuple[Any, Any]:
    # Like the real kernel, this trusts the saved invvar, so a wrong one shows.
    invvar = invvar.reshape(*x.shape[:-1], 1)
    normalised, scaled = x * invvar, y_grad * scale
    x_grad = invvar * (scaled - normalised * np.mean(scaled * normalised, axis=-1, keepdims=True))
    return x_grad, np.sum((y_grad * normalised).reshape(-1, x.shape[-1]), axis=0)


op = Op(
    "fused_rms_norm_ext",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "scale"),
    api="paddle.incubate.nn.functional.fused_rms_norm_ext",
    fused=("fused_rms_norm_ext",),
    counterpart="Tested against Paddle's unfused mean and rsqrt, and against PyTorch's F.rms_norm, which also takes "
    "normalized_shape, has another default epsilon, and returns no inverse RMS.",
    stand_ins=[StandIn("fused_rms_norm_ext", forward, DTYPES), StandIn("fused_rms_norm_ext_grad", backward, DTYPES)],
)
