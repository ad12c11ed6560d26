"""`paddle.Tensor`: making and overwriting."""

import math
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import full_like, nearly
from ...record import Namespace
from ...torch_adapters import tensors
from ..paddle.creation import NARROW_RANGE, uniform

api = Namespace("paddle.Tensor")

_SIZED = {"x": None, "shape": m.small}

api("new_empty", "f32[2], [2,3]", dtype='f32[2], [3], dtype="int32"', inputs=_SIZED, allows=[allow.UNSET])
api(
    "new_zeros",
    "f32[2], [2,3]",
    dtype='f32[2], [3], dtype="int32"',
    inputs=_SIZED,
    numpy=lambda x, size, dtype=None: full_like(x, 0, dtype, size),
)
api(
    "new_ones",
    "f32[2], [2,3]",
    dtype='f32[2], [3], dtype="int32"',
    inputs=_SIZED,
    numpy=lambda x, size, dtype=None: full_like(x, 1, dtype, size),
)
api(
    "new_full",
    "f32[2], [2,3], 1.5",
    dtype='f32[2], [3], 2, dtype="int32"',
    inputs=_SIZED,
    numpy=lambda x, size, value, dtype=None: full_like(x, value, dtype, size),
)
api("fill_", "f32[2,3], 1.5", numpy=full_like, torch=lambda x, value: x.fill_(value))
api("zero_", "f32[2,3]", numpy=np.zeros_like, torch=lambda x: x.zero_())


def _fill_diagonal(x: Any, value: float, offset: int = 0, wrap: bool = False) -> Any:
    only_if(not offset or (x.ndim == 2 and len(x) <= x.shape[1]), "an offset in a tall matrix, or in more dimensions")
    chosen = np.eye(len(x), x.shape[1], offset, bool) if offset else np.zeros(x.shape, bool)
    if not offset:
        np.fill_diagonal(chosen, True, wrap)
    return np.where(chosen, full_like(x, value), x)


def _fill_diagonal_tensor(x: Any, y: Any, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    x, places = x.copy(), np.arange(x.size).reshape(x.shape).diagonal(offset, dim1, dim2)
    x.flat[places.ravel()] = np.broadcast_to(y, places.shape).ravel()
    return x


api(
    "fill_diagonal_",
    "f32[3,4], 2.0",
    above="f32[3,4], 2.0, offset=1",
    below="f32[3,3], 2.0, offset=-1",
    wrap="f32[5,2], 2.0, wrap=True",
    cube="f32[2,2,2], 2.0",
    numpy=_fill_diagonal,
    torch=tensors.fill_diagonal,
)
api(
    "fill_diagonal_tensor",
    "f32[3,4], f32[3]",
    options="f32[3,2,4], f32[2,2], offset=1, dim1=2, dim2=0",
    numpy=_fill_diagonal_tensor,
    torch=lambda x, y, offset, dim1, dim2: x.diagonal_scatter(y, offset, dim1, dim2),
)


def _copy(x: Any, source: Any, blocking: bool = True) -> Any:
    only_if(x.shape == source.shape and x.dtype == source.dtype, "a source of another shape or dtype")
    return source


def _resize(x: Any, shape: Any, fill_zero: bool = False) -> Any:
    size = math.prod(shape)
    only_if(fill_zero or size <= x.size, "new elements, which are left unset")
    return np.concatenate([x.ravel(), np.zeros(size, x.dtype)])[:size].reshape(shape)


def _set(x: Any, source: Any = None, shape: Any = None, stride: Any = None, offset: int = 0) -> Any:
    """`offset` counts bytes."""
    only_if(source is not None and not offset, "no source, or an offset")
    shape = source.shape if shape is None else shape
    stride = stride or [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return source.ravel()[np.tensordot(np.array(stride, int), np.indices(shape), 1)]


api("copy_", "f32[2,3], f32[2,3], True", allows=[allow.DYNAMIC_ONLY], numpy=_copy)
api("set_value", "f32[2,3], f32[2,3]", allows=[allow.DYNAMIC_ONLY], numpy=_copy)
api(
    "resize_",
    "f32[2,3], [2,2]",
    zeroed="f32[2,3], [2,4], fill_zero=True",
    allows=[allow.UNSET, allow.because("With `fill_zero` every element is set", "zeroed", unset=())],
    numpy=_resize,
)
api(
    "set_",
    "f32[2], f32[2,3]",
    window="f32[2], f32[12], [2,2], [4,2]",
    offset="f32[2], f32[12], [2,2], offset=8",
    allows=[
        allow.SEES_LAYOUT,
        allow.DYNAMIC_ONLY,
        allow.because("It shares storage, and not history", constant=("source",)),
    ],
    numpy=_set,
)

# Random numbers


def _random(x: Any, from_: int = 0, to: int | None = None) -> Any:
    only_if(to == from_ + 1, "a random result")
    return full_like(x, from_)


api(
    "uniform_",
    "f32[4,4]",
    options="f32[4,4], min=2.0, max=5.0, seed=7",
    no_spread="f32[3], min=2.0, max=2.000001",
    allows=[NARROW_RANGE],
    numpy=lambda x, min=-1.0, max=1.0: uniform(x.shape, min, max),
)
api(
    "exponential_",
    "f32[4,4]",
    lam="f32[4,4], lam=4.0",
    certain="f32[3], lam=1e30",
    numpy=lambda x, lam=1.0: nearly(np.zeros_like(x), lam >= 1e30),
)
api(
    "random_",
    "f32[4,4], 2, 9",
    certain="f32[2,3], 3, 4",
    no_bounds="f32[4,4]",
    inert={"generator": "It is a placeholder that Paddle does not read"},
    numpy=_random,
)
api(
    "top_p_sampling",
    "f32[2,5], f32[2]",
    options='f32[2,5], f32[2], f32[2]{0.1,0.1}, i64[2], seed=7, k=2, mode="non-truncated", return_top=True',
    inputs={"x": m.distribution(), "ps": m.PROBABILITY},
)
