"""`paddle`: writing by index, mask or bounds."""

from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch
from .indexing import ALONG_AXIS, along

api = Namespace("paddle")

_COMBINE = {
    **dict.fromkeys(("add", "sum", "mean"), np.add),
    **dict.fromkeys(("mul", "multiply", "prod"), np.multiply),
    **{"amax": np.maximum, "amin": np.minimum},
}


def written(x: Any, subscript: Any, values: Any, reduce: str = "assign", include_self: bool = True) -> Any:
    """A copy of `x`, in which the values replace the elements at the subscript or are combined with them."""
    result, places = x.flatten(), np.arange(x.size).reshape(x.shape)[subscript]
    values, places = np.broadcast_to(values, places.shape).astype(x.dtype).ravel(), places.ravel()
    if reduce == "assign":
        result[places] = values
        only_if(np.array_equal(result[places], values, equal_nan=True), "writing two values to one place")
        return result.reshape(x.shape)
    if not include_self:  # the first value for each place stands in for the element
        first = np.unique(places, return_index=True)[1]
        result[places[first]] = values[first]
        places, values = np.delete(places, first), np.delete(values, first)
    _COMBINE[reduce].at(result, places, values)
    if reduce == "mean":
        only_if(x.dtype.kind in "fc", "a mean of integers, which may round either way")
        result /= 1 + np.bincount(places, minlength=x.size)
    return result.reshape(x.shape)


def at_axis(x: Any, axis: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * range(x.ndim)[axis], index)


