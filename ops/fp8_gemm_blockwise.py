"""`a @ b.T` for float8 matrices with block scales, written or added to `out`. No backward.

The function asks CUDA about the card, so it cannot reach a stand-in. Cases with `operator` call its operator
as it does, except in legacy mode, which has none.
"""

from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import BLOCK, cast, count_blocks, dequantise

DTYPES = ("bfloat16", "float8_e4m3fn", "uint8", "float32", "float64")
WORKSPACE_BYTES = 2**22
MULTIPROCESSORS = 112  # what the function tells cuBLASLt


def _operand(rng: np.random.Generator, rows: int, depth: int, by_row: bool, dtype: str) -> tuple[Any, Any]:
    # The card sums a block with fewer bits than float32 has. Small integers keep that sum exact.
    values = cast(rng.integers(-4, 5, size=(rows, depth)), dtype)
    shape = (count_blocks(depth), rows) if by_row else (count_blocks(rows), count_blocks(depth))
    return values, np.exp2(rng.uniform(-5, -2, size=shape)).astype("float32")


def inputs(
    rng: np.random.Generator,
    dtype: str = "bfloat16",
    m: int = 16,
    n: int = 32,
    k: int = 512,
    a_dtype: str = "float8_e4m3fn",
    is_a_1d_scaled: bool = True,
    is_b_1d_scaled: bool = True,
    out: bool = False,
    accumulate: bool = False,
    operator: bool = False,
) -> dict[str, Any]:
    a, a_decode_scale = _operand(rng, m, k, is_a_1d_scaled, a_dtype)
    b, b_decode_scale = _operand(rng, n, k, is_b_1d_scaled, "float8_e4m3fn")
    return {
        "a": a,
        "a_decode_scale": a_decode_scale,
        "b": b,
        "b_decode_scale": b_decode_scale,
        "out_dtype": dtype,
        "out": rng.normal(size=(m, n)) if out or accumulate or operator else None,
        "accumulate": accumulate,
        "is_a_1d_scaled": is_a_1d_scaled,
        "is_b_1d_scaled": is_b_1d_scaled,
        "operator": operator,
    }


def call(paddle: Any, operator: bool, **arguments: Any) -> Any:
    functional = paddle.incubate.nn.functional
    function = functional.fp8_gemm_blockwise
    if operator and paddle.framework.in_dynamic_or_pir_mode():
        return _call_operator(paddle, **arguments)
    # The function keeps a tensor from its first call, which would make a cell depend on the one before it.
    if hasattr(functional.fp8, "_empty_tensor"):
        functional.fp8._empty_tensor.cache_clear()
    return function(**arguments)


def _call_operator(
    paddle: Any,
    a: Any,
    a_decode_scale: Any,
    b: Any,
    b_decode_scale: Any,
    out_dtype: str,
    out: Any,
    accumulate: bool,
    is_a_1d_scaled: bool,
    is_b_1d_scaled: bool,
) -> Any:
    bias, pre_gelu = paddle.empty([0], "float32"), paddle.empty([0], "float32")
    workspace = paddle.full([WORKSPACE_BYTES], 0, "uint8")
    # cuBLASLt stores matrices by column, so the operator takes b first.
    tensors = b, b_decode_scale, a, a_decode_scale, out, bias, pre_gelu, workspace
    transa, transb, grad, split_accumulator = True, False, False, True
    options = transa, transb, grad, accumulate, split_accumulator, MULTIPROCESSORS, is_b_1d_scaled, is_a_1d_scaled
    return paddle._C_ops.fp8_gemm_blockwise_(*tensors, *options)[0]


def _restored(values: Any, scales: Any, by_row: bool) -> Any:
    """Scales by row are stored as [k / 128, rows], and those of tiles as [rows / 128, k / 128]."""
    return dequantise(values, scales.T) if by_row else dequantise(values, scales, BLOCK)


def reference(
    a: Any,
    a_decode_scale: Any,
    b: Any,
    b_decode_scale: Any,
    out: Any,
    accumulate: bool,
    is_a_1d_scaled: bool,
    is_b_1d_scaled: bool,
    out_dtype: str = "float32",
    operator: bool = False,
) -> Any:
    product = _restored(a, a_decode_scale, is_a_1d_scaled) @ _restored(b, b_decode_scale, is_b_1d_scaled).T
    if out is None:
        return cast(product, out_dtype)
    out[...] = out + product if accumulate else product
    return out


def kernel(
    A: Any,
    A_scale: Any,
    B: Any,
    B_scale: Any,
    input_result: Any,
    transa: bool,
    transb: bool,
    accumulate: bool,
    is_A_1d_scaled: bool,
    is_B_1d_scaled: bool,
    **_: Any,
) -> tuple[Any, None, None]:
    if not transa or transb:
        raise ValueError(f"the kernel refuses {transa=}, {transb=}")
    out = reference(B, B_scale, A, A_scale, input_result, accumulate, is_B_1d_scaled, is_A_1d_scaled)
    return out, None, None


op = Op(
    "fp8_gemm_blockwise",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fp8_gemm_blockwise",
    fused=("fp8_gemm_blockwise",),
    inplace=("out",),
    counterpart="Tested against a sum of Paddle's matmul over blocks of 128, each scaled afterwards. PyTorch's "
    "_scaled_mm takes b as [k, n], and adds to no output.",
    stand_ins=[StandIn("fp8_gemm_blockwise", kernel, DTYPES)],
)
