"""`paddle`: sorting and searching."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


def order(x: Any, axis: int = -1, descending: bool = False, stable: bool = False) -> Any:
    """Equal elements keep their order, in either direction."""
    if x.ndim == 0:
        return np.array(0)
    if descending:
        return x.shape[axis] - 1 - np.flip(order(np.flip(x, axis), axis), axis)
    return np.argsort(x, axis, kind="stable")


def at(x: Any, indices: Any, axis: int) -> Any:
    return np.take_along_axis(x, indices, axis) if x.ndim else x


api(
    "sort",
    "f32[3,4]",
    descending="f32[3,4], axis=0, descending=True",
    stable="f32[3,4], stable=True",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    inert={"stable": "Equal values look the same in any order"},
    numpy=lambda x, axis=-1, descending=False, stable=False: at(x, order(x, axis, descending), axis),
    torch=lambda x, axis, descending, stable=False: (
        x.sort(dim=axis, descending=descending, stable=True).values
    ),  # Paddle returns no indices
)
# Up to 16 elements, the usual algorithms are stable anyway.
TIED = "i64[20]{1,0,2,1,0,0,2,1,1,2,0,1,2,2,0,1,0,2,1,0}"
api(
    "argsort",
    "f32[3,4]",
    descending="f32[3,4], axis=0, descending=True",
    stable="f32[3,4], stable=True",
    stable_ties=f"{TIED}, stable=True",
    stable_descending=f"{TIED}, -1, True, stable=True",
    inputs={"x": m.distinct_signed, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=order,
    torch=torch.argsort,
)
api("msort", "f32[3,4]", inputs={"x": m.distinct_signed}, numpy=lambda x: at(x, order(x, 0), 0))


def ranked(x: Any, ranks: Any, axis: int | None, descending: bool = False) -> tuple[Any, Any]:
    """The values that have these ranks, and their indices."""
    axis = -1 if axis is None else axis
    indices = np.take(order(x, axis, descending), ranks, axis) if x.ndim else np.array(0)
    return at(x, indices, axis), indices


api(
    "topk",
    "f32[3,4], 2",
    smallest="f32[3,4], 2, axis=0, largest=False",
    tensor_k="f32[3,4], i32[1]",
    unsorted="f32[2,6], 4, sorted=False",
    inputs={"x": m.distinct_signed, "k": m.up_to(m.dim("x", "axis", -1)), "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=lambda x, k, axis=None, largest=True: ranked(x, np.arange(k), axis, largest),
    torch=lambda x, k, axis, largest: x.topk(k, -1 if axis is None else axis, largest),
)


def kthvalue(x: Any, k: int, axis: int | None = None, keepdim: bool = False) -> Any:
    found = ranked(x, [k - 1], axis)
    return found if keepdim or not x.ndim else tuple(it.squeeze(-1 if axis is None else axis) for it in found)


api(
    "kthvalue",
    "f32[3,4], 2",
    axis="f32[3,4], 2, axis=0, keepdim=True",
    no_dimensions="f32[], 1",
    inputs={"x": m.distinct_signed, "k": m.up_to(m.dim("x", "axis", -1)), "axis": m.axes},
    allows=[allow.TIED_INDICES],
    numpy=kthvalue,
    torch=lambda x, k, axis, keepdim: x.kthvalue(k, -1 if axis is None else axis, keepdim),
)


def one_pair(s: m.Slot) -> Any:
    """In each row, only the first and the last are equal."""
    values = m.distinct_signed(s).reshape(s.shape or 1)
    rows = np.moveaxis(values, s.number("axis", -1), 0)
    rows[-1] = rows[0]
    return values


def mode(x: Any, axis: int = -1, keepdim: bool = False) -> Any:
    def place(row: Any) -> Any:
        _, first, counts = np.unique(row, return_index=True, return_counts=True)
        only_if(np.sum(counts == counts.max()) == 1, "the choice among values that are as frequent")
        return first[[counts.argmax()]]

    indices = np.apply_along_axis(place, axis, x) if x.ndim else np.array(0)
    found = at(x, indices, axis), indices
    return found if keepdim or not x.ndim else tuple(it.squeeze(axis) for it in found)


api(
    "mode",
    "f32[3,4]",
    axis="i64[5,2], axis=0, keepdim=True",
    inputs={"x": one_pair, "axis": None},
    allows=[allow.TIED_INDICES, allow.NEEDS_FINITE],
    numpy=mode,
    torch=torch.mode,
)
api(
    "nonzero",
    "f32[3,4]",
    as_tuple="f32[3,4], as_tuple=True",
    inputs={"x": m.few},
    numpy=lambda x, as_tuple=False: np.nonzero(x) if as_tuple else np.argwhere(x),
    torch=lambda x, as_tuple: x.nonzero(as_tuple=as_tuple),
)
api("argwhere", "f32[3,4]", inputs={"x": m.few}, numpy=lambda x: np.argwhere(x))


PICKS_VALUES = allow.because("As in PyTorch, the values that it picks get no gradient", constant=("x",))


def in_own_dtype(values: Any) -> Any:
    """For the values beside indices, since the option `dtype` is only for those."""
    return Typed(values, values.dtype.name) if values.dtype.kind in "iu" else values


def wanted(values: Any, *others: tuple[Any, bool]) -> Any:
    more = [it for it, is_wanted in others if is_wanted]
    return (in_own_dtype(values), *more) if more else in_own_dtype(values)


def unique(
    x: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: str = "int64",
    sorted: bool = True,
) -> Any:
    only_if(not np.isnan(x).any(), "NaN, which may or may not count as one value")
    values, index, inverse, counts = np.unique(x, True, True, True, axis)
    return wanted(values, (index, return_index), (inverse.ravel(), return_inverse), (counts, return_counts))


api(
    "unique",
    "f32[3,4]",
    all_outputs="i64[8], return_index=True, return_inverse=True, return_counts=True",
    axis="i64[6,2], axis=0",
    dtype='f32[2,5], return_index=True, return_inverse=True, return_counts=True, axis=1, dtype="int32"',
    unsorted="f32[6], sorted=False",
    no_rows="i64[0,2], axis=0",
    inputs={"x": m.few},
    allows=[PICKS_VALUES],
    inert={"sorted": "The documentation says that the result is sorted either way"},
    numpy=unique,
    torch=tensors.unique,
)


def unique_consecutive(
    x: Any, return_inverse: bool = False, return_counts: bool = False, axis: int | None = None, dtype: str = "int64"
) -> Any:
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    parts = np.moveaxis(x, axis, 0)
    is_new = np.ones(len(parts), bool)
    is_new[1:] = np.any(parts[1:] != parts[:-1], tuple(range(1, x.ndim)))
    inverse = np.cumsum(is_new) - 1
    return wanted(np.compress(is_new, x, axis), (inverse, return_inverse), (np.bincount(inverse), return_counts))


api(
    "unique_consecutive",
    "i64[8]",
    all_outputs="i64[8], return_inverse=True, return_counts=True",
    axis="i64[6,2], axis=0",
    dtype='i64[2,4]{1,1,1,0,2,2,0,0}, return_inverse=True, return_counts=True, axis=1, dtype="int32"',
    inputs={"x": m.few},
    allows=[PICKS_VALUES],
    numpy=unique_consecutive,
    torch=tensors.unique_consecutive,
)


def sequence(s: m.Slot) -> Any:
    return m.distinct(s) if s.written.get("sorter") else m.ascending(s)


def sought(s: m.Slot) -> Any:
    """Half of them are in the sequence, where the side matters."""
    others = m.signed(s) if s.is_inexact else m.digits(s)
    return np.where(np.arange(s.size).reshape(s.shape) % 2, others, np.resize(s.value("sorted_sequence"), s.shape))


def search(
    edges: Any, values: Any, out_int32: bool = False, right: bool = False, side: str | None = None, sorter: Any = None
) -> Any:
    edges = edges if sorter is None else np.take_along_axis(edges, sorter, -1)
    only_if(np.all(edges[..., 1:] >= edges[..., :-1]), "a sequence that is not sorted")
    places = np.empty(np.shape(values), np.int32 if out_int32 else np.int64)
    for row in np.ndindex(edges.shape[:-1]):
        places[row] = np.searchsorted(edges[row], values[row], "right" if right or side == "right" else "left")
    return places


api(
    "searchsorted",
    "f32[5], f32[2,3]",
    right="f32[2,5], f32[2,3], out_int32=True, right=True",
    side='f32[5], f32[4], side="right"',
    sorter="f32[2,4], f32[2,3], sorter=i64[2,4]",
    inputs={
        "sorted_sequence": sequence,
        "values": sought,
        "out_int32": None,
        "right": None,
        "sorter": lambda s: np.argsort(s.value("sorted_sequence")),
    },
    numpy=search,
    torch=tensors.search,
)
api(
    "bucketize",
    "f32[2,3], f32[5]",
    right="f32[2,3], f32[5], out_int32=True, right=True",
    inputs={"x": sought, "sorted_sequence": m.ascending},
    numpy=lambda x, edges, out_int32=False, right=False: search(edges, x, out_int32, right),
    torch=lambda x, edges, out_int32, right: tensors.search(edges, x, out_int32, right),
)
