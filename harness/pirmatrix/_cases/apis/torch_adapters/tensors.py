"""Adapters for functions of tensors: shapes, indexing, reductions and linear algebra. Options have Paddle's names."""

import math
from collections.abc import Sequence
from typing import Any

from ..counterparts import only_if
from ..formulas import Function, listed
from .deferred import torch


def cast(x: Any, dtype: Any) -> Any:
    return x.to(dtype, copy=True)


def like(value: Any, x: Any) -> Any:
    return value.to(x.dtype) if torch.is_tensor(value) else torch.tensor(value, dtype=x.dtype)


def number(value: Any) -> Any:
    return value.item() if torch.is_tensor(value) else value


def inexact(x: Any) -> Any:
    return x if x.is_floating_point() or x.is_complex() else x.to(torch.get_default_dtype())


def reduction(function: Function) -> Function:
    """From one that reduces the last axis. Paddle takes a list of axes, and an empty list or None for all."""

    def adapter(x: Any, axis: Any = None, keepdim: bool = False, dtype: Any = None) -> Any:
        return over(function, x if dtype is None else x.to(dtype), axis, keepdim, dtype)

    return adapter


def over(function: Function, x: Any, axis: Any, keepdim: bool, dtype: Any = None) -> Any:
    axes = listed(axis) if x.ndim and axis is not None and listed(axis) else list(range(x.ndim))
    axes = [range(x.ndim)[it] for it in axes]
    kept = [it for it in range(x.ndim) if it not in axes]
    rows = x.permute([*kept, *axes]).reshape([*(x.shape[it] for it in kept), math.prod(x.shape[it] for it in axes)])
    result = function(rows, dim=-1)
    ones = [1 if it in axes else size for it, size in enumerate(x.shape)]
    result = result.reshape([*result.shape[: result.ndim - len(kept)], *ones]) if keepdim else result
    return result if dtype is None else result.to(dtype)


def spread(function: Function) -> Function:
    def adapter(x: Any, axis: Any, keepdim: bool, unbiased: bool | None, correction: float = 1) -> Any:
        correction = correction if unbiased is None else int(unbiased)
        return over(lambda rows, dim: function(rows, dim, correction=correction), x, axis, keepdim)

    return adapter


def quantile(function: Function) -> Function:
    def adapter(x: Any, q: Any, axis: Any, keepdim: bool, interpolation: str = "linear") -> Any:
        shares = like(q, x := inexact(x)).detach()
        shares = shares.reshape(()) if shares.numel() == 1 else shares
        return over(lambda rows, dim: function(rows, shares, dim, interpolation=interpolation), x, axis, keepdim)

    return adapter


def median(lower: Function) -> Function:
    def adapter(x: Any, axis: Any, keepdim: bool, mode: str = "avg") -> Any:
        def mean_of_two(rows: Any, dim: int) -> Any:
            return (lower(rows, dim).values - lower(-rows, dim).values) / 2

        if mode == "avg":
            return over(mean_of_two, inexact(x), axis, keepdim)
        if isinstance(axis, int):
            return lower(x, axis, keepdim)
        return over(lambda rows, dim: lower(rows, dim).values, x, axis, keepdim)

    return adapter


def running(function: Function) -> Function:
    """With no axis, Paddle flattens."""

    def adapter(x: Any, axis: int | None = None, dtype: Any = None, dim: int | None = None) -> Any:
        axis = dim if axis is None else axis
        x = x if dtype is None or function in (torch.cummax, torch.cummin) else x.to(dtype)
        result = function(x.flatten(), 0) if axis is None else function(x, axis)
        return result.to(x.dtype) if torch.is_tensor(result) and dtype is not None else result

    return adapter


def norm(x: Any, p: Any, axis: Any, keepdim: bool) -> Any:
    if axis is not None and len(listed(axis)) == 2:
        return torch.linalg.matrix_norm(x, "fro" if p is None else p, axis, keepdim)
    return torch.linalg.vector_norm(x, 2 if p in (None, "fro") else p, axis, keepdim)


def renorm(x: Any, p: float, axis: int, max_norm: float) -> Any:
    others = [dim for dim in range(x.ndim) if dim != axis % x.ndim]
    norms = torch.linalg.vector_norm(x, p, others, keepdim=True) if others else x.abs()
    return x * (max_norm / norms.where(norms > max_norm, max_norm))


def sinh(x: Any) -> Any:
    return x.sinh() if x.is_complex() else 2 * (x / 2).sinh() * (x / 2).cosh()


def cosh(x: Any) -> Any:
    return x.cosh() if x.is_complex() else (x / 2).cosh() ** 2 + (x / 2).sinh() ** 2


