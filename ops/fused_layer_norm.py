"""layer_norm(x + bias + residual_alpha * residual), and with a residual that sum too. Paddle has no backward for it.

With neither norm_weight nor norm_bias, the result is the sum alone.
"""

import math
from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._fused_norm import documented, quantise, quantised_inputs
from ._maths import layer_norm


def inputs(
    rng: Generator,
    shape: Sequence[int] = (4, 32),
    begin_norm_axis: int = 1,
    norm_weight: bool = True,
    norm_bias: bool = True,
    bias: bool = False,
    residual: bool = False,
    residual_alpha: float = 1.0,
    epsilon: float = 1e-5,
    offset: float = 0.0,
    scale: float = 1.0,
    quant_round_type: int | None = None,
    wrap_bare: bool = True,
) -> dict[str, Any]:
    width = math.prod(shape[begin_norm_axis:])
    arguments: dict[str, Any] = {
        "x": rng.normal(offset, scale, size=shape),
        # The kernel wants these two in float32, whatever the dtype of x.
        "norm_weight": rng.normal(1, 0.5, size=width).astype("float32") if norm_weight else None,
        "norm_bias": rng.normal(size=width).astype("float32") if norm_bias else None,
        "bias": rng.normal(size=width) if bias else None,
        "residual": rng.normal(size=shape) if residual else None,
        "epsilon": epsilon,
        "residual_alpha": residual_alpha,
        "begin_norm_axis": begin_norm_axis,
        "quant": {},
        "wrap_bare": wrap_bare,
    }
    return arguments if quant_round_type is None else quantised_inputs(rng, arguments, reference, quant_round_type)


def call(
    paddle: Any, x: Any, norm_weight: Any, norm_bias: Any, residual: Any, quant: Any, wrap_bare: bool, **options: Any
) -> Any:
    result = paddle.incubate.nn.functional.fused_layer_norm(
        x, norm_weight, norm_bias, residual=residual, **options, **quant
    )
    normalises = norm_weight is not None or norm_bias is not None
    return documented(result, 2 if normalises and residual is not None else 1, wrap_bare)


def reference(
    x: Any,
    norm_weight: Any,
    norm_bias: Any,
    bias: Any,
    residual: Any,
    epsilon: float,
    residual_alpha: float,
    begin_norm_axis: int,
    quant: Any,
    wrap_bare: bool,
) -> Any:
    total = x if residual is None else x + residual_alpha * residual
    if bias is not None:
        total = total + bias.reshape(x.shape[begin_norm_axis:])
    if norm_weight is None and norm_bias is None:
        return (total,)
    rows = total.reshape((*x.shape[:begin_norm_axis], -1))
    out = quantise(layer_norm(rows, norm_weight, norm_bias, epsilon).reshape(x.shape), quant)
    return (out,) if residual is None else (out, total)


op = Op(
    "fused_layer_norm",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_layer_norm",
    fused=("fused_bias_residual_layernorm",),
    counterpart="Tested against the layer_norm of Paddle and of PyTorch, which take a shape in place of "
    "begin_norm_axis, and no residual.",
)
