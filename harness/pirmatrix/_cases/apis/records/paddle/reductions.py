"""`paddle`: reductions."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import Function, axes_of, converted, inexact
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

WITH_NANS = "f32[2,4]{0.7,nan,-0.2,0.4,nan,0.9,nan,-0.6}"


def reducing(function: Function) -> Function:
    return lambda x, axis=None, keepdim=False: function(x, axis=axes_of(x, axis), keepdims=keepdim)


def total(x: Any, axis: Any = None, dtype: str | None = None, keepdim: bool = False) -> Any:
    x = converted(x, dtype)
    is_widened = dtype is None and x.dtype.name in ("bool", "int32")
    return np.sum(x, axes_of(x, axis), np.int64 if is_widened else x.dtype, keepdims=keepdim)


api(
    "sum",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    dtype='f32[2,3], axis=0, dtype="float64"',
    integer="i32[2,3], axis=1",
    tensor_axis="f32[2,3], axis=i64[1]",
    tensor_in_axes="f32[2,3,4], axis=[0,i64[1]]",
    inputs={"x": None, "axis": m.axes},
    numpy=total,
    torch=tensors.reduction(torch.sum),
)
api(
    "nansum",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    nans=f"{WITH_NANS}, axis=[1], keepdim=True",
    dtype='f32[2,3], axis=0, dtype="float64"',
    inputs={"x": None, "axis": m.axes},
    numpy=lambda x, axis=None, dtype=None, keepdim=False: total(
        np.where(np.isnan(x), x.dtype.type(0), x), axis, dtype, keepdim
    ),
    torch=tensors.reduction(torch.nansum),
)


def reduce_as(x: Any, target: Any) -> Any:
    sizes = (1,) * (x.ndim - target.ndim) + target.shape
    axes = [axis for axis, size in enumerate(sizes) if size == 1]
    return total(x[None], [0, *np.add(axes, 1)]).reshape(target.shape)


api("reduce_as", "f32[2,3,4], f32[3,1]", same_shape="f32[2,3], f32[2,3]", numpy=reduce_as)


def mean(x: Any, axis: Any = None, keepdim: bool = False, dtype: str | None = None) -> Any:
    x = converted(x, dtype)
    only_if(x.dtype.kind in "fc", "a mean that is rounded to an integer")
    return np.mean(x, axes_of(x, axis), keepdims=keepdim)


api(
    "mean",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    dtype='f32[2,3], dtype="float64"',
    inputs={"x": None, "axis": m.axes},
    numpy=mean,
    torch=tensors.reduction(torch.mean),
)
api(
    "nanmean",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    nans=f"{WITH_NANS}, axis=[1], keepdim=True",
    numpy=reducing(np.nanmean),
    torch=tensors.reduction(torch.nanmean),
)


def product(x: Any, axis: Any = None, keepdim: bool = False, dtype: str | None = None) -> Any:
    x = converted(x, dtype)
    return np.prod(x, axes_of(x, axis), x.dtype, keepdims=keepdim)


api(
    "prod",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    dtype='f32[2,3], axis=0, dtype="float64"',
    integer="i32[2,3], axis=1",
    inputs={"x": m.near_one, "axis": m.axes},
    numpy=product,
    torch=tensors.reduction(torch.prod),
)
api(
    "max",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    numpy=reducing(np.max),
    torch=tensors.reduction(torch.amax),  # Paddle returns no indices
)
api(
    "min",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    numpy=reducing(np.min),
    torch=tensors.reduction(torch.amin),  # Paddle returns no indices
)
api(
    "amax",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    numpy=reducing(np.max),
    torch=tensors.reduction(torch.amax),
)
api(
    "amin",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    numpy=reducing(np.min),
    torch=tensors.reduction(torch.amin),
)


def place_of(function: Function) -> Function:
    return lambda x, axis=None, keepdim=False, dtype="int64": function(x, axis if x.ndim else None, keepdims=keepdim)


api(
    "argmax",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    dtype='f32[2,3], keepdim=True, dtype="int32"',
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=place_of(np.argmax),
    torch=lambda x, axis, keepdim, dtype: tensors.over(torch.argmax, x, axis, keepdim),
)
api(
    "argmin",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    dtype='f32[2,3], keepdim=True, dtype="int32"',
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=place_of(np.argmin),
    torch=lambda x, axis, keepdim, dtype: tensors.over(torch.argmin, x, axis, keepdim),
)


def logsumexp(x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    result = reducing(np.logaddexp.reduce)(inexact(x), axis, keepdim)
    return result if x.dtype.kind == "f" else Typed(result, "float32")


api(
    "logsumexp",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": None, "axis": m.axes},
    numpy=logsumexp,
    torch=tensors.reduction(torch.logsumexp),
)
api(
    "count_nonzero",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": m.few},
    numpy=lambda x, axis=None, keepdim=False: total(np.asarray(x != 0), axis, keepdim=keepdim),
    torch=tensors.reduction(torch.count_nonzero),
)
api(
    "all",
    "bool[2,3]",
    axis="bool[4,2], axis=1, keepdim=True",
    mixed="bool[2,3]{True,True,True,True,False,True}, axis=[-1]",
    inputs={"x": m.coin, "axis": m.axes},
    numpy=reducing(np.all),
    torch=tensors.reduction(torch.all),
)
api(
    "any",
    "bool[2,3]",
    axis="bool[4,2], axis=1, keepdim=True",
    mixed="bool[2,3]{False,False,False,False,True,False}, axis=[-1]",
    inputs={"x": m.coin, "axis": m.axes},
    numpy=reducing(np.any),
    torch=tensors.reduction(torch.any),
)
api(
    "trace",
    "f32[3,3]",
    offset="f32[2,3,4], offset=1, axis1=1, axis2=2",
    below="f32[3,2,4], offset=-1, axis1=-1, axis2=0",
    numpy=lambda x, offset=0, axis1=0, axis2=1: np.trace(x, offset, axis1, axis2, x.dtype),
    torch=lambda x, offset, axis1, axis2: x.diagonal(offset, axis1, axis2).sum(-1),
)


def softmax(x: Any, dim: int | None = None, dtype: str | None = None) -> Any:
    only_if(dim is not None, "an axis that is left to the API")
    x, axes = converted(x, dtype), axes_of(x, dim)
    powers = np.exp(x - x.max(axes, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axes, keepdims=True)


api("softmax", "f32[2,4], 1", dtype='f32[2,4], 0, dtype="float64"', numpy=softmax)
