"""A program while it is generated. NumPy computes each value, and a step is taken only where it is smooth."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array
from ..apis.counterparts import Typed
from .graph import Step

MAX_ELEMENTS, MAX_SIZE = 256, 100.0  # of one value
NUDGE = 1e-3  # far more than float32's rounding, so no mode can land on the other side of a kink
MAX_GAIN, MAX_BEND = 50.0, 3e-5
MIN_SHARE = 1e-2  # of its operands' size, below which a result may be mostly their rounding errors

T = TypeVar("T")
Operand = int | Array  # a value of the program, or a new input


@dataclass
class Draft:
    rng: np.random.Generator
    values: list[Array] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def choice(self, items: Sequence[T]) -> T:
        return items[int(self.rng.integers(len(items)))]

    def value(self, fits: Callable[[Array], bool]) -> int | None:
        """Mostly a late one, so that steps form chains, and often an earlier one, so that values are shared."""
        found = [number for number, it in enumerate(self.values) if fits(it)]
        return self.choice(found[-1:] if self.rng.random() < 0.5 else found) if found else None

    def add(
        self,
        name: str,
        template: str,
        operands: Sequence[Operand],
        function: Callable[..., Any],
        dtype: str = "",
        constants: Sequence[int] = (),
    ) -> None:
        """Unless `function` refuses the operands, or is not smooth there.

        Floats get `dtype`, or the operands'. `constants` are places among the operands.
        """
        arrays = [self.values[it] if isinstance(it, int) else it for it in operands]
        dtype = dtype or next(it.dtype.name for it in arrays if dtypes.is_inexact(it))
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                whole = function(*map(_widened, arrays))
                results = _arrays_in(whole, dtype)
                nudges = [self._nudge(it) for it in arrays]
                up, down = (_arrays_in(function(*_moved(arrays, nudges, sign)), dtype) for sign in (1, -1))
                is_usable = bool(results) and all(_is_smooth(*it) for it in zip(results, up, down, strict=True))
                is_usable = is_usable and not any(_has_cancelled(it, arrays) for it in results)
        except Exception:  # a counterpart says in its own way that the call is not valid
            return
        if is_usable:
            numbers = tuple(it if isinstance(it, int) else self.new(it) for it in operands)
            made = tuple(self.new(it.astype(dtype) if dtypes.is_inexact(it) else it) for it in results)
            fixed = tuple(numbers[place] for place in constants)
            self.steps.append(Step(name, template, numbers, made, isinstance(whole, list | tuple), fixed))

    def new(self, value: Array) -> int:
        self.values.append(np.array(value, order="C"))
        return len(self.values) - 1

    def _nudge(self, array: Array) -> Array:
        """Each operand has its own, so that a tie between two uses of one value shows too."""
        return np.asarray(NUDGE * self.rng.uniform(0.5, 1, array.shape) * self.rng.choice([-1, 1], array.shape))


def _widened(array: Array) -> Array:
    return array.astype(np.float64) if dtypes.is_inexact(array) else array


def _moved(arrays: Sequence[Array], nudges: Sequence[Array], sign: int) -> list[Array]:
    pairs = zip(arrays, nudges, strict=True)
    return [np.asarray(_widened(it) + sign * nudge) if dtypes.is_inexact(it) else it for it, nudge in pairs]


def _arrays_in(result: Any, dtype: str) -> list[Array]:
    parts = result if isinstance(result, list | tuple) else [result]
    values = [it.value if isinstance(it, Typed) and it.dtype in (dtype, "int64") else it for it in parts]
    if not all(isinstance(it, np.ndarray | np.generic) and it.dtype in ("float64", "int64", "bool") for it in values):
        raise TypeError("a result is no plain tensor")
    return list(map(np.asarray, values))


def _is_smooth(center: Array, up: Array, down: Array) -> bool:
    if not (0 < center.size <= MAX_ELEMENTS and center.shape == up.shape == down.shape):
        return False
    if not dtypes.is_inexact(center):
        return np.array_equal(center, up) and np.array_equal(center, down)
    is_straight = np.abs(up + down - 2 * center) <= MAX_BEND
    return bool(np.all(is_straight & (np.abs(center) <= MAX_SIZE) & (np.abs(up - center) <= MAX_GAIN * NUDGE)))


def _has_cancelled(result: Array, operands: Sequence[Array]) -> bool:
    largest = max((float(np.abs(it).max()) for it in operands if dtypes.is_inexact(it)), default=0)
    if not dtypes.is_inexact(result) or not result.any():
        return False
    # Tolerances go by the size of the whole, unless half of the elements are far smaller.
    median = np.quantile(np.abs(result[result != 0]), 0.5, method="lower")
    return bool(min(np.sqrt(np.mean(np.square(result))), 30 * median) < MIN_SHARE * largest)
