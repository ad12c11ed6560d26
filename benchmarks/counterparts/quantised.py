"""The last step of the kernels that can store int8."""

import torch
from torch import Tensor


def store(
    out: Tensor,
    shift: Tensor | None = None,
    smooth: Tensor | None = None,
    quant_scale: float = -1.0,
    quant_round_type: int = 0,
    quant_max_bound: float = 0.0,
    quant_min_bound: float = 0.0,
) -> Tensor:
    if shift is not None and smooth is not None:
        out = (out + shift) * smooth
    if quant_scale <= 0:
        return out
    steps = out * (quant_scale * quant_max_bound)
    # PyTorch rounds ties only to even.
    rounded = steps.round() if quant_round_type == 0 else (steps.abs() + 0.5).floor().copysign(steps)
    return rounded.clamp(quant_min_bound, quant_max_bound).to(torch.int8)
