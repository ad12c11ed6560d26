"""`paddle`: running sums."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed
from ...formulas import Function, converted, inexact
from ...record import Namespace
from ...torch_adapters import tensors, torch
from .searching import in_own_dtype

api = Namespace("paddle")


def running(operation: np.ufunc, x: Any, axis: int | None) -> Any:
    """With no axis, Paddle flattens."""
    x = x.ravel() if axis is None else x
    return operation.accumulate(np.atleast_1d(x), axis or 0, x.dtype).reshape(x.shape)


def cumsum(x: Any, axis: int | None = None, dtype: str | None = None) -> Any:
    if dtype is not None or x.dtype.kind in "fc":
        return running(np.add, converted(x, dtype), axis)
    return Typed(running(np.add, x.astype(np.int64), axis), "int64" if x.dtype.kind == "i" else None)


api(
    "cumsum",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    dtype='i32[2,3], axis=0, dtype="float32"',
    wider='f32[3], axis=0, dtype="float64"',
    # The sums need the int64 that the function promotes to.
    integer="i32[3]{2147483647,1,-5}",
    short_integer="i8[3]{127,1,-5}",
    tensor_axis="f32[2,3], i64[1]",
    inputs={"x": None, "axis": m.axes},
    numpy=cumsum,
    torch=tensors.running(torch.cumsum),
)


def logcumsumexp(x: Any, axis: int | None = None, dtype: str | None = None) -> Any:
    result = running(np.logaddexp, inexact(converted(x, dtype)), axis)
    return result if dtype or x.dtype.kind == "f" else Typed(result, "float32")


api(
    "logcumsumexp",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    dtype='f32[2,3], dtype="float64"',
    allows=[allow.because("Sound algorithms lose a digit more than usual", roughness=10)],
    numpy=logcumsumexp,
    torch=tensors.running(torch.logcumsumexp),
)


def running_best(operation: np.ufunc) -> Function:
    def counterpart(x: Any, axis: int | None = None, dtype: str = "int64") -> Any:
        x, axis = (x.ravel(), 0) if axis is None else (x, axis)
        best = running(operation, x, axis)
        places = np.indices(x.shape)[axis] if x.ndim else 0
        return in_own_dtype(best), running(np.maximum, np.where(x == best, places, 0), axis)

    return counterpart


api(
    "cummax",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    dtype='f32[3,2], axis=-2, dtype="int32"',
    no_dimensions="f32[], -1",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=running_best(np.maximum),
    torch=tensors.running(torch.cummax),
)
api(
    "cummin",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    dtype='f32[3,2], axis=-2, dtype="int32"',
    no_dimensions="f32[], -1",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=running_best(np.minimum),
    torch=tensors.running(torch.cummin),
)
api(
    "cumprod",
    "f32[2,3], dim=1",
    flattened="f32[2,3]",
    dtype='f32[2,3], dtype="float64"',
    inputs={"x": m.near_one, "axis": m.axes},
    numpy=lambda x, dim=None, dtype=None: running(np.multiply, converted(x, dtype), dim),
    torch=tensors.running(torch.cumprod),
)


def diff(x: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    return np.diff(np.concatenate([it for it in (prepend, x, append) if it is not None], axis), n, axis)


api(
    "diff",
    "f32[2,4]",
    twice="f32[4,2], n=2, axis=0",
    edges="f32[2,3], prepend=f32[2,1], append=f32[2,1]",
    twice_with_edge="f32[3,2], n=2, append=f32[3,1]",
    numpy=diff,
    torch=torch.diff,
)


def trapezoids(y: Any, x: Any, dx: Any, axis: int) -> Any:
    """The area of each, along the last axis."""
    y = np.moveaxis(y, axis, -1)
    if x is not None:
        dx = np.diff(x if x.ndim == 1 else np.moveaxis(x, axis, -1))
    return (y[..., 1:] + y[..., :-1]) / 2 * (1 if dx is None else dx)


api(
    "trapezoid",
    "f32[2,4]",
    points="f32[2,4], x=f32[4]",
    spacing="f32[3,2], dx=0.25, axis=0",
    all_points="f32[3,2], x=f32[3,2], axis=0",
    numpy=lambda y, x=None, dx=None, axis=-1: trapezoids(y, x, dx, axis).sum(-1),
    torch=torch.trapezoid,
)
api(
    "cumulative_trapezoid",
    "f32[2,4]",
    points="f32[2,4], x=f32[4]",
    spacing="f32[3,2], dx=0.25, axis=0",
    all_points="f32[3,2], x=f32[3,2], axis=0",
    numpy=lambda y, x=None, dx=None, axis=-1: np.moveaxis(trapezoids(y, x, dx, axis).cumsum(-1), -1, axis),
    torch=torch.cumulative_trapezoid,
)
