"""A case as another library computes it."""

from collections.abc import Callable, Sequence

import numpy as np

from .._data import dtypes
from .._data.case import Case
from .._data.dtypes import Array
from .expected import Expectation

ByOutput = dict[str | None, Expectation]  # by the output that alone has a cotangent. None: all of them
Nudge = Callable[[str, Array], Array]
Evaluate = Callable[[Case, Nudge, str], ByOutput]  # given the precision to compute in


def unmoved(_: str, value: Array) -> Array:
    return value


def rounded(value: Array, precision: str) -> Array:
    return dtypes.narrow(value, precision) if dtypes.is_inexact(value) else value


def may_excuse_nan(inputs: Sequence[Array]) -> bool:
    """From an infinity, a NaN is often inf - inf in the library's own formula, where Paddle's may give the limit."""
    return any(np.isinf(it).any() for it in inputs) and not any(np.isnan(it).any() for it in inputs)


def unknown_at_nan(value: Array) -> Array | float:
    return np.where(np.isnan(value), np.inf, 0.0) if np.isnan(value).any() else 0.0
