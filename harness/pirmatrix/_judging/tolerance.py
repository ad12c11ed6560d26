"""How far a number may be from its target. docs/tolerances.md gives the reasons."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._data import dtypes
from .._data.case import Allowed
from .._data.dtypes import Array
from .._data.results import NOT_FINITE
from .expected import Target

TOLERANCES = {"bfloat16": 2**-5, "float16": 2**-8, "float32": 3e-5, "float64": 1e-10}
FLOAT32_ATTRIBUTE = 1e-7  # what rounding a scalar such as epsilon to float32 does to a float64 result
MAX_SLACK = 0.25  # of an element's size: beyond it, a match would say nothing
MAX_ROUNDED_OTHERWISE = 1 / 8  # of a float8 array: the elements that may be one step off
MAX_IN_MODEL = 1e-3  # however deep, so that a layer which is 1% off shows
MAX_RATIO = 1e9
CLUSTER = 30  # sizes within this factor of the median are alike


@dataclass(frozen=True)
class Deviation:
    wrong: int = 0
    ratio: float = 0.0  # the largest error over its tolerance
    error: float = 0.0  # the same over the expected size, with no upper bound
    needs_slack: bool = False
    index: tuple[int, ...] = ()  # of the worst element
    got: Any = None
    want: Any = None


def deviation(got: Array, target: Target, precision: str | None, tolerance: float | None = None) -> Deviation:
    """Compare arrays of one shape."""
    # A mode's result comes here in its own dtype, and widened as the target of the other modes.
    wide = got if dtypes.is_float8(got) else dtypes.widen(got)
    key = wide.dtype, wide.tobytes(), precision, tolerance
    if key not in target.compared:
        target.compared[key] = _deviation(wide, target, precision, tolerance)
    found: Deviation = target.compared[key]
    return found


def at_depth(precision: str | None, depth: int) -> float | None:
    """The tolerance for a model of `depth` tensors, in which rounding errors add up. None: the precision's own."""
    if precision is None or depth <= 1:
        return None
    return max(TOLERANCES[precision], min(TOLERANCES[precision] * depth**0.5, MAX_IN_MODEL))


def allowed_tolerance(allowed: Allowed, precision: str | None) -> float:
    """The least that an API needs against a counterpart."""
    return max(allowed.least_tolerance, allowed.roughness * TOLERANCES.get(precision or "", 0.0))


def allowance(target: Target, precision: str, tolerance: float) -> tuple[Array, Array]:
    """The error that each element may have, without the slack for conditioning and with it."""
    size = finite_size(target.value)
    size = size + (target.ambient if not size.any() else _scale(size) if target.directions is None else _rms(size))
    _, smallest_normal, smallest = _limits(precision)
    # Kernels may flush float32's subnormals to zero. float16's are far too large to give away.
    base = tolerance * size + (2 * smallest if precision == "float16" else smallest_normal)
    if target.is_exact:
        return base, base
    most = np.where(np.isinf(target.error) | (size.size < 8), np.inf, MAX_SLACK * size)
    return base + np.minimum(target.error, most), base + np.minimum(target.error + target.slack, most)


def finite_size(value: Array) -> Array:
    """Of each element, with NaN and infinity as zero."""
    is_plain = value.dtype.kind in "fc" and np.isfinite(value).all()
    return np.asarray(np.abs(value if is_plain else np.nan_to_num(value + 0.0, posinf=0, neginf=0)))


def is_zero(target: Target) -> bool:
    """Whether a gradient is nothing but the judge's own error."""
    return bool(np.all(np.abs(target.value) <= target.error))


