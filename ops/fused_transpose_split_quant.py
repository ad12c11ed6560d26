"""Each expert's tokens, transposed and as float8, with a scale for 128 tokens of one feature. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import cast, dequantise, quantise, quantise_by_expert, uneven

DTYPES = ("bfloat16", "float8_e4m3fn", "float32", "float64", "int32", "int64")


def inputs(
    rng: np.random.Generator,
    dtype: str = "bfloat16",
    tokens_per_expert: Sequence[int] = (128, 256),
    features: int = 8,
    pow_2_scales: bool = False,
) -> dict[str, Any]:
    x, input_scales = uneven(rng, (sum(tokens_per_expert), features)), None
    if dtype == "float8_e4m3fn":
        x, input_scales = quantise(x, power_of_two=False)
    return {
        "x": x,
        "input_scales": input_scales,
        "tokens_per_expert": list(tokens_per_expert),
        "pow_2_scales": pow_2_scales,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_transpose_split_quant(**arguments)


def reference(x: Any, input_scales: Any, tokens_per_expert: Sequence[int], pow_2_scales: bool) -> tuple[Any, Any]:
    if input_scales is not None:
        # The kernel holds what it has restored in bfloat16.
        x = cast(dequantise(x, input_scales), "bfloat16").astype("float64")
    return quantise_by_expert(x, tokens_per_expert, pow_2_scales)


op = Op(
    "fused_transpose_split_quant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_transpose_split_quant",
    fused=("fused_transpose_split_quant",),
    counterpart="Tested block by block against a search of all float8 values for the nearest. PyTorch has no such "
    "function.",
    stand_ins=[StandIn("fused_transpose_split_quant", reference, DTYPES)],
)
