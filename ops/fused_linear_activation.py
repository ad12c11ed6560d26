"""activation(x @ y + bias), as one matrix product with an epilogue."""

from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from . import fused_matmul_bias
from ._gemm_epilogue import ACTIVATIONS, STAND_INS, product


def inputs(
    rng: Generator,
    rows: tuple[int, ...] = (4,),
    inner: int = 16,
    columns: int = 8,
    trans_x: bool = False,
    trans_y: bool = False,
    activation: str | None = None,
    offset: float = 0.0,
) -> dict[str, Any]:
    made = fused_matmul_bias.inputs(rng, rows, inner, columns, transpose_x=trans_x, transpose_y=trans_y, offset=offset)
    options = {"trans_x": trans_x, "trans_y": trans_y, "activation": activation}
    return {name: made[name] for name in ("x", "y", "bias")} | options


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_linear_activation(**arguments)


def reference(x: Any, y: Any, bias: Any, trans_x: bool, trans_y: bool, activation: str | None) -> Any:
    return ACTIVATIONS[activation or "none"](product(x, y, trans_x, trans_y) + bias)


op = Op(
    "fused_linear_activation",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "y", "bias"),
    api="paddle.incubate.nn.functional.fused_linear_activation",
    fused=("fused_gemm_epilogue",),
    counterpart="Tested against paddle.matmul, an add and the activation, and against PyTorch's F.linear, then relu "
    "or gelu(approximate='tanh').",
    stand_ins=STAND_INS,
)
