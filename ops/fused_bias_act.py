"""activation(x + bias), with optional dequantisation before it and smoothing and quantisation after. No backward."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._maths import gelu, relu, silu
from ._quantised import BOUNDS, KERNEL_DTYPES, SCALE, STEPS, as_computed, integer_input, store

PLAIN = {"gelu": gelu, "relu": relu}
GATED = {"geglu": gelu, "swiglu": silu}


def inputs(
    rng: Generator,
    dtype: str = "float32",
    shape: Sequence[int] = (4, 16),
    act_method: str = "gelu",
    bias: bool = True,
    scale: float = 2.0,
    offset: float = 0.0,
    smooth: bool = False,
    dequantise: bool = False,
    quant_round_type: int | None = None,
    quant_max_bound: float = BOUNDS["quant_max_bound"],
) -> dict[str, Any]:
    arguments: dict[str, Any] = {"x": rng.normal(offset, scale, size=shape), "act_method": act_method}
    if bias:
        arguments["bias"] = rng.normal(-offset, size=shape[-1])
    if smooth:
        width = shape[-1] // 2 if act_method in GATED else shape[-1]
        arguments |= {"shift": rng.normal(-1.0, size=width), "smooth": rng.choice([0.5, 1.0, 2.0], size=width)}
    if quant_round_type is not None:
        # On a grid of half steps relu is exact, so each element has one right answer and many are ties.
        for name in {"x", "bias", "shift"} & arguments.keys():
            arguments[name] = np.rint(arguments[name] * 2 * STEPS) / (2 * STEPS)
        arguments |= BOUNDS | {"quant_scale": SCALE, "quant_round_type": quant_round_type}
        arguments["quant_max_bound"] = quant_max_bound
    if dequantise:
        arguments["x"], arguments["dequant_scales"], arguments["compute_dtype"] = integer_input(rng, shape, dtype)
    return arguments


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_bias_act(**arguments)


def reference(
    x: Any,
    act_method: str,
    bias: Any = None,
    dequant_scales: Any = None,
    shift: Any = None,
    smooth: Any = None,
    compute_dtype: str = "default",
    quant_scale: float = -1.0,
    **quant: Any,
) -> Any:
    if dequant_scales is not None:
        x = x * dequant_scales
    if bias is not None:
        x = x + bias
    if act_method in GATED:
        gate, value = np.split(x, 2, axis=-1)
        out = GATED[act_method](gate) * value
    else:
        out = PLAIN[act_method](x)
    return store(out, shift, smooth, quant_scale, **quant)


def kernel(dtype: str, compute_dtype: str, **arguments: Any) -> Any:
    return as_computed(reference(**arguments), dtype, compute_dtype)


op = Op(
    "fused_bias_act",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_bias_act",
    fused=("fused_bias_act",),
    counterpart="Tested against gelu, relu and silu in Paddle and in PyTorch; where PyTorch's F.glu gates with the "
    "second half of x, geglu and swiglu here gate with the first.",
    stand_ins=[StandIn("fused_bias_act", kernel, KERNEL_DTYPES)],
)
