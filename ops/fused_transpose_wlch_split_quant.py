"""As fused_transpose_split_quant, for x of [W, L, C, H], whose tokens are taken in the order L, W, C. No backward."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import quantise_by_expert, uneven


def inputs(
    rng: np.random.Generator,
    shape: Sequence[int] = (2, 3, 64, 8),
    tokens_per_expert: Sequence[int] = (128, 256),
    pow_2_scales: bool = False,
) -> dict[str, Any]:
    x = uneven(rng, (math.prod(shape[:3]), shape[3])).reshape(shape)
    return {"x": x, "tokens_per_expert": list(tokens_per_expert), "pow_2_scales": pow_2_scales}


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_transpose_wlch_split_quant(**arguments)


def reference(x: Any, tokens_per_expert: Sequence[int], pow_2_scales: bool) -> tuple[Any, Any]:
    tokens = x.swapaxes(0, 1).reshape(math.prod(x.shape[:3]), x.shape[3])
    return quantise_by_expert(tokens, tokens_per_expert, pow_2_scales)


op = Op(
    "fused_transpose_wlch_split_quant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_transpose_wlch_split_quant",
    fused=("fused_transpose_wlch_split_quant",),
    counterpart="Tested block by block against a search of all float8 values for the nearest, with the tokens "
    "gathered one by one. PyTorch has no such function.",
    stand_ins=[StandIn("fused_transpose_wlch_split_quant", reference, "bfloat16")],
)
