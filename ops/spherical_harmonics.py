"""The real spherical harmonic transform and its inverse: a real FFT in longitude, a Legendre sum in latitude."""

import math
from typing import Any

import autograd.numpy as np

from pirmatrix import Op

from . import _legendre


def inputs(
    rng: Any,
    batch: int = 2,
    nlat: int = 6,
    nlon: int = 10,
    lmax: int | None = None,
    mmax: int | None = None,
    grid: str = "legendre-gauss",
    norm: str = "ortho",
    csphase: bool = True,
    inverse: bool = False,
    offset: float = 0.0,
) -> dict[str, Any]:
    lmax, mmax = lmax or nlat, mmax or nlon // 2 + 1
    nodes, weights = _legendre.quadrature(grid, nlat)
    table = _legendre.table(nodes, lmax, mmax, norm, csphase, inverse)
    if inverse:
        real, imaginary = rng.normal(offset, size=(2, batch, lmax, mmax))
        # A real field has real coefficients at order 0 and at the Nyquist order. FFT libraries differ on others.
        x = real + 1j * imaginary * (2 * np.arange(mmax) % nlon != 0)
    else:
        x, table = rng.normal(offset, size=(batch, nlat, nlon)), table * weights
    return {"x": x, "table": table, "nlon": nlon, "inverse": inverse}


def call(paddle: Any, x: Any, table: Any, nlon: int, inverse: bool) -> Any:
    def contract(formula: str, z: Any) -> Any:
        return paddle.complex(*(paddle.einsum(formula, part, table) for part in (paddle.real(z), paddle.imag(z))))

    if inverse:
        return paddle.fft.irfft(contract("blm,mlk->bkm", x), n=nlon, norm="forward")
    spectrum = paddle.fft.rfft(x * (2 * math.pi), norm="forward")
    return contract("bkm,mlk->blm", spectrum[:, :, : table.shape[0]])


def reference(x: Any, table: Any, nlon: int, inverse: bool) -> Any:
    orders = np.arange(len(table))
    angles = 2 * np.pi * np.outer(orders, np.arange(nlon)) / nlon
    cos, sin = np.cos(angles), np.sin(angles)
    if inverse:
        # Every order but 0 and the Nyquist one also stands for its negative.
        count = np.where(2 * orders % nlon == 0, 1.0, 2.0)
        real, imaginary = (np.einsum("blm,mlk->bkm", part * count, table) for part in (np.real(x), np.imag(x)))
        return np.matmul(real, cos) - np.matmul(imaginary, sin)
    real, imaginary = (np.einsum("bkm,mlk->blm", np.matmul(x, wave.T), table) for wave in (cos, -sin))
    return (real + 1j * imaginary) * (2 * np.pi / nlon)


op = Op(
    "spherical_harmonics",
    inputs,
    call,
    reference,
    grad=("x",),
    counterpart="Tested against SciPy's spherical harmonics, PyTorch's FFT and the round trip; RealSHT and "
    "InverseRealSHT in torch-harmonics build the Legendre table that is an argument here.",
)
