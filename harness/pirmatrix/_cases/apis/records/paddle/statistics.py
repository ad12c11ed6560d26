"""`paddle`: spreads, medians and quantiles."""

import math
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import Function, axes_of
from ...record import Namespace
from ...torch_adapters import tensors, torch
from .reductions import WITH_NANS

api = Namespace("paddle")


def spread(function: Function) -> Function:
    def counterpart(
        x: Any, axis: Any = None, unbiased: bool | None = None, keepdim: bool = False, correction: float = 1
    ) -> Any:
        only_if(x.dtype.kind in "fc", "a spread that is rounded to an integer")
        return function(x, axes_of(x, axis), ddof=correction if unbiased is None else int(unbiased), keepdims=keepdim)

    return counterpart


api(
    "std",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    biased="f32[3,4], axis=0, unbiased=False",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": None, "axis": m.axes},
    numpy=spread(np.std),
    torch=tensors.spread(torch.std),
)
api(
    "var",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    biased="f32[3,4], axis=0, unbiased=False",
    correction="f32[3,4], axis=1, correction=1.5",
    inputs={"x": None, "axis": m.axes},
    numpy=spread(np.var),
    torch=tensors.spread(torch.var),
)


def as_rows(x: Any, axis: Any, keepdim: bool) -> Any:
    """In the shape of a reduction's result, with the elements that it reduces along one more axis."""
    axes = sorted(it % x.ndim for it in axes_of(x, axis))
    shape = [1 if it in axes else size for it, size in enumerate(x.shape) if keepdim or it not in axes]
    return np.moveaxis(x, axes, range(-len(axes), 0)).reshape(*shape, math.prod(x.shape[it] for it in axes))


def lower_median(x: Any, axis: Any, keepdim: bool, skips_nan: bool) -> Any:
    rows = as_rows(x, axis, keepdim)
    count = np.sum(~np.isnan(rows), -1, keepdims=True)
    middle = np.where(skips_nan | (count == rows.shape[-1]), (count - 1) // 2, -1)  # a NaN is sorted last
    indices = np.take_along_axis(np.argsort(rows), middle, -1)
    values = np.take_along_axis(rows, indices, -1)[..., 0]
    return (values, indices[..., 0]) if isinstance(axis, int) else values


def median(x: Any, axis: Any = None, keepdim: bool = False, mode: str = "avg", precision: str | None = None) -> Any:
    if mode == "min":
        return lower_median(x, axis, keepdim, skips_nan=False)
    return Typed(np.median(as_rows(x, axis, keepdim), -1), "float64" if precision == "float64" else "float32")


def nanmedian(x: Any, axis: Any = None, keepdim: bool = False, mode: str = "avg") -> Any:
    if mode == "min":
        return lower_median(x, axis, keepdim, skips_nan=True)
    only_if(x.dtype.kind == "f", "a mean that is rounded to an integer")
    return np.nanmedian(as_rows(x, axis, keepdim), -1)


api(
    "median",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    lower='f32[3,4], axis=1, mode="min"',
    even="f32[4,2], axis=0",
    lower_of_all='f32[2,3], mode="min"',
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=median,
    torch=tensors.median(torch.median),  # Paddle takes the mean of the middle two, and PyTorch the lower
)
api(
    "nanmedian",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    lower='f32[3,4], axis=1, mode="min"',
    nans=f"{WITH_NANS}, axis=1",
    lower_with_nans=f'{WITH_NANS}, axis=1, mode="min"',
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=nanmedian,
    torch=tensors.median(torch.nanmedian),  # Paddle takes the mean of the middle two, and PyTorch the lower
)


Q_IS_A_SETTING = allow.because("Paddle takes `q` for a setting, even in a tensor", constant=("q",))


def quantiles(function: Function) -> Function:
    def counterpart(x: Any, q: Any, axis: Any = None, keepdim: bool = False, interpolation: str = "linear") -> Any:
        rows, q = as_rows(x, axis, keepdim), np.asarray(q, float)
        only_if(rows.shape[-1], "the quantiles of nothing")
        halves = 2 * np.multiply.outer(q, np.sum(~np.isnan(rows), -1) - 1)
        is_on_step = np.isclose(halves, np.round(halves)) & (halves > 0)
        only_if(interpolation == "linear" or not is_on_step.any(), "a rank that may round either way")
        return function(rows, q, -1, method=interpolation)

    return counterpart


api(
    "quantile",
    "f32[3,4], 0.4",
    several="f32[3,4], [0.25, 0.6], axis=1, keepdim=True",
    midpoint='f32[3,4], 0.4, axis=1, interpolation="midpoint"',
    nearest='f32[3,4], 0.4, axis=1, interpolation="nearest"',
    lower='f32[2,3,2], 0.6, axis=[0,2], interpolation="lower"',
    higher='f32[3,4], 0.4, axis=-1, interpolation="higher"',
    tensor_q="f32[3,4], f32[2], axis=1",
    integer='i64[3,4], 0.6, axis=1, interpolation="lower"',
    inputs={"x": m.distinct, "q": m.PROBABILITY},
    allows=[Q_IS_A_SETTING],
    numpy=quantiles(np.quantile),
    torch=tensors.quantile(torch.quantile),
)
api(
    "nanquantile",
    "f32[3,4], 0.4",
    several="f32[3,4], [0.25, 0.6], axis=1, keepdim=True",
    nans=f"{WITH_NANS}, 0.4, axis=1",
    lower=f'{WITH_NANS}, 0.7, interpolation="lower"',
    higher='f32[2,3,2], 0.4, axis=[0,2], interpolation="higher"',
    midpoint='f32[3,4], 0.4, axis=1, interpolation="midpoint"',
    nearest='f32[3,4], 0.6, axis=1, interpolation="nearest"',
    inputs={"x": m.distinct, "q": m.PROBABILITY},
    allows=[Q_IS_A_SETTING],
    numpy=quantiles(np.nanquantile),
    torch=tensors.quantile(torch.nanquantile),
)
