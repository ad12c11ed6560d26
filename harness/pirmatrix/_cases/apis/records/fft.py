"""`paddle.fft`."""

from typing import Any

import numpy as np
import scipy

from .. import allowances as allow
from ..counterparts import Typed, only_if
from ..formulas import Function
from ..record import Namespace
from ..torch_adapters import torch

api = Namespace("paddle.fft")


def along_one(name: str) -> Function:
    return lambda x, n=None, axis=-1, norm="backward": getattr(np.fft, name)(x, n, axis, norm)


def along_several(name: str, usual_axes: Any = None) -> Function:
    def counterpart(x: Any, s: Any = None, axes: Any = usual_axes, norm: str = "backward") -> Any:
        gives_reals = name.startswith(("hfft", "irfft"))
        only_if(not gives_reals or s or x.shape[axes[-1] if axes else -1] > 1, "a signal of no length")
        return getattr(scipy.fft, name)(x, s, axes, norm)

    return counterpart


api(
    "fft",
    "c64[3,4]",
    real="f32[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    cut='c128[2,5], 3, norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("fft"),
    torch=torch.fft.fft,
)
api(
    "fft2",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='c128[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("fft2", (-2, -1)),
    torch=torch.fft.fft2,
)
api(
    "fftn",
    "c64[3,4]",
    real="f32[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    reversed='c128[3,2,4], axes=[2,0], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("fftn"),
    torch=torch.fft.fftn,
)
api(
    "ifft",
    "c64[3,4]",
    real="f32[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    cut='c128[2,5], 3, norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("ifft"),
    torch=torch.fft.ifft,
)
api(
    "ifft2",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='c128[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("ifft2", (-2, -1)),
    torch=torch.fft.ifft2,
)
api(
    "ifftn",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    reversed='c128[3,2,4], axes=[2,0], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("ifftn"),
    torch=torch.fft.ifftn,
)
api(
    "hfft",
    "c64[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    cut='c128[2,5], 3, norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("hfft"),
    torch=torch.fft.hfft,
)
api(
    "hfft2",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='c128[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("hfft2", (-2, -1)),
    torch=torch.fft.hfft2,
)
api(
    "hfftn",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    reversed='c128[3,2,4], axes=[2,0], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("hfftn"),
    torch=torch.fft.hfftn,
)
api(
    "irfft",
    "c64[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    cut='c128[2,5], 3, norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("irfft"),
    torch=torch.fft.irfft,
)
api(
    "irfft2",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='c128[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("irfft2", (-2, -1)),
    torch=torch.fft.irfft2,
)
api(
    "irfftn",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    reversed='c128[3,2,4], axes=[2,0], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("irfftn"),
    torch=torch.fft.irfftn,
)
api(
    "rfft",
    "f32[3,4]",
    cut='f64[5,2], n=3, axis=0, norm="forward"',
    padded='f64[3,2], 5, norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("rfft"),
    torch=torch.fft.rfft,
)
api(
    "rfft2",
    "f32[3,4]",
    sizes='f64[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='f64[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("rfft2", (-2, -1)),
    torch=torch.fft.rfft2,
)
api(
    "rfftn",
    "f32[3,4]",
    sizes='f64[2,3,3], s=[3,2], axes=[0,2], norm="ortho"',
    reversed='f64[3,2,4], axes=[2,0], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("rfftn"),
    torch=torch.fft.rfftn,
)
api(
    "ihfft",
    "f32[3,4]",
    cut='f64[5,2], n=3, axis=0, norm="forward"',
    padded='f64[3,2], 5, norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_one("ihfft"),
    torch=torch.fft.ihfft,
)
api(
    "ihfft2",
    "f32[3,4]",
    sizes='f64[2,3,3], s=[3,2], axes=[0,1], norm="ortho"',
    forward='f64[2,3], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("ihfft2", (-2, -1)),
    torch=torch.fft.ihfft2,
)
api(
    "ihfftn",
    "f32[3,4]",
    sizes='f64[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    reversed='f64[3,2,4], axes=[2,0], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    numpy=along_several("ihfftn"),
    torch=torch.fft.ihfftn,
)
api(
    "fftshift",
    "f32[3,4]",
    axis="f32[3,4], axes=[0]",
    one_axis="f32[2,5], axes=1",
    numpy=lambda x, axes=None: np.fft.fftshift(x, axes),
    torch=torch.fft.fftshift,
)
api(
    "ifftshift",
    "f32[3,4]",
    axis="f32[3,4], axes=[0]",
    one_axis="f32[2,5], axes=1",
    numpy=lambda x, axes=None: np.fft.ifftshift(x, axes),
    torch=torch.fft.ifftshift,
)


def frequencies(function: Function) -> Function:
    def counterpart(n: int, d: float = 1.0, dtype: str | None = None) -> Any:
        only_if("float" in (dtype or "float"), "frequencies that are not real floats")
        return Typed(function(n, d), dtype or "float32")

    return counterpart


api("fftfreq", "5, d=0.5", even='6, dtype="float64"', numpy=frequencies(np.fft.fftfreq))
api("rfftfreq", "5, d=0.5", even='6, dtype="float64"', numpy=frequencies(np.fft.rfftfreq))
