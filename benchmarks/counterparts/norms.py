"""Layer norm and RMS norm."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .quantised import store


def layer_norm(x: Tensor, weight: Tensor | None, bias: Tensor | None, epsilon: float) -> Tensor:
    # Paddle keeps float32 parameters beside a half-precision x, and PyTorch's GPU kernel wants one dtype.
    dtype = next((it.dtype for it in (weight, bias) if it is not None), x.dtype)
    return F.layer_norm(x.to(dtype), x.shape[-1:], weight, bias, epsilon).to(x.dtype)


def rms_norm(x: Tensor, weight: Tensor, bias: Tensor | None, epsilon: float) -> Tensor:
    out = F.rms_norm(x, x.shape[-1:], weight, epsilon)
    return out if bias is None else out + bias


def fused_layer_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    bias: Tensor | None,
    residual: Tensor | None,
    epsilon: float,
    residual_alpha: float,
    begin_norm_axis: int,
    quant: dict[str, Any],
    wrap_bare: bool,
) -> tuple[Tensor, ...]:
    rows = _summed_rows(x, bias, residual, residual_alpha, begin_norm_axis)
    if norm_weight is None and norm_bias is None:
        return (rows.view_as(x),)
    out = store(layer_norm(rows, norm_weight, norm_bias, epsilon), **quant).view_as(x)
    return (out,) if residual is None else (out, rows.view_as(x))


def fused_rms_norm(
    x: Tensor,
    norm_weight: Tensor,
    norm_bias: Tensor | None,
    bias: Tensor | None,
    residual: Tensor | None,
    epsilon: float,
    begin_norm_axis: int,
    quant: dict[str, Any],
    wrap_bare: bool,
) -> tuple[Tensor, ...]:
    rows = _summed_rows(x, bias, residual, 1.0, begin_norm_axis)
    out = store(rms_norm(rows, norm_weight, norm_bias, epsilon), **quant).view_as(x)
    return (out,) if residual is None else (out, rows.view_as(x))


def fused_rms_norm_ext(x: Tensor, scale: Tensor, epsilon: float, with_invvar: bool) -> Any:
    out = rms_norm(x, scale, None, epsilon)
    if not with_invvar:
        return out
    # F.rms_norm does not return its inverse RMS.
    squares = x.to(torch.promote_types(x.dtype, torch.float32)).square()
    return out, (squares.mean(-1) + epsilon).rsqrt().flatten().float()


def _summed_rows(x: Tensor, bias: Tensor | None, residual: Tensor | None, alpha: float, axis: int) -> Tensor:
    rows = (x if residual is None else x.add(residual, alpha=alpha)).flatten(axis)
    return rows if bias is None else rows + bias
