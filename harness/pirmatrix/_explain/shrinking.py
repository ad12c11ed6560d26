"""The fewest elements and plainest values of which a predicate still holds. Nothing here knows Paddle."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array

Arrays = dict[str, Array]
Axes = list[tuple[str, int]]
# "distinct": no new zeros or ties. "generic": also, values hardly move, and no dimension is cut to size 1.
Freedom = Literal["any", "distinct", "generic"]

MAX_SINGLY = 8  # elements or rows, up to which each is tried by itself


@dataclass(frozen=True)
class Shrunk:
    arrays: Arrays
    tries: int
    is_finished: bool  # and not out of time


def shrink(arrays: Arrays, holds: Callable[[Arrays], bool], seconds: float, freedom: Freedom = "any") -> Shrunk:
    """`holds` is true of `arrays`. It is never asked twice about the same ones, nor once the time is up."""
    deadline, tried = time.monotonic() + seconds, {_key(arrays)}
    is_changed = True
    while is_changed:  # plainer values may allow another cut
        is_changed = False
        for steps in (_cuts, _simplifications):
            candidates = steps(arrays, freedom)
            while candidate := next(candidates, None):
                if (key := _key(candidate)) in tried:
                    continue
                if not all(_keeps_form(arrays[path], new, freedom) for path, new in candidate.items()):
                    continue
                if time.monotonic() >= deadline:
                    return Shrunk(arrays, len(tried) - 1, False)
                tried.add(key)
                if holds(candidate):
                    arrays, candidates, is_changed = candidate, steps(candidate, freedom), True
    return Shrunk(arrays, len(tried) - 1, True)


def _key(arrays: Arrays) -> int:
    return hash(tuple((array.shape, array.tobytes()) for array in arrays.values()))


def _keeps_form(old: Array, new: Array, freedom: Freedom) -> bool:
    """Of two writes to one index either may win, and a gradient may count on probabilities that add up to one."""
    if new is old:
        return True
    if old.dtype.kind in "iu":
        return len(np.unique(old)) < old.size or len(np.unique(new)) == new.size
    if freedom == "any" or not dtypes.is_inexact(old):
        return True

    def adds_up(array: Array, axis: int) -> bool:
        wide = dtypes.widen(array)
        return bool((wide.real >= 0).all() and np.allclose(wide.sum(axis), 1, rtol=0, atol=1e-6))

    return all(adds_up(new, axis) for axis in range(old.ndim) if old.shape[axis] > 1 and adds_up(old, axis))


def _cuts(arrays: Arrays, freedom: Freedom) -> Iterator[Arrays]:
    """The boldest first. Nothing is made empty."""
    least = 2 if freedom == "generic" else 1
    groups = [(size, axes) for size, axes in _groups(arrays) if size > least]
    for choices in (_ends, _halves, _all_but_one):
        for size, axes in groups:
            yield from (_cut(arrays, axes, size, kept) for kept in choices(size, least) if len(kept) >= least)


def _groups(arrays: Arrays) -> Iterator[tuple[int, Axes]]:
    """Operands have to agree on some dimensions, and those are among the ones of equal size."""
    by_size: dict[int, Axes] = {}
    for path, array in arrays.items():
        for axis, size in enumerate(array.shape):
            by_size.setdefault(size, []).append((path, axis))
    ordered = sorted(by_size.items(), reverse=True)
    yield from ordered
    for size, axes in ordered:
        places = [(axis, axis - arrays[path].ndim) for path, axis in axes]  # from the front, and from the back
        for place in dict.fromkeys(place for pair in places for place in pair):
            yield size, [it for it, pair in zip(axes, places, strict=True) if place in pair]
    for size, axes in ordered:
        yield from ((size, [it]) for it in axes)
    for size, axes in ordered:
        if len(axes) <= MAX_SINGLY:
            yield from ((size, [a, b]) for a in axes for b in axes if a < b)


def _ends(size: int, least: int) -> list[Array]:
    return [np.arange(least), np.arange(size - least, size)]


def _halves(size: int, _: int) -> list[Array]:
    half = (size + 1) // 2
    return [np.arange(half), np.arange(size - half, size)]


def _all_but_one(size: int, _: int) -> list[Array]:
    """Of a long dimension, ever shorter stretches go from either end."""
    if size <= MAX_SINGLY:
        return [np.delete(np.arange(size), index) for index in reversed(range(size))]
    counts = [size >> shift for shift in range(2, size.bit_length())]
    return [kept for count in counts for kept in (np.arange(size - count), np.arange(count, size))]


def _cut(arrays: Arrays, axes: Axes, size: int, kept: Array) -> Arrays:
    cut = dict(arrays)
    for path, axis in axes:
        cut[path] = np.take(cut[path], kept, axis)
    # Integers may be indices into what was cut, or its lengths, and not every kernel checks them.
    for path, array in cut.items():
        others = [other for other, _ in axes if other != path]
        if array.dtype.kind in "iu" and array.size and others:
            reach = max(int(array.max()) + 1, -int(array.min()))
            limits = [(size, len(kept)), (size + 1, len(kept) + 1), (arrays[others[0]].size, cut[others[0]].size)]
            limit = next((new for old, new in limits if reach <= old), reach)
            cut[path] = np.asarray(np.clip(array.astype(np.int64), -limit, limit - 1), array.dtype)
    return cut


def _simplifications(arrays: Arrays, freedom: Freedom) -> Iterator[Arrays]:
    """Each lowers the `_cost`, so they come to an end."""
    for plainer in (_as_a_whole, _one_value):
        for path, array in arrays.items():
            cost = _cost(array)
            for values in plainer(dtypes.widen(array)) if array.size else ():
                with np.errstate(all="ignore"):
                    new = np.asarray(values).astype(array.dtype)
                if _is_allowed(array, new, freedom) and _cost(new) < cost:
                    yield arrays | {path: new}


def _as_a_whole(array: Array) -> Iterator[Array]:
    """Equal elements stay equal, so a symmetric matrix stays one. Integers only move toward 0, like safe indices."""
    if not dtypes.is_inexact(array):
        yield from (np.zeros_like(array), np.minimum(array, 1))
        return
    for plain in (np.zeros_like, np.ones_like, _ranks, lambda it: _ranks(np.abs(it)), np.round):
        yield _mapped(plain, array)
    for digits in (1, 2, 3):
        yield _rounded(array, digits)


def _one_value(array: Array) -> Iterator[Array]:
    if not dtypes.is_inexact(array) or array.size > MAX_SINGLY:
        return
    for old in np.unique(array):
        is_old = (array == old) | (np.isnan(array) & np.isnan(old))
        for new in (0, 1, 2, 3, _rounded(array, 1)):
            yield np.where(is_old, new, array)


def _mapped(function: Callable[[Array], Array], array: Array) -> Array:
    """Finite numbers change, and a complex one's parts each by itself."""
    if array.dtype.kind == "c":
        result = np.array(_mapped(function, array.real), array.dtype)
        result.imag = np.copysign(_mapped(function, np.abs(array.imag)), array.imag) * (array.imag != 0) + 0.0
        return result
    is_finite = np.isfinite(array)
    return np.asarray(np.where(is_finite, function(np.where(is_finite, array, 0)) + 0.0, array))


