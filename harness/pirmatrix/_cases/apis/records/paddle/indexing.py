"""`paddle`: reading by index, mask or bounds."""

from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

ALONG_AXIS = {"x": None, "index": m.below(m.ALONG_X), "axis": m.axes}


def along(index: Any, axis: int) -> tuple[Any, ...]:
    """The subscript that takes each element's place along the axis from `index`, and its other places from its own."""
    places = list(np.indices(index.shape))
    places[axis] = index
    return tuple(places)


def take_along_axis(x: Any, index: Any, axis: int, broadcast: bool = True) -> Any:
    return np.take_along_axis(x, index, axis) if broadcast else x[along(index, axis)]


def gather(x: Any, index: Any, axis: Any = None) -> Any:
    if isinstance(index, int):  # PyTorch's order and meaning, which Paddle 3.3 takes too
        return take_along_axis(x, np.array(axis), index, broadcast=False)
    only_if(index.shape[1:] in ((), (1,)), "an index of several dimensions")
    return x.take(index.reshape(index.shape[:1]), axis or 0)


api(
    "gather",
    "f32[4,3], i64[5]",
    axis="f32[4,3], i32[2], axis=1",
    scalar_index="f32[4,3], i64[]",
    tensor_axis="f32[2,3,2], i64[4,1], i32[1]{1}",
    last_axis="f32[2,3], i64[], -1",
    axis_first="f32[3,4], 1, i64[2,2]",
    inputs=ALONG_AXIS,
    numpy=gather,
    torch=tensors.gather,  # it is PyTorch's index_select
)


def index_select(x: Any, index: Any, axis: Any = 0) -> Any:
    if isinstance(index, int):  # PyTorch's order, which Paddle 3.3 takes too
        index, axis = axis, index
    return x.take(np.ravel(index), axis)


api(
    "index_select",
    "f32[4,3], i64[5]",
    axis="f32[4,3], i32[2], axis=1",
    axis_first="f32[2,3], -1, i64[4]",
    inputs=ALONG_AXIS,
    numpy=index_select,
    torch=lambda x, index, axis: x.index_select(axis, index),
)


def gather_nd(x: Any, index: Any) -> Any:
    return x[tuple(np.moveaxis(index, -1, 0))] if index.shape[-1] else np.broadcast_to(x, index.shape[:-1] + x.shape)


api(
    "gather_nd",
    "f32[3,4,2], i64[3,2]",
    elements="f32[3,4], i32[2,2,2]",
    negative="f32[3,4], i64[2]{-1,-3}",
    inputs={"x": None, "index": m.coordinates("x")},
    numpy=gather_nd,
    torch=lambda x, index: x[index.long().unbind(-1)],
)
api(
    "index_sample",
    "f32[2,4], i64[2,3]",
    int32_index="f32[2,2], i32[2,3]",
    inputs={"x": None, "index": m.below(m.dim("x", 1))},
    numpy=lambda x, index: np.take_along_axis(x, index, 1),
    torch=lambda x, index: x.gather(1, index.long()),
)


def take(x: Any, index: Any, mode: Any = "raise") -> Any:
    only_if(x.size, "taking from nothing")
    return x.take(index, mode=mode)


api(
    "take",
    "f32[2,3], i64[4]",
    wrap='f32[2,3], i64[3]{-8,2,9}, mode="wrap"',
    clip='f32[2,3], i64[3]{-8,2,9}, mode="clip"',
    negative="f32[2,3], i32[2,2]{-1,0,-6,4}",
    inputs={"x": None, "index": m.below(m.size("x"))},
    numpy=take,
    torch=tensors.take,
)
api(
    "take_along_axis",
    "f32[3,4], i64[3,2], 1",
    broadcast="f32[3,4], i64[1,2], 1",
    no_broadcast="f32[3,4], i32[2,1], -2, broadcast=False",
    negative="f32[2,3], i64[2,2]{-1,0,-3,1}, 1",
    aliases="take_along_dim",
    inputs=ALONG_AXIS,
    numpy=take_along_axis,
    torch=tensors.take_along_axis,
)


def masked_select(x: Any, mask: Any) -> Any:
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask.astype(bool)]


api(
    "masked_select",
    "f32[3,4], bool[3,4]",
    broadcast="f32[3,1], bool[4]{1,0,1,1}",
    numpy=masked_select,
    torch=torch.masked_select,
)
api(
    "multiplex",
    "[f32[3,2], f32[3,2]], i32[3,1]",
    fewer_rows="[f32[3,2], f32[3,2]], i32[2,1]",
    inputs={"inputs": None, "index": m.below(m.length("inputs"))},
    numpy=lambda inputs, index: np.stack(inputs)[index.ravel(), np.arange(len(index))],
    torch=lambda inputs, index: torch.stack(inputs)[index.flatten(), torch.arange(len(index))],
)


def shard_index(x: Any, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Any:
    shard, place = np.divmod(x, (index_num + nshards - 1) // nshards)
    return np.where(shard == shard_id, place, ignore_value).astype(x.dtype)


api(
    "shard_index",
    "i64[6,1], 8, 2, 1",
    uneven="i64[5,1]{0,2,3,5,6}, 7, 3, 1, ignore_value=-5",
    inputs={"x": m.below(m.given("index_num")), "index_num": None},
    numpy=shard_index,
)


BOUNDS = {"x": None, "axes": m.axes, "starts": m.zeros, "ends": m.between(2, 4), "strides": m.between(1, 2)}

api(
    "slice",
    "f32[3,4], [0,1], [1,0], [3,-1]",
    tensor_bounds="f32[4,4], [0,1], i32[2], i32[2]",
    outside="f32[3,4], [-1,0], [-9,-2], [2,100]",
    tensor_bound="f32[3,5], [0,1], [1, i32[1]{1}], [3, i32[1]]",
    nothing="f32[3,4], [1], [3], [1]",
    inputs=BOUNDS,
    numpy=lambda x, axes, starts, ends: x[tensors.window(x, axes, starts, ends)],
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)
api(
    "strided_slice",
    "f32[3,6], [1], [0], [6], [2]",
    backwards="f32[3,6], [1], [5], [0], [-2]",
    outside="f32[3,6], [0,1], [-9,9], [100,-9], [2,-2]",
    tensor_bounds="f32[4,5], [0,1], i32[2], i32[2], i32[2]{1,2}",
    inputs=BOUNDS,
    numpy=lambda x, axes, starts, ends, strides: x[tensors.window(x, axes, starts, ends, strides)],
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)
api(
    "narrow",
    "f32[3,4], 1, 1, 2",
    negative="f32[4,2], -2, -3, 2",
    tensor_start="f32[3,4], 1, i64[]{1}, 2",
    numpy=lambda x, dim, start, length: x.take(start + np.arange(length), dim),
)


def crop(x: Any, shape: Any = None, offsets: Any = None) -> Any:
    """A size of -1 is for all that the offset leaves."""
    bounds = zip(offsets or [0] * x.ndim, shape or x.shape, x.shape, strict=True)
    return x[np.ix_(*(range(start, whole if size == -1 else start + size) for start, size, whole in bounds))]


api(
    "crop",
    "f32[3,4], [2,2], [1,1]",
    rest="f32[3,4], [2,-1], [0,1]",
    tensors="f32[3,4], i32[2], i32[2]{1,1}",
    inputs={"x": None, "shape": m.cropped, "offsets": m.zeros},
    numpy=crop,
    torch=tensors.crop,
)