def reshape(x: Any, shape: Sequence[int]) -> Any:
    return x.reshape([x.shape[axis] if size == 0 and x.numel() else size for axis, size in enumerate(shape)])


def squeeze(x: Any, axis: Any) -> Any:
    return x.squeeze() if axis is None or not listed(axis) else x.squeeze(listed(axis))


def unsqueeze(x: Any, axis: Any) -> Any:
    for it in listed(axis):
        x = x.unsqueeze(it)
    return x


def split(x: Any, sections: Any, axis: int) -> Any:
    if isinstance(sections, int):
        return x.tensor_split(sections, axis)
    return x.split([x.shape[axis] - sum(sections) - 1 if size == -1 else size for size in sections], axis)


def window(x: Any, axes: Any, starts: Any, ends: Any, strides: Any = None) -> tuple[slice, ...]:
    index = [slice(None)] * x.ndim
    for axis, *bounds in zip(axes, starts, ends, strides or [1] * len(axes), strict=True):
        index[axis] = slice(*bounds)
    return tuple(index)


def assigned(x: Any, index: Any, value: Any) -> Any:
    x = x.clone()
    x[index] = like(value, x)
    return x


def crop(x: Any, shape: Any, offsets: Any) -> Any:
    bounds = zip(offsets or [0] * x.ndim, shape or x.shape, strict=True)
    return x[tuple(slice(start, None if size == -1 else start + size) for start, size in bounds)]


def gather(x: Any, index: Any, axis: int | None) -> Any:
    only_if(index.shape[1:] in ((), (1,)), "an index of several dimensions")
    return x.index_select(axis or 0, index.flatten()) if index.ndim else x.select(axis or 0, index.item())


def scatter(x: Any, index: Any, updates: Any, overwrite: bool) -> Any:
    index = index.flatten().long()
    updates = updates.reshape(-1, *x.shape[1:])[: len(index)]
    only_if(not overwrite or len(index.unique()) == len(index), "writing twice to one place")
    return x.index_fill(0, index, 0).index_add(0, index, updates)


def scatter_nd_add(x: Any, index: Any, updates: Any) -> Any:
    return x.index_put(index.long().unbind(-1), updates, accumulate=True)


def index_put(x: Any, indices: Any, value: Any, accumulate: bool) -> Any:
    places = torch.arange(x.numel()).reshape(x.shape)[tuple(indices)]
    only_if(accumulate or len(places.unique()) == places.numel(), "writing twice to one place")
    return x.index_put(tuple(indices), value, accumulate)


def _along(x: Any, indices: Any, axis: int, broadcast: bool) -> Any:
    shape = list(x.shape)
    shape[axis] = indices.shape[axis]
    return indices.long().expand(shape) if broadcast else indices.long()


def take_along_axis(x: Any, indices: Any, axis: int, broadcast: bool = True) -> Any:
    return x.gather(axis, _along(x, indices, axis, broadcast))


def put_along_axis(
    x: Any, indices: Any, values: Any, axis: int, reduce: str, include_self: bool, broadcast: bool
) -> Any:
    indices, values = _along(x, indices, axis, broadcast), like(values, x)
    values = values.expand(indices.shape) if broadcast or values.numel() == 1 else values
    if reduce == "assign":
        only_if(indices.sort(axis).values.diff(dim=axis).all(), "writing twice to one place")
        return x.scatter(axis, indices, values)
    how = {"add": "sum", "mul": "prod", "multiply": "prod"}.get(reduce, reduce)
    return x.scatter_reduce(axis, indices, values, how, include_self=include_self)


def take(x: Any, index: Any, mode: str) -> Any:
    index = {"raise": index, "wrap": index % x.numel(), "clip": index.clamp(0, x.numel() - 1)}[mode]
    return x.take(index.long())


def diag(x: Any, offset: int, padding_value: float) -> Any:
    if x.ndim != 1:
        return x.diag(offset)
    return torch.where(torch.ones(len(x)).diag(offset).bool(), x.diag(offset), like(padding_value, x))


def fill_diagonal(x: Any, value: float, offset: int, wrap: bool) -> Any:
    only_if(offset == 0, "an offset")
    return x.masked_fill(torch.zeros(x.shape).fill_diagonal_(1, wrap).bool(), value)


def unique(x: Any, return_index: bool, return_inverse: bool, return_counts: bool, axis: Any, dtype: Any) -> Any:
    values, inverse, counts = torch.unique(x.detach(), True, True, True, axis)
    inverse = inverse.flatten()
    first = torch.zeros_like(counts).scatter_reduce(0, inverse, torch.arange(len(inverse)), "amin", include_self=False)
    return _wanted(values, (first, return_index), (inverse, return_inverse), (counts, return_counts))


