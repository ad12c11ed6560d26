"""`paddle`: histograms."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...record import Namespace
from ...torch_adapters import torch

api = Namespace("paddle")

COUNTS_DATA = allow.because("As in PyTorch, counts have no gradient", constant=("x", "bins", "weight", "weights"))

api(
    "bincount",
    "i64[8]",
    weights="i64[8], weights=f32[8], minlength=12",
    narrow="i32[4]",
    tensor_minlength="i64[2], minlength=i64[1]{11}",
    inputs={"x": m.digits, "weights": None, "minlength": m.digits},
    allows=[COUNTS_DATA],
    numpy=lambda x, weights=None, minlength=0: np.bincount(x, weights, minlength),
    torch=torch.bincount,
)


def even_edges(x: Any, bins: int, low: float = 0, high: float = 0) -> Any:
    low, high = (x.min(), x.max()) if low == high == 0 else (low, high)
    only_if(0 < high - low < np.inf and not np.isnan(x).any(), "NaN, or a range that has no width or no end")
    return np.linspace(low, high, bins + 1)


def clear_of(edges: Any, x: Any) -> Any:
    """The edges, if no rounding of them can move a value to another bin."""
    places = np.interp(x, edges, range(len(edges)))
    is_close = np.isclose(places, np.round(places), atol=1e-5) & (places > 0.5) & (places < len(edges) - 1.5)
    only_if(not is_close.any() or np.all(np.r_[edges, x.ravel()] % 1 == 0), "a value on the edge of a bin")
    return edges


def histogram(
    x: Any, bins: int = 100, min: float = 0, max: float = 0, weight: Any = None, density: bool = False
) -> Any:
    counts, _ = np.histogram(x, clear_of(even_edges(x, bins, min, max), x), weights=weight, density=density)
    return counts if weight is None and not density else Typed(counts, None)


api(
    "histogram",
    "f32[12], bins=4",
    range="f32[12], bins=4, min=-1, max=1",
    density="f32[12], bins=4, weight=f32[12], density=True",
    narrow="f32[12], bins=3, min=-0.5, max=0.75",
    weights="f32[12], bins=4, weight=f32[12]",
    inputs={"x": None, "bins": None, "min": None, "max": None, "weight": m.POSITIVE},
    allows=[COUNTS_DATA],
    numpy=histogram,
    torch=lambda x, bins, min, max: torch.histc(x.detach().double(), bins, min, max).long(),
)
api(
    "histogram_bin_edges",
    "f32[12], bins=4",
    range="f32[12], bins=4, min=-1, max=1",
    allows=[allow.because("Its edges are made by linspace, which has no backward", constant=("input",))],
    numpy=lambda x, bins=100, min=0, max=0: Typed(even_edges(x, bins, min, max), "float32"),
)


def histogramdd(x: Any, bins: Any = 10, ranges: Any = None, density: bool = False, weights: Any = None) -> Any:
    columns = x.reshape(-1, x.shape[-1]).T
    bins = [bins] * len(columns) if isinstance(bins, int) else bins
    ranges = np.zeros((len(columns), 2)) if ranges is None else np.reshape(ranges, (-1, 2))
    edges = [
        clear_of(even_edges(column, it, *ends), column) if isinstance(it, int) else it
        for column, it, ends in zip(columns, bins, ranges, strict=True)
    ]
    counts, _ = np.histogramdd(columns.T, edges, density=density, weights=None if weights is None else weights.ravel())
    return Typed(counts, None), [Typed(it, None) for it in edges]


api(
    "histogramdd",
    "f32[8,2], bins=2",
    density="f32[2,4,2], bins=[2,3], ranges=[0.0,1.0,0.25,0.75], density=True, weights=f32[2,4]",
    edges="f32[8,2], bins=tuple(f32[3], f32[2])",
    inputs={"x": m.PROBABILITY, "bins": m.ascending, "ranges": None, "density": None, "weights": m.POSITIVE},
    allows=[COUNTS_DATA],
    numpy=histogramdd,
)
