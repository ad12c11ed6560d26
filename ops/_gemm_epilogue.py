"""The `fused_gemm_epilogue` kernel: a matrix product, a bias and an activation."""

from typing import Any

import autograd.numpy as np
from autograd import make_vjp

from pirmatrix import StandIn

from ._maths import gelu_tanh, relu

DTYPES = ("float16", "bfloat16", "float32", "float64")
ACTIVATIONS = {"none": lambda x: x, "relu": relu, "gelu": gelu_tanh}  # cuBLASLt's GELU is the tanh form


def product(x: Any, y: Any, trans_x: bool, trans_y: bool) -> Any:
    return np.matmul(np.swapaxes(x, -1, -2) if trans_x else x, np.transpose(y) if trans_y else y)


def _forward(x: Any, y: Any, bias: Any, trans_x: bool, trans_y: bool, activation: str) -> tuple[Any, Any]:
    linear = product(x, y, trans_x, trans_y) + bias
    return ACTIVATIONS[activation](linear), None if activation == "none" else linear


def _backward(
    x: Any, y: Any, reserve_space: Any, out_grad: Any, trans_x: bool, trans_y: bool, activation_grad: str
) -> tuple[Any, ...]:
    if activation_grad != "none":
        # To the real kernel this is the activation that made x, not the one that the forward applied.
        raise ValueError(f"no case asks for {activation_grad=}")
    pull_back, _ = make_vjp(lambda x, y: product(x, y, trans_x, trans_y), (0, 1))(x, y)
    return *pull_back(out_grad), out_grad.reshape(-1, out_grad.shape[-1]).sum(0)


STAND_INS = (StandIn("fused_gemm_epilogue", _forward, DTYPES), StandIn("fused_gemm_epilogue_grad", _backward, DTYPES))
