"""The real spherical harmonic transform, by FFT."""

from typing import Any

import torch
from torch import Tensor


def spherical_harmonics(x: Tensor, table: Tensor, nlon: int, inverse: bool) -> Any:
    if inverse:
        return torch.fft.irfft(torch.einsum("blm,mlk->bkm", x, table.to(x.dtype)), nlon, norm="forward")
    spectrum = 2 * torch.pi * torch.fft.rfft(x, norm="forward")[..., : len(table)]
    return torch.einsum("bkm,mlk->blm", spectrum, table.to(spectrum.dtype))
