"""x @ y + bias, with either operand transposed."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._gemm_epilogue import STAND_INS, product


def inputs(
    rng: Generator,
    rows: Sequence[int] = (4,),
    inner: int = 16,
    columns: int = 8,
    bias: bool = True,
    transpose_x: bool = False,
    transpose_y: bool = False,
    offset: float = 0.0,
) -> dict[str, Any]:
    return {
        "x": rng.normal(offset, size=(inner, *rows) if transpose_x else (*rows, inner)),
        "y": rng.normal(scale=inner**-0.5, size=(columns, inner) if transpose_y else (inner, columns)),
        "bias": rng.normal(size=columns) if bias else None,
        "transpose_x": transpose_x,
        "transpose_y": transpose_y,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_matmul_bias(**arguments)


def reference(x: Any, y: Any, bias: Any, transpose_x: bool, transpose_y: bool) -> Any:
    return product(x, y, transpose_x, transpose_y) + (0.0 if bias is None else bias)


op = Op(
    "fused_matmul_bias",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "y", "bias"),
    api="paddle.incubate.nn.functional.fused_matmul_bias",
    fused=("fused_gemm_epilogue",),
    counterpart="Tested against paddle.matmul and an add, and against PyTorch's F.linear, which always transposes y.",
    stand_ins=STAND_INS,
)
