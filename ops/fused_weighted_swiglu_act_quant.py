"""SwiGLU times each row's probability, as float8 with a scale for each block of 128. No backward."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import quantise, uneven
from ._maths import silu

DTYPES = ("bfloat16", "float32", "float64", "int32", "int64")


def inputs(
    rng: np.random.Generator,
    shape: Sequence[int] = (4, 512),
    weighted: bool = True,
    zero_rows: int = 0,
    using_pow2_scaling: bool = False,
) -> dict[str, Any]:
    rows = math.prod(shape[:-1])
    # The operator wants one row of prob for each row of x, and not the leading dimensions that are documented.
    prob = rng.uniform(0.1, 1.0, size=(rows, 1)).astype("float32")
    prob[:zero_rows] = 0.0
    x = uneven(rng, (rows, shape[-1])).reshape(shape)
    return {"x": x, "prob": prob if weighted else None, "using_pow2_scaling": using_pow2_scaling}


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_weighted_swiglu_act_quant(**arguments)


def reference(x: Any, prob: Any, using_pow2_scaling: bool) -> tuple[Any, Any]:
    gate, value = np.split(x.reshape(math.prod(x.shape[:-1]), x.shape[-1]), 2, axis=1)
    weight = 1.0 if prob is None else prob.reshape(-1, 1)
    return quantise(silu(gate) * value * weight, using_pow2_scaling)


op = Op(
    "fused_weighted_swiglu_act_quant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_weighted_swiglu_act_quant",
    fused=("fused_weighted_swiglu_act_quant",),
    counterpart="Tested against Paddle's unfused silu, and then a search of all float8 values for the nearest. "
    "PyTorch has no such function.",
    stand_ins=[StandIn("fused_weighted_swiglu_act_quant", reference, DTYPES)],
)
