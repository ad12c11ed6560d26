"""`paddle`: joining and splitting."""

import itertools
from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "concat",
    "[f32[2,3], f32[2,3]]",
    last_axis="[f32[2,3], f32[2,3]], axis=-1",
    tensor_axis="[f32[2,3], f32[1,3]], axis=i32[1]",
    empty_part="[f32[2,1], f32[2,0], f32[2,2]], 1",
    aliases="cat concatenate",
    inputs={"x": None, "axis": m.axes},
    numpy=lambda xs, axis=0: np.concatenate(xs, axis),
    torch=torch.concat,
)
api(
    "stack",
    "[f32[2,3], f32[2,3]]",
    last_axis="[f32[2,3], f32[2,3]], axis=-1",
    numpy=lambda xs, axis=0: np.stack(xs, axis),
    torch=torch.stack,
)
for name in ("hstack", "vstack", "dstack", "row_stack", "column_stack"):
    api(
        name,
        "[f32[2,3], f32[2,3]]",
        vectors="[f32[3], f32[3]]",
        numpy=np.vstack if name == "row_stack" else getattr(np, name),
        torch=getattr(torch, name),
    )


def block_diag(inputs: Any) -> Any:
    blocks = [np.atleast_2d(it) for it in inputs]
    widths = [it.shape[1] for it in blocks]
    return np.vstack([np.pad(it, [(0, 0), (sum(widths[:i]), sum(widths[i + 1 :]))]) for i, it in enumerate(blocks)])


api("block_diag", "[f32[2,3], f32[2,3]]", ranks="[f32[], f32[2], f32[2,1]]", numpy=block_diag)


def meshgrid(*inputs: Any, indexing: str | None = None) -> Any:
    vectors = inputs[0] if isinstance(inputs[0], list | tuple) else inputs
    return np.meshgrid(*vectors, indexing="xy" if indexing == "xy" else "ij")


api(
    "cartesian_prod",
    vectors="[f32[3], f32[3]]",
    alone="[f32[3]]",
    numpy=lambda xs: np.stack([it.ravel() for it in meshgrid(xs)], 1) if len(xs) > 1 else xs[0].ravel(),
    torch=lambda inputs: torch.cartesian_prod(*inputs),
)
api(
    "meshgrid",
    vectors="[f32[3], f32[3]]",
    xy='f32[2], f32[3], f32[1], indexing="xy"',
    numpy=meshgrid,
    torch=lambda *inputs: torch.meshgrid(*inputs, indexing="ij"),
)


def split(x: Any, sections: Any, axis: int = 0) -> Any:
    """Into so many equal parts, or into parts of these sizes, where -1 is for the rest."""
    if isinstance(sections, int):
        return np.split(x, sections, axis)
    sizes = [x.shape[axis] - sum(sections) - 1 if size == -1 else size for size in sections]
    only_if(sum(sizes) == x.shape[axis] and min(sizes) >= 0, "sizes that do not add up")
    return np.split(x, np.cumsum(sizes)[:-1], axis)


SECTIONS = {"x": None, "sections": m.parts_of(m.ALONG_X), "axis": m.divisible_axis}

api(
    "split",
    "f32[2,2,4], 2",
    sections="f32[2,6], [1,-1,2], axis=1",
    tensor_section="f32[2,6], [2, i32[1]], -1",
    tensor_axis="f32[3,4], 2, i32[1]",
    inputs=SECTIONS,
    numpy=split,
    torch=tensors.split,  # Paddle's number counts the parts, and PyTorch's is their size
)
api("chunk", "f32[2,2,4], 2", last_axis="f32[2,6], 3, axis=-1", inputs=SECTIONS, numpy=split, torch=tensors.split)
api(
    "tensor_split",
    "f32[2,2,4], 2",
    indices="f32[2,6], [1,4], axis=1",
    uneven="f32[2,5], 3, -1",
    outside="f32[5], [-3,7]",
    numpy=lambda x, parts, axis=0: np.array_split(x, parts, axis),
    torch=torch.tensor_split,
)
api(
    "hsplit",
    "f32[2,2,4], 2",
    vector="f32[5], [1,3]",
    numpy=lambda x, parts: np.array_split(x, parts, int(x.ndim > 1)),
    torch=torch.hsplit,
)
api(
    "vsplit",
    "f32[2,2,4], 2",
    indices="f32[4,2], [1,3]",
    numpy=lambda x, parts: np.array_split(x, parts, 0),
    torch=torch.vsplit,
)
api(
    "dsplit",
    "f32[2,2,4], 2",
    indices="f32[1,2,4], [1,3]",
    numpy=lambda x, parts: np.array_split(x, parts, 2),
    torch=torch.dsplit,
)


def combinations(x: Any, r: int = 2, with_replacement: bool = False) -> Any:
    only_if(r > 0, "choosing nothing")
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    return x[np.array(list(choose(range(len(x)), r)), np.int64).reshape(-1, r)]


api(
    "combinations",
    "f32[4]",
    with_replacement="f32[3], with_replacement=True",
    triples="f32[4], r=3",
    numpy=combinations,
    torch=torch.combinations,
)