def _ranks(array: Array) -> Array:
    """1, 2, 3 and so on, with the same signs and in the same order."""
    return np.asarray(np.sign(array) * np.searchsorted(np.unique(np.append(np.abs(array), 0)), np.abs(array)))


def _rounded(array: Array, digits: int) -> Array:
    return _mapped(np.vectorize(lambda value: float(f"{value:.{digits}g}")), array)


def _is_allowed(old: Array, new: Array, freedom: Freedom) -> bool:
    if freedom == "any":
        return True
    if not dtypes.is_inexact(old):
        return freedom == "distinct"
    old, new = dtypes.widen(old), dtypes.widen(new)
    if freedom == "generic" and not np.allclose(new, old, 0.05, 0, equal_nan=True):
        return False
    special = [0, 1, -1] if freedom == "generic" else [0]
    return len(np.unique(new)) == len(np.unique(old)) and not (np.isin(new, special) & (new != old)).any()


def _cost(array: Array) -> tuple[int, float]:
    """How long its first numbers are when written, and then how large."""
    flat = dtypes.widen(array).ravel()[:256]
    parts = np.concatenate([flat.real, flat.imag]).astype(float) if flat.dtype.kind == "c" else flat.astype(float)
    return sum(len(f"{value:.6g}") for value in parts), sum(abs(it) for it in parts.tolist() if math.isfinite(it))
