"""`paddle`: sorting, searching and counting."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "sort",
    "f32[3,4]",
    descending="f32[3,4], axis=0, descending=True",
    stable="f32[3,4], stable=True",
    inputs={"x": m.distinct, "axis": m.axes},
    torch=lambda x, axis, descending, stable=False: (
        x.sort(dim=axis, descending=descending, stable=True).values
    ),  # Paddle returns no indices
)
api(
    "argsort",
    "f32[3,4]",
    descending="f32[3,4], axis=0, descending=True",
    stable="f32[3,4], stable=True",
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=torch.argsort,
)
api("msort", "f32[3,4]")
api(
    "mode",
    "f32[3,4]",
    axis="i64[5,2], axis=0, keepdim=True",
    inputs={"x": m.few},
    allows=[allow.TIED_INDICES, allow.NEEDS_FINITE],
    torch=torch.mode,
)
api(
    "nonzero",
    "f32[3,4]",
    as_tuple="f32[3,4], as_tuple=True",
    inputs={"x": m.few},
    torch=lambda x, as_tuple: x.nonzero(as_tuple=as_tuple),
)
api("argwhere", "f32[3,4]", inputs={"x": m.few})
api(
    "unique",
    "f32[3,4]",
    all_outputs="i64[8], return_index=True, return_inverse=True, return_counts=True",
    axis="i64[6,2], axis=0",
    inputs={"x": m.few},
    torch=tensors.unique,
)
api(
    "topk",
    "f32[3,4], 2",
    smallest="f32[3,4], 2, axis=0, largest=False",
    tensor_k="f32[3,4], i32[1]",
    inputs={"x": m.distinct, "k": m.up_to(m.dim("x", "axis", -1)), "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=lambda x, k, axis, largest: x.topk(k, -1 if axis is None else axis, largest),
)
api(
    "kthvalue",
    "f32[3,4], 2",
    axis="f32[3,4], 2, axis=0, keepdim=True",
    inputs={"x": m.distinct, "k": m.up_to(m.dim("x", "axis", -1)), "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=lambda x, k, axis, keepdim: x.kthvalue(k, -1 if axis is None else axis, keepdim),
)
api(
    "unique_consecutive",
    "i64[8]",
    all_outputs="i64[8], return_inverse=True, return_counts=True",
    axis="i64[6,2], axis=0",
    inputs={"x": m.few},
    torch=tensors.unique_consecutive,
)
api(
    "searchsorted",
    "f32[5], f32[2,3]",
    right="f32[2,5], f32[2,3], out_int32=True, right=True",
    inputs={"sorted_sequence": m.ascending, "values": None, "sorter": m.in_order},
    torch=tensors.search,
)
api(
    "bucketize",
    "f32[2,3], f32[5]",
    inputs={"x": None, "sorted_sequence": m.ascending},
    torch=lambda x, edges, out_int32, right: tensors.search(edges, x, out_int32, right),
)
api(
    "bincount",
    "i64[8]",
    weights="i64[8], weights=f32[8], minlength=12",
    inputs={"x": m.digits, "weights": None, "minlength": m.digits},
    torch=torch.bincount,
)
api(
    "histogram",
    "f32[12], bins=4",
    range="f32[12], bins=4, min=-1, max=1",
    density="f32[12], bins=4, weight=f32[12], density=True",
    torch=lambda x, bins, min, max: torch.histc(x.detach().double(), bins, min, max).long(),
)
api("histogram_bin_edges", "f32[12], bins=4", range="f32[12], bins=4, min=-1, max=1")
api(
    "histogramdd",
    "f32[8,2], bins=2",
    inputs={"x": m.PROBABILITY, "bins": m.ascending, "ranges": None, "density": None, "weights": m.POSITIVE},
)
