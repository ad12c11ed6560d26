"""How far rounding alone may move a result, seen by computing it again from slightly different inputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.dtypes import Array
from ..expected import Expectation, Target
from ..tolerance import finite_size

PAIRS = 4
MARGIN = 3.0
NOISE = 1e-8  # of the largest element or input: what is left of a sum that cancels is smaller than this


def nudges(case: Case, epsilons: int = 1) -> list[Callable[[str, Array], Array]]:
    """Each moves every float by so many epsilons, in a random pattern. They come in pairs of opposite sign."""

    @cache
    def signs(pair: int, path: str, shape: tuple[int, ...]) -> Array:
        return np.asarray(2 * case.rng(f"nudge {pair} {path}").integers(2, size=shape) - 1, np.int8)

    def nudge(pair: int, sign: int, path: str, value: Array) -> Array:
        if not case.precision or not dtypes.is_inexact(value):
            return value
        step = sign * epsilons * float(dtypes.float_info(case.precision).eps) * signs(pair, path, value.shape)
        scaled = value * (1 + step)
        moved = np.where(np.abs(value) < 1, value + step, scaled) if case.allowed.shifts_input else scaled
        return np.asarray(moved, value.dtype)

    return [partial(nudge, pair, sign) for pair in range(PAIRS) for sign in (1, -1)]


def with_slack(center: Expectation, nudged: Sequence[Expectation]) -> Expectation:
    targets = dict(center.targets)
    for subject, target in center.targets.items():
        values = [it.targets[subject].value for it in nudged if subject in it.targets]
        moves = movements(target.value, values)
        if len(moves) == len(nudged):
            target = _without_chance_nans(without_noise(target, moves), values)
            targets[subject] = replace(target, slack=slack_from(moves))
    return replace(center, targets=targets)


def _without_chance_nans(target: Target, nudged: Sequence[Array]) -> Target:
    """0 / 0 from terms that cancel exactly is a number after most nudges, and so it may be after other rounding."""
    is_chance = np.isnan(target.value) & (np.mean(np.isfinite(nudged), axis=0) > 0.5)
    return replace(target, error=np.where(is_chance, np.inf, target.error)) if is_chance.any() else target


def movements(center: Array, nudged: Sequence[Array]) -> Array:
    """One row for each nudged value that can be compared."""
    is_comparable = dtypes.is_inexact(center) and center.size
    with np.errstate(invalid="ignore"):
        moves = [np.abs(value - center) for value in nudged if is_comparable and value.shape == center.shape]
    return np.where(np.isfinite(moves), moves, 0.0)


def slack_from(moves: Array) -> Array:
    # The smaller side of a pair only: a jump, as in ceil, moves one side and is no licence to be off by one.
    movement = np.minimum(moves[::2], moves[1::2]).max(axis=0)
    return np.asarray(MARGIN * np.maximum(movement, np.median(movement)))


def tiny_elements(target: Target, noise: float = NOISE) -> Array:
    size = finite_size(target.value)
    return np.asarray((size > 0) & (size <= noise * size.max(initial=target.ambient)))


def without_noise(target: Target, moves: Array, noise: float = NOISE) -> Target:
    """Tiny elements that a nudge changes completely stand for zero. A result that is really tiny barely moves."""
    tiny = tiny_elements(target, noise)
    if not len(moves) or not tiny.any():
        return target
    if np.asarray(np.maximum(moves.max(axis=0), target.error))[tiny].max() < np.abs(target.value[tiny]).max() / 4:
        return target
    return replace(target, value=np.where(tiny, 0, target.value))
