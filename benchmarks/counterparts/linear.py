"""Matrix products with a bias."""

from typing import Any

from torch import Tensor
from torch.nn import functional as F


def fused_linear(x: Tensor, weight: Tensor, bias: Tensor | None, transpose_weight: bool) -> Tensor:
    return F.linear(x, weight if transpose_weight else weight.T, bias)


def fused_matmul_bias(x: Tensor, y: Tensor, bias: Tensor | None, transpose_x: bool, transpose_y: bool) -> Tensor:
    return fused_linear(x.mT if transpose_x else x, y, bias, transpose_y)


def fused_linear_activation(x: Tensor, y: Tensor, bias: Tensor, trans_x: bool, trans_y: bool, activation: Any) -> Any:
    out = fused_matmul_bias(x, y, bias, trans_x, trans_y)
    if activation is None:
        return out
    return {"relu": F.relu(out), "gelu": F.gelu(out, approximate="tanh")}[activation]
