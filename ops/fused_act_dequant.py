"""Float8 back to bfloat16: each block of 128 in a row, times its scale. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import cast, dequantise, pack, quantise, uneven, unpack

DTYPES = ("float8_e4m3fn", "float32", "float64", "int32", "int64")


def inputs(rng: np.random.Generator, shape: Sequence[int] = (4, 256), packed: bool = False) -> dict[str, Any]:
    x, x_scale = quantise(uneven(rng, shape), power_of_two=packed)
    return {"x": x, "x_scale": pack(x_scale) if packed else x_scale}


def call(paddle: Any, x: Any, x_scale: Any) -> Any:
    return paddle.incubate.nn.functional.fused_act_dequant(x, x_scale)


def reference(x: Any, x_scale: Any) -> Any:
    return cast(dequantise(x, unpack(x_scale) if x_scale.dtype == "int32" else x_scale), "bfloat16")


op = Op(
    "fused_act_dequant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_act_dequant",
    fused=("fused_act_dequant",),
    counterpart="Tested against a product for each element, with packed scales read as the bits of a float32. "
    "PyTorch has no such function.",
    stand_ins=[StandIn("fused_act_dequant", reference, DTYPES)],
)
