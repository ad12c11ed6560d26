"""`paddle`: products."""

from typing import Any

import numpy as np

from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


def matmul(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    x = x.swapaxes(-1, -2) if transpose_x and x.ndim > 1 else x
    return x @ (y.swapaxes(-1, -2) if transpose_y and y.ndim > 1 else y)


def added_product(base: Any, x: Any, y: Any, beta: float = 1, alpha: float = 1) -> Any:
    return beta * base + alpha * (x @ y)


api(
    "matmul",
    "f32[2,3], f32[3,4]",
    transposed="f32[3,2], f32[4,3], transpose_x=True, transpose_y=True",
    broadcast="f32[2,1,2,3], f32[2,3,2]",
    vectors="f32[3], f32[3]",
    matrix_vector="f32[2,2,3], f32[3]",
    complex="c64[2,3], c64[3,2]",
    batch_of_one="f32[1,2,3], f32[3,2]",
    one_against_batch="f32[2,2,2,3], f32[1,3,2]",
    batch_transposed="f32[2,2,3], f32[4,3], transpose_y=True",
    vector_matrix="f32[3], f32[2,3,2]",
    aliases="paddle.linalg.matmul",
    numpy=matmul,
    torch=tensors.matmul,
)
api("mm", "f32[2,3], f32[3,4]", batch="f32[2,2,3], f32[3,2]", numpy=matmul, torch=torch.matmul)
api("bmm", "f32[2,2,3], f32[2,3,4]", numpy=matmul, torch=torch.bmm)
api("mv", "f32[2,3], f32[3]", numpy=matmul, torch=torch.mv)
api(
    "addmm",
    "f32[2,4], f32[2,3], f32[3,4], beta=0.5, alpha=2.0",
    broadcast="f32[1,4], f32[2,3], f32[3,4]",
    vector="f32[4], f32[2,3], f32[3,4]",
    numpy=added_product,
    torch=torch.addmm,
)
api(
    "baddbmm",
    "f32[2,2,4], f32[2,2,3], f32[2,3,4], beta=0.5, alpha=2.0",
    broadcast="f32[1,2,1], f32[2,2,3], f32[2,3,4]",
    numpy=added_product,
)
api(
    "dot",
    "f32[3], f32[3]",
    matrices="f32[2,3], f32[2,3]",
    numpy=lambda x, y: np.sum(x * y, -1 if x.ndim else None, np.result_type(x, y)),
    torch=lambda x, y: (x * y).sum(-1),  # Paddle takes a batch of vectors
)
api("inner", "f32[3], f32[3]", matrices="f32[2,3], f32[2,3]", numpy=lambda x, y: np.inner(x, y), torch=torch.inner)
api(
    "outer",
    "f32[3], f32[3]",
    flattened="f32[2,2], f32[3]",
    aliases="ger",
    numpy=lambda x, y: np.outer(x, y),
    torch=lambda x, y: torch.outer(x.flatten(), y.flatten()),
)
api(
    "kron",
    matrices="f32[2,3], f32[2,3]",
    ranks="f32[2], f32[2,1,3]",
    numpy=lambda x, y: np.kron(x, y),
    torch=torch.kron,
)
api(
    "vecdot",
    matrices="f32[2,3], f32[2,3]",
    axis="f32[3,2], f32[3,1], axis=0",
    aliases="paddle.linalg.vecdot",
    numpy=lambda x, y, axis=-1: np.sum(np.conj(x) * y, axis),
    torch=lambda x, y, axis: torch.linalg.vecdot(x, y, dim=axis),
)
api(
    "cross",
    matrices="f32[2,3], f32[2,3]",
    square="f32[3,3], f32[3,3]",
    axis="f32[3,3], f32[3,3], axis=-1",
    aliases="paddle.linalg.cross",
    numpy=lambda x, y, axis=9: np.cross(x, y, axis=x.shape.index(3) if axis in (None, 9) else axis),
    torch=tensors.cross,
)


def tensordot(x: Any, y: Any, axes: Any = 2) -> Any:
    """A flat list is for both operands, the shorter of two lists is completed from the longer, and sizes broadcast."""
    if isinstance(axes, int):
        axes = [range(x.ndim - axes, x.ndim), range(axes)]
    first, second = (axes, axes) if all(isinstance(it, int) for it in axes) else (axes[0], axes[:2][-1])
    first, second = [*first, *second[len(first) :]], [*second, *first[len(second) :]]
    for of_x, of_y in zip(first, second, strict=True):
        x = x.repeat(y.shape[of_y], of_x) if x.shape[of_x] == 1 else x
        y = y.repeat(x.shape[of_x], of_y) if y.shape[of_y] == 1 else y
    return np.tensordot(x, y, (first, second))


api(
    "tensordot",
    "f32[2,3,4], f32[3,4,2]",
    axes="f32[2,3,4], f32[4,2], axes=[[0,2],[1,0]]",
    count="f32[2,3], f32[3,2], axes=1",
    broadcast="f32[2,3,2], f32[1,3], axes=[0,1]",
    numpy=tensordot,
    torch=tensors.tensordot,
)
api(
    "einsum",
    product='"bij,bjk->bik", f32[2,2,3], f32[2,3,4]',
    diagonal='"ii->i", f32[3,3]',
    ellipsis='"...i,...i->...", f32[2,3], f32[3]',
    three_operands='"ij,jk,kl", f32[2,3], f32[3,2], f32[2,4]',
    trace='"ii", f32[3,3]',
    broadcast='"ij,ij->j", f32[2,3], f32[1,3]',
    numpy=lambda equation, *operands: np.einsum(equation, *operands),
    torch=torch.einsum,
)