def unique_consecutive(x: Any, return_inverse: bool, return_counts: bool, axis: Any, dtype: Any) -> Any:
    values, inverse, counts = torch.unique_consecutive(x.detach(), True, True, axis)
    return _wanted(values, (inverse.flatten(), return_inverse), (counts, return_counts))


def _wanted(values: Any, *others: tuple[Any, bool]) -> Any:
    more = [value for value, is_wanted in others if is_wanted]
    return (values, *more) if more else values


def matmul(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    return (x.mT if transpose_x and x.ndim > 1 else x) @ (y.mT if transpose_y and y.ndim > 1 else y)


def tensordot(x: Any, y: Any, axes: Any) -> Any:
    """A flat list is for both operands, and the shorter of two lists is completed from the longer."""
    if isinstance(axes, int):
        return torch.tensordot(x, y, axes)
    first, second = (axes, axes) if all(isinstance(it, int) for it in axes) else (axes[0], axes[:2][-1])
    return torch.tensordot(x, y, ([*first, *second[len(first) :]], [*second, *first[len(second) :]]))


def cross(x: Any, y: Any, axis: int | None) -> Any:
    return torch.linalg.cross(x, y, dim=list(x.shape).index(3) if axis in (None, 9) else axis)


def triangular_solve(x: Any, y: Any, upper: bool, transpose: bool, unitriangular: bool) -> Any:
    return torch.linalg.solve_triangular(
        x.mT if transpose else x, y, upper=upper != transpose, unitriangular=unitriangular
    )


def svd(x: Any, full_matrices: bool) -> Any:
    only_if(not full_matrices or x.shape[-1] == x.shape[-2], "the vectors that complete a basis")
    return torch.linalg.svd(x, full_matrices=False)


def scale(x: Any, scale: Any, bias: float, bias_after_scale: bool) -> Any:
    return (x * number(scale) + bias if bias_after_scale else (x + bias) * number(scale)).to(x.dtype)


def arange(start: Any, end: Any, step: Any, dtype: Any) -> Any:
    start, end = (0, start) if end is None else (start, end)
    found = torch.arange(number(start), number(end), number(step))
    return found if dtype is None else found.to(dtype)


def full(shape: Any, value: Any, dtype: Any) -> Any:
    only_if(dtype or isinstance(number(value), float), "a dtype that each release infers in its own way")
    return torch.full(listed(shape), number(value), dtype=dtype)


def nan_to_num(x: Any, nan: float, posinf: float | None, neginf: float | None) -> Any:
    is_left_open = (posinf is None and x.isposinf().any()) or (neginf is None and x.isneginf().any())
    only_if(not is_left_open, "the largest number of the input's own dtype")
    return x.nan_to_num(nan, posinf, neginf)


def rounded(x: Any, decimals: int = 0) -> Any:
    only_if(not (x * 10.0**decimals % 1 == 0.5).any(), "a half, which may round either way")
    return x.round(decimals=decimals) if decimals else x.round()


def search(edges: Any, values: Any, out_int32: bool, right: bool) -> Any:
    only_if((edges[..., 1:] >= edges[..., :-1]).all(), "a sequence that is not sorted")
    return torch.searchsorted(edges, values, right=right)


def incomplete_gamma(function: Function, x: Any, y: Any) -> Any:
    only_if(not (x <= 0).any(), "a shape parameter that is not positive")
    return function(x, y)


def segment(how: str, rows: Any, ids: Any, count: Any = None) -> Any:
    """A segment with no rows is zero."""
    count = int(ids.max()) + 1 if count is None else count
    index = ids.long().reshape(-1, *[1] * (rows.ndim - 1)).expand(rows.shape)
    how = {"max": "amax", "min": "amin"}.get(how, how)
    return rows.new_zeros(count, *rows.shape[1:]).scatter_reduce(0, index, rows, how, include_self=False)


def send(how: str, rows: Any, to: Any, out_size: Any, nodes: int) -> Any:
    return segment(how, rows, to, max(listed(out_size or 0)[0], 0) or nodes)


def message(how: str, x: Any, y: Any) -> Any:
    """The first axis counts edges, and the others broadcast."""
    x, y = (it.reshape(len(it), *[1] * (max(x.ndim, y.ndim) - it.ndim), *it.shape[1:]) for it in (x, y))
    return {"add": torch.add, "sub": torch.sub, "mul": torch.mul, "div": torch.div}[how](x, y)
