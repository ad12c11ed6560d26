"""`paddle.sparse`. A counterpart gets each sparse operand as a dense array, and a sparse result is made dense."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import axes_of, converted, of_floats
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle.sparse")

X, PAIR = "f32[3,4]", "f32[3,4], f32[3,4]"

api("abs", X, inputs={"x": m.WIDE}, numpy=lambda x: np.abs(x), torch=torch.abs)
api("asin", X, numpy=of_floats(np.arcsin), torch=torch.asin)
api("asinh", X, numpy=of_floats(np.arcsinh), torch=torch.asinh)
api("atan", X, numpy=of_floats(np.arctan), torch=torch.atan)
api("atanh", X, numpy=of_floats(np.arctanh), torch=torch.atanh)
api("coalesce", X, numpy=lambda x: x)
api("deg2rad", X, numpy=of_floats(np.deg2rad), torch=torch.deg2rad)
api("expm1", X, numpy=of_floats(np.expm1), torch=torch.expm1)
api("isnan", X, inputs={"x": m.special}, numpy=lambda x: np.isnan(x), torch=torch.isnan)
api("log1p", X, inputs={"x": m.POSITIVE}, numpy=of_floats(np.log1p), torch=torch.log1p)
api("neg", X, numpy=lambda x: -x, torch=torch.neg)
api("rad2deg", X, numpy=of_floats(np.rad2deg), torch=torch.rad2deg)
api("sin", X, numpy=of_floats(np.sin), torch=torch.sin)
api("sinh", X, numpy=of_floats(np.sinh), torch=tensors.sinh)
api("sqrt", X, inputs={"x": m.POSITIVE}, numpy=of_floats(np.sqrt), torch=torch.sqrt)
api("square", X, numpy=lambda x: x * x, torch=torch.square)
api("tan", X, numpy=of_floats(np.tan), torch=torch.tan)
api("tanh", X, numpy=of_floats(np.tanh), torch=torch.tanh)
api(
    "pow",
    "f32[3,4], 2.0",
    inputs={"x": m.POSITIVE, "y": m.between(1, 3)},
    numpy=lambda x, factor: np.where(x.stored, x**factor, 0).astype(x.dtype),
)


def cast(x: Any, index_dtype: Any = None, value_dtype: str | None = None) -> Any:
    return x if value_dtype is None else Typed(converted(x, value_dtype), value_dtype)


api("cast", 'f32[3,4], index_dtype="int32", value_dtype="float64"', inputs={"x": m.between(0, 4)}, numpy=cast)


def total(x: Any, axis: Any = None, dtype: str | None = None, keepdim: bool = False) -> Any:
    """No sparse tensor is 0-d."""
    return np.atleast_1d(np.sum(converted(x, dtype), axes_of(x, axis), keepdims=keepdim))


api(
    "sum",
    X,
    axis="f32[3,4], axis=1, keepdim=True",
    wider='f32[3,4], axis=0, dtype="float64"',
    inputs={"x": None, "axis": m.axes},
    numpy=total,
)


def quotient(x: Any, y: Any) -> Any:
    """Where neither has an element, the documentation has NaN."""
    only_if(x.dtype.kind in "fc", "a quotient of integers")
    return x / y


api("add", PAIR, numpy=lambda x, y: x + y, torch=torch.add)
api("subtract", PAIR, numpy=lambda x, y: x - y, torch=torch.subtract)
api("multiply", PAIR, number="f32[3,4], 2.5", numpy=lambda x, y: x * y, torch=torch.multiply)
api(
    "divide",
    PAIR,
    number="f32[3,4], 2.5",
    integer="i64[3,4], i64[3,4]",
    inputs={"x": None, "y": m.nonzero},
    numpy=quotient,
)
api("is_same_shape", PAIR, numpy=lambda x, y: x.shape == y.shape)
api("mask_as", PAIR, numpy=lambda x, mask: np.where(mask.stored, x, np.zeros_like(x)))


def reshape(x: Any, shape: list[int]) -> Any:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)])


def window(x: Any, axes: Any, starts: Any, ends: Any) -> Any:
    cuts = {axis % x.ndim: slice(start, end) for axis, start, end in zip(axes, starts, ends, strict=True)}
    return x[tuple(cuts.get(axis, slice(None)) for axis in range(x.ndim))]


api(
    "reshape",
    "f32[3,4], [2,6]",
    inferred="f32[3,4], [0,-1,2]",
    inputs={"x": None, "shape": m.factors_of(m.size("x"))},
    numpy=reshape,
    torch=tensors.reshape,
)
api(
    "transpose",
    "f32[3,4], [1,0]",
    cycle="f32[2,3,4], [1,2,0]",
    numpy=lambda x, perm: x.transpose(perm),
    torch=torch.permute,
)
api(
    "slice",
    "f32[3,4], [1], [1], [3]",
    negative="f32[3,4], [0,-1], [-2,0], [9,-1]",
    inputs={"x": None, "axes": m.axes, "starts": m.zeros, "ends": m.between(2, 4), "strides": m.between(1, 2)},
    numpy=window,
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)

api("matmul", "f32[3,4], f32[4,2]", allows=[allow.NEEDS_FINITE], numpy=lambda x, y: x @ y, torch=tensors.matmul)
api("mv", "f32[3,4], f32[4]", allows=[allow.NEEDS_FINITE], numpy=lambda x, vec: x @ vec, torch=torch.mv)
api(
    "addmm",
    "f32[3,2], f32[3,4], f32[4,2]",
    scaled="f32[3,2], f32[3,4], f32[4,2], beta=0.5, alpha=2.0",
    allows=[allow.NEEDS_FINITE],
    numpy=lambda input, x, y, beta=1.0, alpha=1.0: beta * input + alpha * (x @ y),
    torch=torch.addmm,
)
api("masked_matmul", "f32[3,2], f32[2,4], f32[3,4]", numpy=lambda x, y, mask: np.where(mask.stored, x @ y, 0))
api(
    "pca_lowrank",
    "f64[4,3], q=3",
    uncentred="f64[4,3], q=3, center=False, niter=3",
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})],
)


def from_coordinates(
    indices: Any, values: Any, shape: Any = None, dtype: Any = None, stop_gradient: bool = True
) -> Any:
    values = converted(values, dtype)
    dense = np.zeros(shape or (*indices.max(1) + 1, *values.shape[1:]), values.dtype)
    np.add.at(dense, tuple(indices), values)
    return dense


def from_rows(
    crows: Any, cols: Any, values: Any, shape: Any = None, dtype: Any = None, stop_gradient: bool = True
) -> Any:
    only_if(crows[-1] == len(cols), "a batch of matrices")
    rows = np.repeat(np.arange(len(crows) - 1), np.diff(crows))
    return from_coordinates(np.array([rows, cols]), values, shape or (len(crows) - 1, cols.max() + 1), dtype)


FREEZES = allow.because("Unless `stop_gradient` is false, it freezes the values", constant=("values",))

api(
    "sparse_coo_tensor",
    "i64[2,3]{0,1,2,1,0,3}, f32[3], [3,4]",
    trainable="i64[2,3]{0,1,2,1,0,3}, f32[3,2], [4,5,2], stop_gradient=False",
    wider='i64[2,3]{0,1,2,1,0,3}, f32[3], [3,4], dtype="float64"',
    allows=[FREEZES],
    numpy=from_coordinates,
    torch=lambda indices, values, shape, stop_gradient: torch.sparse_coo_tensor(
        indices, values.detach() if stop_gradient else values, shape, check_invariants=True
    ).to_dense(),
)
api(
    "sparse_csr_tensor",
    "i64[4]{0,1,1,3}, i64[3]{1,0,3}, f32[3], [3,4]",
    wider='i64[4]{0,1,1,3}, i64[3]{1,0,3}, f32[3], [3,5], dtype="float64"',
    allows=[FREEZES],
    numpy=from_rows,
)
