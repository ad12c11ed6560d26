"""What a judge says that Paddle should produce."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.trials import Subject


@dataclass(frozen=True)
class Target:
    """One expected array."""

    value: Array
    judge: str = ""
    ambient: float = 1.0  # the size of what went in, for a result in which it all cancels
    dtype: str | None = None  # only where it is known exactly
    error: Array | float = 0.0  # how far `value` itself may be off; infinite where it is unknown
    slack: Array | float = 0.0  # how far rounding the inputs moves it
    directions: Array | None = None  # if set, `value` holds a gradient's projections on these rows
    shape: tuple[int, ...] | None = None  # the gradient's own shape, if it is projected
    free: str = ""  # if its values may differ, the cause
    any_shape: bool = False  # and its shape too
    tolerance: float = 0.0  # the least that this judge needs
    is_absent: bool = False  # the judge has no such gradient, so `value` is zeros
    # Most trials of most modes give the same bits, and those are compared once.
    compared: dict[Any, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def array_shape(self) -> tuple[int, ...]:
        return self.value.shape if self.shape is None else self.shape

    @property
    def is_exact(self) -> bool:
        return all(isinstance(it, float) and not it for it in (self.error, self.slack))

    @cached_property
    def is_all_nan(self) -> bool:
        return bool(self.value.size and dtypes.is_inexact(self.value) and np.isnan(self.value).all())

    def view(self, array: Array) -> Array:
        """An array in the form that `value` has. A NaN spoils only the projections that it takes part in."""
        if self.directions is None:
            return array
        is_finite = np.isfinite(flat := array.ravel())
        projections = np.real(np.conj(self.directions) @ np.where(is_finite, flat, 0))
        return np.asarray(np.where(self.directions[:, ~is_finite].any(axis=1), np.nan, projections))


@dataclass(frozen=True)
class Expectation:
    """What one judge expects of one trial."""

    judge: str
    structure: str | None  # None: the judge says nothing of the result's form
    targets: dict[Subject, Target]
    broken_property: str = ""  # for a random op, why its draw cannot be right
    skipped: str = ""  # why it lacks targets that it should have had
    without_gradient: tuple[str, ...] = ()  # inputs that the result depends on, and that get no gradient in any mode
