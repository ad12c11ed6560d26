"""`paddle`: shapes."""

import math
from typing import Any

import numpy as np

from ....._data import dtypes
from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, dtype_name, only_if
from ...formulas import listed
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


def flatten(x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    sizes = x.shape or (1,)
    start, stop = start_axis % len(sizes), stop_axis % len(sizes) + 1
    return x.reshape(*sizes[:start], math.prod(sizes[start:stop]), *sizes[stop:])


api(
    "flatten",
    "f32[2,3,4]",
    range="f32[2,3,2,2], 1, 2",
    negative_axes="f32[2,3,2], -3, -2",
    numpy=flatten,
    torch=lambda x, start_axis, stop_axis: x.flatten(start_axis, stop_axis),
)
api("ravel", "f32[2,3,4]", numpy=lambda x: x.ravel())
api(
    "matrix_transpose",
    "f32[2,3,4]",
    aliases="paddle.linalg.matrix_transpose",
    numpy=lambda x: x.swapaxes(-1, -2),
    torch=lambda x: x.mT,
)
api("numel", "f32[2,3,4]", numpy=lambda x: np.int64(x.size), torch=lambda x: torch.tensor(x.numel()))
api("rank", "f32[2,3,4]", numpy=lambda x: np.int32(x.ndim), torch=lambda x: torch.tensor(x.ndim))
api(
    "shape",
    "f32[2,3,4]",
    numpy=lambda x: Typed(np.array(x.shape, np.int64), None),  # int32 or int64, by release
    torch=lambda x: torch.tensor(x.shape).long(),
)
api("is_empty", "f32[2,3,4]", numpy=lambda x: np.bool_(x.size == 0), torch=lambda x: torch.tensor(x.numel() == 0))
api("tolist", "f32[2,3,4]", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: x.tolist(), torch=torch.Tensor.tolist)
api(
    "unbind",
    "f32[2,3,4]",
    last_axis="f32[2,3,2], axis=-1",
    numpy=lambda x, axis=0: list(np.moveaxis(x, axis, 0)),
    torch=torch.unbind,
)
api(
    "unstack",
    "f32[2,3,4]",
    last_axis="f32[2,3,2], axis=-1, num=2",
    inert={"num": "It can only repeat the size of the axis"},
    numpy=lambda x, axis=0, num=None: list(np.moveaxis(x, axis, 0)),
    torch=lambda x, axis, num: x.unbind(axis),
)
api(
    "rot90",
    "f32[2,3,4]",
    three_turns="f32[2,3,4], 3, [1,2]",
    half_turn_back="f32[2,3,2], -2, [-1,0]",
    full_turn="f32[2,3], 4",
    numpy=lambda x, k=1, axes=(0, 1): np.rot90(x, k, axes),
    torch=lambda x, k, axes: x.rot90(k, axes),
)


def reshape(x: Any, shape: Any) -> Any:
    only_if(x.size or 0 not in listed(shape), "a size of 0 for an empty tensor, which may or may not copy the input's")
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(listed(shape))])


api(
    "reshape",
    "f32[2,6], [3,-1]",
    copied_size="f32[2,6], [0,2,3]",
    tensor_shape="f32[2,6], i32[2]",
    tensor_size="f32[2,6], [2, i32[]]",
    to_zero_dim="f32[1,1], []",
    inputs={"x": None, "shape": m.factors_of(m.size("x"))},
    numpy=reshape,
    torch=tensors.reshape,  # in Paddle a size of 0 copies the input's
)


def as_stored(x: Any, precision: str | None) -> Any:
    """In the dtype that Paddle holds it in."""
    return dtypes.narrow(x, precision) if precision and dtypes.is_inexact(x) else x


def view(x: Any, shape_or_dtype: Any, precision: str | None) -> Any:
    if isinstance(shape_or_dtype, list | tuple | int):
        return reshape(x, shape_or_dtype)
    name = dtype_name(shape_or_dtype)
    only_if(name != "bool", "bytes other than 0 and 1 as booleans")
    return Typed(dtypes.widen(as_stored(x, precision).view(dtypes.numpy_dtype(name))), name)


