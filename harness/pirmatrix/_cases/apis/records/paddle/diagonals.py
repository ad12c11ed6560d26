"""`paddle`: diagonals and triangles."""

from typing import Any

import numpy as np

from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


def diag(x: Any, offset: int = 0, padding_value: float = 0) -> Any:
    if x.ndim == 2:
        return np.diag(x, offset)
    is_on_it = np.diag(np.ones(x.size, bool), offset)
    return np.where(is_on_it, np.diagflat(x, offset), np.array(padding_value).astype(x.dtype))


api(
    "diag",
    "f32[3,4]",
    offset="f32[3,4], 1",
    vector="f32[3], offset=-1, padding_value=2",
    numpy=diag,
    torch=tensors.diag,
)
api(
    "diagflat",
    "f32[3,4]",
    offset="f32[3], offset=-1",
    numpy=lambda x, offset=0: np.diagflat(x, offset),
    torch=torch.diagflat,
)


def diagonal_scatter(x: Any, y: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    result = x.flatten()
    result[np.arange(x.size).reshape(x.shape).diagonal(offset, axis1, axis2)] = y
    return result.reshape(x.shape)


def diag_embed(x: Any, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    side = x.shape[-1] + abs(offset)
    matrices = diagonal_scatter(np.zeros((*x.shape[:-1], side, side), x.dtype), x, offset, -2, -1)
    return np.moveaxis(matrices, (-2, -1), (dim1, dim2))


api(
    "diag_embed",
    "f32[3,4]",
    offset="f32[3,4], 1",
    axes="f32[2,2], offset=-1, dim1=2, dim2=0",
    numpy=diag_embed,
    torch=torch.diag_embed,
)
api(
    "diagonal",
    "f32[3,4]",
    offset="f32[3,4], 1",
    axes="f32[3,2,4], offset=-1, axis1=-1, axis2=0",
    outside="f32[2,3], 4",
    aliases="paddle.linalg.diagonal",
    numpy=lambda x, offset=0, axis1=0, axis2=1: x.diagonal(offset, axis1, axis2),
    torch=torch.diagonal,
)
api(
    "tril",
    "f32[3,4]",
    offset="f32[3,4], 1",
    batch="f32[2,3,2], diagonal=-1",
    numpy=lambda x, diagonal=0: np.tril(x, diagonal),
    torch=torch.tril,
)
api(
    "triu",
    "f32[3,4]",
    offset="f32[3,4], 1",
    batch="f32[2,3,2], diagonal=-1",
    numpy=lambda x, diagonal=0: np.triu(x, diagonal),
    torch=torch.triu,
)
api(
    "diagonal_scatter",
    "f32[3,4], f32[3], offset=1",
    axes="f32[3,2,4], f32[2,3], offset=-1, axis1=2, axis2=0",
    numpy=diagonal_scatter,
    torch=torch.diagonal_scatter,
)
api(
    "vander",
    "f32[3]",
    increasing="f32[3], 4, increasing=True",
    numpy=lambda x, n=None, increasing=False: np.vander(x, n, increasing).astype(x.dtype),
    torch=lambda x, n, increasing: torch.linalg.vander(x, N=n).flip([] if increasing else [-1]),
)
