"""A matrix, its transpose or both as float8, with a scale for each block of 1 by 128 or 128 by 128. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import BLOCK, cast, pack, padded, quantise, uneven

SCALE_ROWS = 4  # scales of 1 by 128 blocks are allocated for a multiple of this many rows


def inputs(
    rng: np.random.Generator,
    shape: Sequence[int] = (4, 256),
    zero_rows: int = 0,
    epsilon: float = 0.0,
    input_transpose: bool = False,
    output_scale_transpose: bool = True,
    return_transpose_only: bool = False,
    using_pow2_scale: bool = True,
    using_ue8m0_scale: bool = False,
    quant_method: str = "1x128",
) -> dict[str, Any]:
    x = uneven(rng, shape)
    x[:zero_rows] = 0.0
    return {
        "x": x,
        "epsilon": epsilon,
        "input_transpose": input_transpose,
        "output_scale_transpose": output_scale_transpose,
        "return_transpose_only": return_transpose_only,
        "using_pow2_scale": using_pow2_scale,
        "using_ue8m0_scale": using_ue8m0_scale,
        "quant_method": quant_method,
    }


def call(paddle: Any, x: Any, **options: Any) -> Any:
    result = paddle.incubate.nn.functional.fp8_quant_blockwise(x, **options)
    # Legacy mode returns nothing, and a graph that does not know its rows has -1 of them.
    if result is None or (rows := x.shape[0]) < 0 or rows % SCALE_ROWS == 0:
        return result
    # The kernel does not write the padding.
    out, scale = result
    return out, scale[:, :rows] if options["output_scale_transpose"] else scale[:rows]


def reference(
    x: Any,
    epsilon: float,
    input_transpose: bool,
    output_scale_transpose: bool,
    return_transpose_only: bool,
    using_pow2_scale: bool,
    using_ue8m0_scale: bool,
    quant_method: str,
) -> tuple[Any, ...]:
    height = 1 if quant_method == "1x128" else BLOCK

    def quantised(matrix: Any) -> tuple[Any, Any]:
        out, scale = quantise(matrix, using_pow2_scale or using_ue8m0_scale, epsilon, height)
        if using_ue8m0_scale:
            # Packed scales have a row for each of the matrix's, even where a tile shares one scale.
            scale = pack(scale).repeat(height, axis=0)
        return out, scale.T if output_scale_transpose else scale

    if not input_transpose:
        return quantised(x)
    return quantised(x.T) if return_transpose_only else (*quantised(x), *quantised(x.T))


def kernel(x: Any, using_1x128_vec_quant: bool, using_e5m2: bool, **options: Any) -> tuple[Any, ...]:
    if using_e5m2:
        raise ValueError("no case asks for using_e5m2")
    method = "1x128" if using_1x128_vec_quant else "128x128"
    out, scale, *transposed = reference(x, quant_method=method, **options)
    if not options["input_transpose"]:
        if using_1x128_vec_quant:
            scale = padded(scale, 1, SCALE_ROWS) if options["output_scale_transpose"] else padded(scale, SCALE_ROWS, 1)
        return out, scale, None, None
    if options["return_transpose_only"]:
        return cast(np.zeros(0)), np.zeros(0, scale.dtype), out, scale
    return out, scale, *transposed


op = Op(
    "fp8_quant_blockwise",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fp8_quant_blockwise",
    fused=("fp8_quant_blockwise",),
    counterpart="Tested block by block against a search of all float8 values for the nearest. PyTorch has the cast "
    "to float8_e4m3fn, and no function that finds block scales.",
    stand_ins=[StandIn("fp8_quant_blockwise", kernel, ("bfloat16", "float16"))],
)