def _deviation(got: Array, target: Target, precision: str | None, tolerance: float | None) -> Deviation:
    dtype, got, want = dtypes.name_of(got), target.view(dtypes.widen(got)), target.value
    if np.array_equal(got, want):
        return Deviation()
    if dtype in dtypes.FLOAT8:
        ratios, needs_slack = _float8_ratios(got, want, dtype), False
        error = float(ratios.max() * dtypes.float_info(dtype).eps)
    elif precision is None or not dtypes.is_inexact(got):
        ratios, error, needs_slack = np.where(got == want, 0.0, MAX_RATIO), 1.0, False
    else:
        tolerance = max(tolerance or TOLERANCES[precision], target.tolerance)
        with np.errstate(all="ignore"):
            distance, (tight, loose) = (
                _distance(got, want, precision, tolerance),
                allowance(target, precision, tolerance),
            )
            distance = distance if target.is_exact else np.where(np.isinf(target.error), 0, distance)
            ratios, needs_slack = np.minimum(distance / loose, MAX_RATIO), bool(np.any(distance > tight))
            is_finite = np.isfinite(distance).all()
            error = min(float(np.max(distance / tight)) * tolerance, NOT_FINITE / 1e9) if is_finite else NOT_FINITE
    index = tuple(map(int, np.unravel_index(np.argmax(ratios), want.shape)))
    wrong = int(np.count_nonzero(ratios > 1))
    return Deviation(wrong, float(ratios[index]), error, needs_slack, index, got[index].item(), want[index].item())


def _float8_step(value: Array, dtype: str) -> Array:
    """From each element to its neighbour away from zero."""
    info = dtypes.float_info(dtype)
    size = np.maximum(finite_size(value), float(info.smallest_normal))
    return np.asarray(2 ** np.floor(np.log2(size)) * float(info.eps))


def _float8_ratios(got: Array, want: Array, dtype: str) -> Array:
    """A value near a tie may round either way. If many are off, the kernel rounds or scales wrongly."""
    same = (got == want) | (np.isnan(got) & np.isnan(want))
    with np.errstate(invalid="ignore"):
        steps = np.abs(got - want) / _float8_step(np.minimum(np.abs(got), np.abs(want)), dtype)
    steps = np.where(same, 0.0, np.nan_to_num(steps, nan=MAX_RATIO, posinf=MAX_RATIO))
    is_few = np.count_nonzero(steps) <= max(1, MAX_ROUNDED_OTHERWISE * np.count_nonzero(want))
    return np.asarray(steps if is_few else 2 * steps)


def _distance(got: Array, want: Array, precision: str, tolerance: float) -> Array:
    """Infinite where only one side is finite. A complex number's parts are taken one by one."""
    if "c" in (got.dtype.kind, want.dtype.kind):
        parts = [_distance(part(got), part(want), precision, tolerance) for part in (np.real, np.imag)]
        return np.asarray(np.hypot(*parts))
    distance = np.asarray(np.abs(got - want))
    if np.isfinite(distance).all():
        return distance
    same = (got == want) | (np.isnan(got) & np.isnan(want))
    # A result may round up to infinity, unless the dtype holds it exactly.
    is_rounded = (np.abs(want) * (1 + tolerance) > _limits(precision)[0]) & (
        dtypes.widen(dtypes.narrow(want, precision)) != want
    )
    overflowed = np.isinf(got) & is_rounded & (np.sign(got) == np.sign(want))
    return np.where(same | overflowed, 0.0, np.where(np.isnan(distance), np.inf, distance))


def _scale(size: Array) -> float:
    """The size of a typical element. A few huge ones, such as a mask's, must not excuse errors in the rest."""
    nonzero = size[size > 0]
    ranks = [nonzero.size // 10, (nonzero.size - 1) // 2]
    lowest_tenth, median = np.partition(nonzero, ranks)[ranks]
    scale = min(_rms(size), max(1.0, 10 * lowest_tenth))
    # Sizes that fade over many orders, as a softmax's do, have no typical one.
    alike = np.count_nonzero((median / CLUSTER <= nonzero) & (nonzero / CLUSTER <= median))
    return float(min(scale, CLUSTER * median) if alike >= max(2, nonzero.size / 2) else scale)


def _rms(size: Array) -> float:
    peak = float(size.max())
    return peak * float(np.sqrt(np.mean(np.square(size / peak)))) if peak else 0.0


@cache
def _limits(precision: str) -> tuple[float, float, float]:
    info = dtypes.float_info(precision)
    return float(info.max), float(info.smallest_normal), float(info.smallest_subnormal)
