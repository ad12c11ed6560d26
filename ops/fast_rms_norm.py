"""RMS normalisation of the last axis, which also returns each row's inverse RMS, `invvar`, for the backward."""

from typing import Any

from pirmatrix import Op, StandIn

from ._fast_norm import DTYPES, compared, gradients, inputs, inverse_rms
from ._maths import rms_norm


def call(paddle: Any, x: Any, scale: Any, epsilon: float, statistics: bool) -> Any:
    return compared(paddle.incubate.nn.functional.fast_rms_norm(x, scale, epsilon), statistics)


def reference(x: Any, scale: Any, epsilon: float, statistics: bool) -> Any:
    return forward(x, scale, epsilon) if statistics else rms_norm(x, scale, epsilon)


def forward(x: Any, scale: Any, epsilon: float) -> tuple[Any, Any]:
    return rms_norm(x, scale, epsilon), inverse_rms(x, epsilon)


def backward(x: Any, scale: Any, invvar: Any, y_grad: Any, epsilon: float) -> tuple[Any, Any]:
    return gradients(x, scale, None, invvar, y_grad)


op = Op(
    "fast_rms_norm",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "scale"),
    api="paddle.incubate.nn.functional.fast_rms_norm",
    fused=("fast_rms_norm",),
    counterpart="Tested against Paddle's unfused mean and rsqrt. PyTorch's F.rms_norm also takes normalized_shape, "
    "has another default epsilon, and returns no inverse RMS.",
    stand_ins=[StandIn("fast_rms_norm", forward, DTYPES), StandIn("fast_rms_norm_grad", backward, DTYPES)],
)
