"""x @ weight + bias, as one matrix product with an epilogue."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._gemm_epilogue import STAND_INS, product


def inputs(
    rng: Generator,
    shape: Sequence[int] = (4, 16),
    out_features: int = 8,
    bias: bool = True,
    transpose_weight: bool = False,
    offset: float = 0.0,
) -> dict[str, Any]:
    weight_shape = (out_features, shape[-1]) if transpose_weight else (shape[-1], out_features)
    return {
        "x": rng.normal(offset, size=shape),
        "weight": rng.normal(scale=shape[-1] ** -0.5, size=weight_shape),
        "bias": rng.normal(size=out_features) if bias else None,
        "transpose_weight": transpose_weight,
    }


def call(paddle: Any, x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    return paddle.incubate.nn.functional.fused_linear(x, weight, bias, transpose_weight)


def reference(x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    return product(x, weight, False, transpose_weight) + (0.0 if bias is None else bias)


op = Op(
    "fused_linear",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "weight", "bias"),
    api="paddle.incubate.nn.functional.fused_linear",
    fused=("fused_gemm_epilogue",),
    counterpart="Tested against the linear of Paddle and of PyTorch, which holds its weight as transpose_weight=True "
    "does.",
    stand_ins=STAND_INS,
)
