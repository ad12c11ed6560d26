"""How far a number may be from its target. docs/tolerances.md gives the reasons."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.trials import Target

TOLERANCES = {"bfloat16": 2**-5, "float16": 2**-8, "float32": 3e-5, "float64": 1e-10}
FLOAT32_ATTRIBUTE = 1e-7  # what rounding a scalar such as epsilon to float32 does to a float64 result
MAX_SLACK = 0.25  # of an element's size: beyond it, a match would say nothing
MAX_RATIO = 1e9


@dataclass(frozen=True)
class Deviation:
    wrong: int
    total: int
    ratio: float  # the largest error over its tolerance
    index: tuple[int, ...] = ()
    got: Any = None
    want: Any = None


def deviation(
    got: Array, target: Target, precision: str | None, ambient: float = 1.0, tolerance: float | None = None
) -> Deviation:
    """Compare arrays of one shape. `ambient` is the size of what went in, for a result in which it all cancels."""
    key = got.dtype, got.tobytes(), precision, ambient, tolerance
    if key not in target.compared:
        target.compared[key] = _deviation(got, target, precision, ambient, tolerance)
    found: Deviation = target.compared[key]
    return found


def _deviation(got: Array, target: Target, precision: str | None, ambient: float, tolerance: float | None) -> Deviation:
    got, want = dtypes.widen(got), target.value
    if target.directions is not None:
        got = np.real(np.conj(target.directions) @ got.ravel())
    if want.size == 0:
        return Deviation(0, 0, 0.0)
    if precision is None or not dtypes.is_inexact(got):
        ratios = np.where(got == want, 0.0, MAX_RATIO)
    else:
        with np.errstate(all="ignore"):
            ratios = _ratios(got, target, precision, ambient, tolerance or TOLERANCES[precision])
    index = tuple(map(int, np.unravel_index(np.argmax(ratios), want.shape)))
    wrong = int(np.count_nonzero(ratios > 1))
    return Deviation(wrong, want.size, float(ratios[index]), index, got[index].item(), want[index].item())


def is_zero(target: Target) -> bool:
    """Whether a gradient is nothing but the reference's own rounding."""
    return bool(np.all(np.abs(target.value) <= target.slack + 1e-14))


def _ratios(got: Array, target: Target, precision: str, ambient: float, tolerance: float) -> Array:
    want = target.value.astype(np.result_type(target.value, np.float64), copy=False)
    finite = np.isfinite(want)
    size = np.where(finite, np.abs(want), 0)
    largest, smallest_normal, smallest = _limits(precision)
    slack = target.slack
    if np.all(size <= slack + 1e-14 * ambient):
        scale = ambient if np.all(size <= 1e-8 * ambient) else _scale(size)
    else:
        scale = _scale(size) if target.directions is None else _rms(size)
    if want.size >= 8:
        slack = np.minimum(slack, MAX_SLACK * (size + scale))
    # Kernels may flush float32's subnormals to zero. float16's are far too large to give away.
    floor = 2 * smallest if precision == "float16" else smallest_normal
    ratios = np.abs(got - want) / (tolerance * (size + scale) + slack + floor)
    if not np.isfinite(ratios).all():
        same = (got == want) | (np.isnan(got) & np.isnan(want))
        overflowed = np.isinf(got) & (size * (1 + tolerance) > largest) & (np.sign(got.real) == np.sign(want.real))
        ratios = np.where(same | overflowed, 0.0, np.where(np.isnan(ratios), MAX_RATIO, ratios))
    return np.asarray(np.minimum(ratios, MAX_RATIO))


def _scale(size: Array) -> float:
    """The size of a typical element. A few huge ones, such as a mask's, must not excuse errors in the rest."""
    rms = _rms(size)
    if rms <= 1:
        return rms
    nonzero = size[size > 0]
    lowest_tenth = float(np.partition(nonzero, nonzero.size // 10)[nonzero.size // 10])
    return min(rms, max(1.0, 10 * lowest_tenth))


def _rms(size: Array) -> float:
    peak = float(size.max())
    return peak * float(np.sqrt(np.mean(np.square(size / peak)))) if peak else 0.0


@cache
def _limits(precision: str) -> tuple[float, float, float]:
    info = dtypes.float_info(precision)
    return float(info.max), float(info.smallest_normal), float(info.smallest_subnormal)
