"""Matrices, or their transposes, one below the other as float8, with a scale for each tile of 128 by 128."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import BLOCK, quantise, uneven


def inputs(
    rng: np.random.Generator,
    count: int = 2,
    shape: Sequence[int] = (128, 256),
    transpose: bool = True,
    zero_tile: bool = False,
) -> dict[str, Any]:
    x = [uneven(rng, shape) for _ in range(count)]
    if zero_tile:
        x[0][:BLOCK, :BLOCK] = 0.0
    return {"x": x, "transpose": transpose}


def call(paddle: Any, x: Any, transpose: bool) -> Any:
    return paddle.incubate.nn.functional.fused_stack_transpose_quant(x, transpose)


def reference(x: Any, transpose: bool) -> tuple[Any, Any]:
    stacked = np.concatenate([matrix.T if transpose else matrix for matrix in x])
    return quantise(stacked, power_of_two=False, height=BLOCK)


op = Op(
    "fused_stack_transpose_quant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_stack_transpose_quant",
    fused=("fused_stack_transpose_quant", "fused_stack_quant"),
    counterpart="Tested tile by tile against a search of all float8 values for the nearest. PyTorch has no such "
    "function.",
    stand_ins=[
        StandIn("fused_stack_transpose_quant", partial(reference, transpose=True), "bfloat16"),
        StandIn("fused_stack_quant", partial(reference, transpose=False), "bfloat16"),
    ],
)
