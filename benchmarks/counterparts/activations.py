"""Activations, plain and gated."""

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.nn import functional as F

from .quantised import store

PLAIN: dict[str, Callable[[Tensor], Tensor]] = {"gelu": F.gelu, "relu": F.relu}
GATED: dict[str, Callable[[Tensor], Tensor]] = {"geglu": F.gelu, "swiglu": F.silu}


def activate(x: Tensor, name: str) -> Tensor:
    if name in PLAIN:
        return PLAIN[name](x)
    gate, value = x.chunk(2, -1)
    return GATED[name](gate) * value


def swiglu(x: Tensor, y: Tensor | None) -> Tensor:
    return activate(x, "swiglu") if y is None else F.silu(x) * y


def fused_bias_act(
    x: Tensor, act_method: str, bias: Any = None, dequant_scales: Any = None, compute_dtype: str = "", **storage: Any
) -> Tensor:
    if dequant_scales is not None:
        x = (x * dequant_scales).to(bias.dtype)
    return store(activate(x if bias is None else x + bias, act_method), **storage)