api(
    "view",
    "f32[2,6], [3,-1]",
    dtype='i32[2,4], "int64"',
    narrower_dtype='i32[2,2], "uint8"',
    inputs={"x": None, "shape": m.factors_of(m.size("x"))},
    allows=[allow.SEES_LAYOUT],
    numpy=view,
    torch=lambda x, shape: x.reshape(list(shape)),
)
api("view_as", "f32[2,3], f32[3,2]", allows=[allow.SEES_LAYOUT], numpy=lambda x, other: x.reshape(other.shape))
api(
    "unflatten",
    "f32[2,6], 1, [2,3]",
    inferred_size="f32[6,2], -2, [-1,2]",
    tensor_shape="f32[2,6], 1, i32[2]",
    inputs={"x": None, "axis": m.axes, "shape": m.factors_of(m.ALONG_X)},
    numpy=lambda x, axis, shape: x.reshape(*x.shape[:axis], *shape, *x.shape[axis:][1:]),
    torch=torch.unflatten,
)


def squeeze(x: Any, axis: Any = None) -> Any:
    """An axis whose size is not 1 stays."""
    if axis is None or not listed(axis) or not x.ndim:
        return x.squeeze()
    return x.squeeze(tuple({it % x.ndim for it in listed(axis) if x.shape[it] == 1}))


api(
    "squeeze",
    "f32[1,3,1,2]",
    axis="f32[1,3,1,2], axis=[2]",
    longer_axis="f32[1,3,1,2], axis=[1,-2]",
    tensor_axis="f32[1,3,1], axis=i32[1]",
    inputs={"x": None, "axis": m.axes},
    numpy=squeeze,
    torch=tensors.squeeze,
)


def unsqueeze(x: Any, axis: Any) -> Any:
    """Each axis counts in the tensor that those before it have made."""
    for it in listed(axis):
        x = np.expand_dims(x, it)
    return x


api(
    "unsqueeze",
    "f32[2,3], [0,2]",
    tensor_axis="f32[2,3], i32[1]",
    negative_axes="f32[2,3], [-1,0,-3]",
    inputs={"x": None, "axis": m.axes},
    numpy=unsqueeze,
    torch=tensors.unsqueeze,
)
api("atleast_1d", "f32[], f32[3]", alone="f32[]", numpy=lambda *xs: np.atleast_1d(*xs), torch=torch.atleast_1d)
api("atleast_2d", "f32[], f32[3]", alone="f32[2,3]", numpy=lambda *xs: np.atleast_2d(*xs), torch=torch.atleast_2d)
api("atleast_3d", "f32[], f32[3]", alone="f32[2,3]", numpy=lambda *xs: np.atleast_3d(*xs), torch=torch.atleast_3d)


def transpose(x: Any, perm: Any, name: Any = None) -> Any:
    """Paddle 3.3 also takes two axes to swap, and its signature has `name` in the place of the second."""
    return x.swapaxes(perm, name) if isinstance(name, int) else x.transpose(perm)


api(
    "transpose",
    "f32[2,3,4], [2,0,1]",
    two_axes="f32[2,3,4], 0, 2",
    negative_axes="f32[2,3,2], [-2,-1,0]",
    aliases="swapaxes swapdims",
    numpy=transpose,
    torch=torch.permute,
)
api("permute", "f32[2,3,4], [2,0,1]", numpy=lambda x, dims: x.transpose(dims))
api(
    "moveaxis",
    "f32[2,3,4], 0, 2",
    several="f32[2,3,1,2], [0,-1], [-2,0]",
    numpy=lambda x, source, destination: np.moveaxis(x, source, destination),
    torch=torch.moveaxis,
)
api("t", "f32[2,3]", vector="f32[3]", numpy=lambda x: x.T, torch=torch.t)


def expand(x: Any, shape: Any) -> Any:
    """A size of -1 keeps the input's."""
    sizes = listed(shape)
    return np.broadcast_to(x, [x.shape[axis] if it == -1 else it for axis, it in enumerate(sizes, -len(sizes))])


