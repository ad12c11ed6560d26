"""Layer normalisation of the last axis, which also returns each row's mean and inverse standard deviation."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from . import _fast_norm
from ._fast_norm import DTYPES, compared, gradients, inverse_rms, sum_of_rows
from ._maths import layer_norm


def inputs(rng: Generator, **case: Any) -> dict[str, Any]:
    arguments = _fast_norm.inputs(rng, **case)
    return arguments | {"bias": rng.normal(size=arguments["scale"].shape)}


def call(paddle: Any, x: Any, scale: Any, bias: Any, epsilon: float, statistics: bool) -> Any:
    return compared(paddle.incubate.nn.functional.fast_ln(x, scale, bias, epsilon), statistics)


def reference(x: Any, scale: Any, bias: Any, epsilon: float, statistics: bool) -> Any:
    return forward(x, scale, bias, epsilon) if statistics else layer_norm(x, scale, bias, epsilon)


def forward(x: Any, scale: Any, bias: Any, epsilon: float) -> tuple[Any, Any, Any]:
    mean = np.mean(x, axis=-1)
    return layer_norm(x, scale, bias, epsilon), mean.astype("float32"), inverse_rms(x - mean[..., None], epsilon)


def backward(x: Any, scale: Any, mean: Any, invvar: Any, y_grad: Any, epsilon: float) -> tuple[Any, Any, Any]:
    return *gradients(x, scale, mean, invvar, y_grad), sum_of_rows(y_grad)


op = Op(
    "fast_ln",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "scale", "bias"),
    api="paddle.incubate.nn.functional.fast_ln",
    fused=("fast_ln",),
    counterpart="Tested against Paddle's unfused layer_norm, mean and var. PyTorch's F.layer_norm also takes "
    "normalized_shape, and returns no statistics.",
    stand_ins=[StandIn("fast_ln", forward, DTYPES), StandIn("fast_ln_grad", backward, DTYPES)],
)
