"""`paddle`: distances."""

from typing import Any

import numpy as np

from ...record import Namespace
from ...torch_adapters import tensors, torch
from ..linalg.norms import vector_norm

api = Namespace("paddle")

api(
    "dist",
    same_shape="f32[2,3], f32[2,3]",
    default="f32[2,3], f32[3]",
    infinity="f32[2,3], f32[2,3], p=inf",
    p_1="f32[2,3], f32[2,3], p=1",
    p_0="f32[3]{1,2,3}, f32[3]{1,5,4}, p=0",
    p_3="f32[2,1], f32[3], p=3",
    least="f32[3], f32[3], p=-inf",
    numpy=lambda x, y, p=2: vector_norm(x - y, p),
    torch=torch.dist,
)


def distances(x: Any, y: Any, p: float = 2, compute_mode: str = "") -> Any:
    return vector_norm(x[..., :, None, :] - y[..., None, :, :], p, -1)


api(
    "cdist",
    "f32[3,4], f32[2,4]",
    by_matmul='f32[3,4], f32[2,4], compute_mode="use_mm_for_euclid_dist"',
    p_1="f32[3,4], f32[2,4], p=1.0",
    batch="f32[2,3,2], f32[1,2,2], p=3.0",
    infinity="f32[3,4], f32[2,4], p=inf",
    p_0="f32[2,2]{1,2,3,4}, f32[1,2]{1,5}, p=0.0",
    many_rows="f32[26,2], f32[2,2]",
    never_by_matmul='f32[26,2], f32[1,2], compute_mode="donot_use_mm_for_euclid_dist"',
    inert={"compute_mode": "It chooses how the same distances are computed"},
    numpy=distances,
)
api(
    "pdist",
    "f32[3,4]",
    p_3="f32[4,2], p=3.0",
    numpy=lambda x, p=2: distances(x, x, p)[np.triu_indices(len(x), 1)],
    torch=torch.pdist,
)


def renorm(x: Any, p: float, axis: int, max_norm: float) -> Any:
    parts = np.moveaxis(x, axis, 0)[..., None]
    norms = vector_norm(parts, p, list(range(1, parts.ndim)), keepdim=True)
    return np.moveaxis(np.where(norms > max_norm, parts * max_norm / norms, parts)[..., 0], 0, axis)


api(
    "renorm",
    "f32[3,4], 2.0, 0, 0.5",
    some_within="f32[2,6], 1.0, -1, 1.0",
    numpy=renorm,
    torch=tensors.renorm,  # PyTorch adds 1e-7 to each norm
)