for name in ("expand", "broadcast_to"):
    api(
        name,
        "f32[3,1], [2,3,4]",
        tensor_shape="f32[3,1], i32[3]",
        kept_size="f32[3,1], [2,-1,2]",
        tensor_size="f32[3,1], [3, i32[]]",
        inputs={"x": None, "shape": m.expanded},
        numpy=expand,
        torch=torch.broadcast_to,
    )
api("expand_as", "f32[3,1], f32[2,3,4]", numpy=lambda x, y: np.broadcast_to(x, y.shape), torch=torch.Tensor.expand_as)
api(
    "broadcast_tensors",
    "[f32[3,1], f32[1,4]]",
    ranks="[f32[2], f32[3,1], f32[2,1,1]]",
    numpy=lambda inputs: np.broadcast_arrays(*inputs),
    torch=lambda inputs: torch.broadcast_tensors(*inputs),
)
api(
    "tile",
    "f32[2,3], [2,1,2]",
    tensor_repeats="f32[2,3], i32[2]",
    fewer_repeats="f32[2,3], [2]",
    tensor_count="f32[2,3], [1, i32[]]",
    inputs={"x": None, "repeat_times": m.small, "repeats": m.small},
    numpy=lambda x, repeat_times: np.tile(x, repeat_times),
    torch=torch.tile,
)
api(
    "repeat_interleave",
    "f32[2,3], 2",
    tensor_repeats="f32[2,3], i32[3], axis=1",
    axis="f32[2,3], 2, axis=1",
    last_axis="f32[2,3], 2, axis=-1",
    no_repeat="f32[3,2], i64[3]{2,0,1}, 0",
    output_size="f32[3], i64[3]{2,1,3}, output_size=6",
    inputs={"x": None, "repeats": m.small, "axis": m.axes},
    inert={"output_size": "It can only repeat the size of the result"},
    numpy=lambda x, repeats, axis=None, output_size=None: np.repeat(x, repeats, axis),
    torch=lambda x, repeats, axis: x.repeat_interleave(repeats, axis),
)
api(
    "flip",
    "f32[2,3,2], [0,-1]",
    one_axis="f32[2,3], 1",
    aliases="reverse",
    inputs={"x": None, "axis": m.axes},
    numpy=lambda x, axis: np.flip(x, tuple(listed(axis))),
    torch=lambda x, axis: x.flip(listed(axis)),
)
api(
    "roll",
    "f32[2,3], 2",
    axes="f32[2,3], [1,-1], [0,1]",
    past_the_end="f32[2,3], -7, axis=-1",
    tensor_shifts="f32[4,5], i64[2]{1,7}, [0,1]",
    one_shift="f32[5], i64[1], [0]",
    inputs={"x": None, "shifts": m.digits, "axis": m.axes},
    numpy=lambda x, shifts, axis=None: np.roll(x, shifts, None if axis == [] else axis),
    torch=lambda x, shifts, axis: x.roll(shifts, () if axis is None else axis),
)


def as_strided(x: Any, shape: Any, stride: Any, offset: int = 0, precision: str | None = None) -> Any:
    """The strides count elements, and the offset bytes."""
    start, rest = divmod(offset, as_stored(x, precision).itemsize)
    only_if(not rest, "an offset into the middle of an element")
    return x.ravel()[start + np.tensordot(stride, np.indices(shape), 1)]


api(
    "as_strided",
    "f32[12], [3,2], [4,1]",
    offset="f32[24], [3,2], [2,1], offset=16",
    overlapping="f32[6], [3,3], [1,1]",
    allows=[allow.SEES_LAYOUT, allow.because("Its strides must stay within the tensor", linked_sizes=True)],
    numpy=as_strided,
)


def unfold(x: Any, axis: int, size: int, step: int) -> Any:
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return windows.take(range(0, x.shape[axis] - size + 1, step), axis % x.ndim)


api("unfold", "f32[2,6], 1, 3, 2", first_axis="f32[5,2], -2, 2, 3", numpy=unfold, torch=torch.Tensor.unfold)
