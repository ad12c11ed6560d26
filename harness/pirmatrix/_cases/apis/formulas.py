"""Pieces that the NumPy counterparts of several namespaces share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._data import dtypes
from .counterparts import Typed, only_if

Function = Callable[..., Any]


def listed(value: Any, count: int = 1) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] * count


def inexact(x: Any) -> Any:
    """NumPy would take small integers to float16."""
    x = np.asarray(x)
    return x.astype(np.float64) if x.dtype.kind in "biu" else x


def of_floats(function: Function) -> Function:
    """For a function whose result is a float even for integers."""
    return lambda *operands: function(*map(inexact, operands))


def converted(x: Any, dtype: str | None) -> Any:
    """As the option `dtype` casts an input. Floats are rounded to it, and stay wide."""
    return x if dtype is None else dtypes.widen(np.asarray(x).astype(dtypes.numpy_dtype(dtype)))


def cast(x: Any, dtype: str) -> Typed:
    """As a result. Floats are cut toward zero to make integers."""
    x = np.real(x) if dtype not in (*dtypes.COMPLEX, "bool") else x
    if dtypes.family(dtype) == "integer":
        limits = np.iinfo(dtype)
        only_if(np.all((x >= limits.min) & (x <= limits.max)), f"a number that {dtype} cannot hold")
    return Typed(converted(x, dtype), dtype)


def full_like(x: Any, value: Any, dtype: str | None = None, shape: Any = None) -> Any:
    filled = np.full(x.shape if shape is None else shape, np.asarray(value).item())
    return cast(filled, dtype) if dtype else filled.astype(x.dtype)


def axes_of(x: Any, axis: Any) -> tuple[int, ...]:
    """Paddle takes None or an empty list for all axes, and axis 0 or -1 of a 0-d tensor for none."""
    return tuple(listed(axis) if x.ndim and axis is not None and listed(axis) else range(x.ndim))


def reduced(loss: Any, reduction: str) -> Any:
    return loss if reduction == "none" else getattr(np, reduction)(loss)


def nearly(value: Any, is_certain: Any) -> Any:
    """A random API's result, where its spread is too small to show."""
    only_if(is_certain, "a random result")
    return value