def put_along_axis(
    x: Any,
    index: Any,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Any:
    if broadcast:
        index = np.broadcast_to(index, (*x.shape[:axis], index.shape[axis], *x.shape[axis:][1:]))
    elif np.size(values) > 1:
        values = values[tuple(map(slice, index.shape))]
    return written(x, along(index, axis), values, reduce, include_self)


UNIQUE_ALONG_AXIS = {"x": None, "index": m.unique_below(m.ALONG_X, "axis"), "values": None, "axis": m.axes}
REPEATED = "i64[2,3]{0,2,0,1,1,1}"

api(
    "put_along_axis",
    "f32[3,4], i64[3,2], f32[3,2], 1",
    add='f32[3,4], i64[3,2], f32[3,2], 1, reduce="add"',
    multiply='f32[3,4], i64[3,2], f32[3,2], 1, reduce="mul"',
    mean='f32[3,4], i64[3,2], f32[3,2], 1, reduce="mean"',
    amax='f32[3,4], i64[3,2], f32[3,2], 1, reduce="amax", include_self=False',
    amin=f'f32[2,3], {REPEATED}, f32[2,3], 1, "amin"',
    repeated=f'f32[2,3], {REPEATED}, f32[2,3], -1, "multiply", False',
    broadcast="f32[3,4], i32[1,2], f32[3,1], 1",
    no_broadcast="f32[3,4], i64[2,1], f32[2,1], 0, broadcast=False",
    number="f32[3,4], i64[3,2], 2.5, 1",
    inputs=UNIQUE_ALONG_AXIS,
    numpy=put_along_axis,
    torch=tensors.put_along_axis,
)


def scatter(x: Any, index: Any, updates: Any, overwrite: Any = True) -> Any:
    if isinstance(index, int):  # PyTorch's order and meaning, which Paddle 3.3 takes too
        return put_along_axis(x, updates, overwrite, index, broadcast=False)
    rows = updates[: len(index)] if index.ndim else updates
    return written(x, index.reshape(index.shape[:1]), rows, "assign" if overwrite else "add", include_self=False)


api(
    "scatter",
    "f32[4,3], i64[2], f32[2,3]",
    accumulate="f32[4,3], i64[2], f32[2,3], overwrite=False",
    repeated="f32[3,2], i32[3]{2,0,2}, f32[3,2], False",
    scalar_index="f32[3,2], i64[], f32[2]",
    axis_first="f32[3,4], 1, i64[2,2], f32[2,2]",
    inputs=UNIQUE_ALONG_AXIS,
    numpy=scatter,
    torch=tensors.scatter,  # Paddle writes whole rows, and clears them before it adds
)


def scatter_reduce(x: Any, dim: int, index: Any, src: Any, reduce: str, include_self: bool = True) -> Any:
    return put_along_axis(x, index, src, dim, reduce, include_self, broadcast=False)


api(
    "scatter_add",
    "f32[3,4], 1, i64[3,2], f32[3,2]",
    larger_source="f32[3,4], -2, i64[2,2], f32[3,3]",
    inputs=ALONG_AXIS,
    numpy=lambda x, dim, index, src: scatter_reduce(x, dim, index, src, "sum"),
)
api(
    "scatter_reduce",
    'f32[3,4], 1, i64[3,2], f32[3,2], "sum"',
    sum_of_others=f'f32[2,3], 1, {REPEATED}, f32[2,3], "sum", include_self=False',
    prod=f'f32[2,3], 1, {REPEATED}, f32[2,3], "prod"',
    mean=f'f32[2,3], 1, {REPEATED}, f32[2,3], "mean"',
    mean_of_others=f'f32[2,3], 1, {REPEATED}, f32[2,3], "mean", include_self=False',
    amax=f'f32[2,3], 1, {REPEATED}, f32[2,3], "amax"',
    amin=f'f32[2,3], 1, {REPEATED}, f32[2,3], "amin", include_self=False',
    inputs=ALONG_AXIS,
    numpy=scatter_reduce,
)


def scatter_nd_add(x: Any, index: Any, updates: Any) -> Any:
    return written(x, tuple(np.moveaxis(index, -1, 0)), updates, "add")


api(
    "scatter_nd",
    "i64[3,1], f32[3,2], [4,2]",
    elements="i32[5,2], f32[5], [2,2]",
    inputs={"index": m.coordinates("shape"), "updates": None, "shape": m.small},
    numpy=lambda index, updates, shape: scatter_nd_add(np.zeros(shape, updates.dtype), index, updates),
    torch=lambda index, updates, shape: tensors.scatter_nd_add(updates.new_zeros(shape), index, updates),
)
api(
    "scatter_nd_add",
    "f32[4,2], i64[3,1], f32[3,2]",
    elements="f32[2,2], i32[2,3,2], f32[2,3]",
    inputs={"x": None, "index": m.coordinates("x")},
    numpy=scatter_nd_add,
    torch=tensors.scatter_nd_add,
)


def index_add(x: Any, index: Any, axis: Any, value: Any, alpha: float = 1) -> Any:
    if isinstance(index, int):  # PyTorch's order, which Paddle 3.3 takes too
        index, axis = axis, index
    return written(x, at_axis(x, axis, np.ravel(index)), alpha * value, "add")


UNIQUE = {"x": None, "index": m.unique_below(m.ALONG_X), "axis": m.axes}

api(
    "index_add",
    "f32[3,4], i64[2], 1, f32[3,2]",
    repeated="f32[3,2], i32[3]{2,0,2}, -2, f32[3,2]",
    alpha="f32[3,2], i64[2], 0, f32[2,2], alpha=3",
    inputs=UNIQUE,
    numpy=index_add,
    torch=lambda x, index, axis, value: x.index_add(axis, index, value),
)
api(
    "index_fill",
    "f32[3,4], i64[2], 1, 0.5",
    tensor_value="f32[2,2,3], i32[2], -1, f32[]",
    inputs=UNIQUE,
    numpy=lambda x, index, axis, value: written(x, at_axis(x, axis, index), value),
    torch=lambda x, index, axis, value: x.index_fill(axis, index.long(), value),
)
api(
    "index_put",
    "f32[3,4], (i64[2], i64[2]), f32[2]",
    accumulate="f32[3,4], (i64[2], i64[2]), f32[2], accumulate=True",
    mask="f32[3,4], (bool[3,4],), f32[1]",
    repeated="f32[3,2], (i32[3]{-1,0,2},), f32[2], True",
    broadcast="f32[3,4], (i64[2,1], i64[3]), f32[]",
    inputs={"x": None, "indices": m.subscript, "value": None},
    numpy=lambda x, indices, value, accumulate=False: written(
        x, tuple(indices), value, "add" if accumulate else "assign"
    ),
    torch=tensors.index_put,
)


def masked_fill(x: Any, mask: Any, value: Any) -> Any:
    return np.where(mask, np.asarray(value).astype(x.dtype), x)


api(
    "masked_fill",
    "f32[3,4], bool[3,4], 0.5",
    tensor_value="f32[3,4], bool[4], f32[]",
    larger_mask="f32[3], bool[2,3]{1,0,0,1,1,0}, 2",
    infinity="f32[2,2], bool[2,1]{1,0}, -inf",
    numpy=masked_fill,
    torch=lambda x, mask, value: torch.where(mask.bool(), tensors.like(value, x), x),
)


def masked_scatter(x: Any, mask: Any, value: Any) -> Any:
    mask = np.broadcast_to(mask, x.shape).astype(bool)
    return written(x, mask, value.ravel()[np.arange(mask.sum())])


api(
    "masked_scatter",
    "f32[3,4], bool[3,4], f32[12]",
    broadcast="f32[3,4], bool[4], f32[2,4]",
    inputs={"x": None, "mask": m.mask_for_values, "value": None},
    numpy=masked_scatter,
    torch=torch.masked_scatter,
)
api(
    "select_scatter",
    "f32[3,4], f32[3], 1, 2",
    negative="f32[3,2], f32[2], -2, -1",
    numpy=lambda x, values, axis, index: written(x, at_axis(x, axis, index), values),
    torch=torch.select_scatter,
)
api(
    "slice_scatter",
    "f32[3,6], f32[3,2], [1], [1], [5], [2]",
    broadcast="f32[3,4], f32[1,2], [0,1], [-2,0], [9,-1], [1,2]",
    backwards="f32[5], f32[2], [0], [4], [0], [-2]",
    numpy=lambda x, value, *bounds: written(x, tensors.window(x, *bounds), value),
    torch=lambda x, value, *bounds: tensors.assigned(x, tensors.window(x, *bounds), value),
)
