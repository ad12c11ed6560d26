"""What a judge says that Paddle should produce."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.trials import Subject, Trial
from .observations import Observations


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
    own_values: dict[str, tuple[Array, Target]] = field(default_factory=dict)  # state that the layer computed, by path


@dataclass(frozen=True)
class Judge:
    """What a judge does, and how far its word goes."""

    name: str  # as results have it
    title: str  # as in "expected 2 (by PyTorch)"
    origin: str  # a script's comment on an expected value
    # Given a mode, its trial, and whether this is a second look, which follows a mismatch and may cost more.
    expect: Callable[[Observations, str, Trial, bool], Expectation | None] = lambda *_: None
    accepts: Callable[[Observations, str, Trial], bool] = lambda *_: False  # it says that a refused trial is valid
    owes: Callable[[Observations, str], str] = lambda *_: ""  # why it has values for a mode's cell and cannot use them
    is_independent: bool = True  # of this build's modes, so that it overrules them
    judges_outputs: bool = True  # and not only gradients
    knows_nan: bool = False  # it says where a NaN or an infinity belongs
    has_own_dtypes: bool = False  # its results' dtypes say nothing of Paddle's
    has_fixed_inputs: bool = False  # it cannot judge other inputs than the case's own
    loss: str = ""  # what the gate says when it no longer judges a cell. With none, the gate keeps no track of it
