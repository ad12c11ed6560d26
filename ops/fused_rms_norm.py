"""rms_norm(x + bias + residual) + norm_bias, and with a residual that sum too."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._fused_norm import documented, quantise, quantised_inputs
from ._maths import rms_norm


def inputs(
    rng: Generator,
    shape: Sequence[int] = (4, 32),
    begin_norm_axis: int = 1,
    norm_bias: bool = False,
    bias: bool = False,
    residual: bool = False,
    epsilon: float = 1e-5,
    offset: float = 0.0,
    scale: float = 1.0,
    quant_round_type: int | None = None,
    wrap_bare: bool = True,
) -> dict[str, Any]:
    width = math.prod(shape[begin_norm_axis:])
    arguments: dict[str, Any] = {
        "x": rng.normal(offset, scale, size=shape),
        "norm_weight": rng.normal(1, 0.5, size=width),
        "norm_bias": rng.normal(size=width) if norm_bias else None,
        "bias": rng.normal(size=width) if bias else None,
        "residual": rng.normal(size=shape) if residual else None,
        "epsilon": epsilon,
        "begin_norm_axis": begin_norm_axis,
        "quant": {},
        "wrap_bare": wrap_bare,
    }
    return arguments if quant_round_type is None else quantised_inputs(rng, arguments, reference, quant_round_type)


def call(paddle: Any, x: Any, norm_weight: Any, quant: Any, wrap_bare: bool, **options: Any) -> Any:
    result = paddle.incubate.nn.functional.fused_rms_norm(x, norm_weight, **options, **quant)
    return documented(result, 1 if options["residual"] is None else 2, wrap_bare)


def reference(
    x: Any,
    norm_weight: Any,
    norm_bias: Any,
    bias: Any,
    residual: Any,
    epsilon: float,
    begin_norm_axis: int,
    quant: Any,
    wrap_bare: bool,
) -> Any:
    total = x if residual is None else x + residual
    if bias is not None:
        total = total + bias.reshape(x.shape[begin_norm_axis:])
    rows = rms_norm(total.reshape((*x.shape[:begin_norm_axis], -1)), norm_weight, epsilon)
    out = quantise((rows if norm_bias is None else rows + norm_bias).reshape(x.shape), quant)
    return (out,) if residual is None else (out, total)


op = Op(
    "fused_rms_norm",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_rms_norm",
    fused=("rms_norm", "fused_rms_norm_quant"),
    counterpart="Tested against Paddle's unfused ops, and against PyTorch's F.rms_norm, which has no bias and no "
    "residual.",
)
