"""`paddle`: products."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "matmul",
    "f32[2,3], f32[3,4]",
    transposed="f32[3,2], f32[4,3], transpose_x=True, transpose_y=True",
    broadcast="f32[2,1,2,3], f32[2,3,2]",
    vectors="f32[3], f32[3]",
    matrix_vector="f32[2,2,3], f32[3]",
    complex="c64[2,3], c64[3,2]",
    aliases="paddle.linalg.matmul",
    torch=tensors.matmul,
)
api("mm", "f32[2,3], f32[3,4]", torch=torch.matmul)
api("bmm", "f32[2,2,3], f32[2,3,4]", torch=torch.bmm)
api("mv", "f32[2,3], f32[3]", torch=torch.mv)
api(
    "addmm",
    "f32[2,4], f32[2,3], f32[3,4], beta=0.5, alpha=2.0",
    broadcast="f32[1,4], f32[2,3], f32[3,4]",
    torch=torch.addmm,
)
api("baddbmm", "f32[2,2,4], f32[2,2,3], f32[2,3,4], beta=0.5, alpha=2.0")
api(
    "dot",
    "f32[3], f32[3]",
    matrices="f32[2,3], f32[2,3]",
    torch=lambda x, y: (x * y).sum(-1),  # Paddle takes a batch of vectors
)
api("inner", "f32[3], f32[3]", matrices="f32[2,3], f32[2,3]", torch=torch.inner)
api("outer", "f32[3], f32[3]", aliases="ger", torch=lambda x, y: torch.outer(x.flatten(), y.flatten()))
api("kron", matrices="f32[2,3], f32[2,3]", torch=torch.kron)
api(
    "vecdot",
    matrices="f32[2,3], f32[2,3]",
    aliases="paddle.linalg.vecdot",
    torch=lambda x, y, axis: torch.linalg.vecdot(x, y, dim=axis),
)
api("cross", matrices="f32[2,3], f32[2,3]", aliases="paddle.linalg.cross", torch=tensors.cross)
api("tensordot", "f32[2,3,4], f32[3,4,2]", axes="f32[2,3,4], f32[4,2], axes=[[0,2],[1,0]]", torch=tensors.tensordot)
api(
    "einsum",
    product='"bij,bjk->bik", f32[2,2,3], f32[2,3,4]',
    diagonal='"ii->i", f32[3,3]',
    ellipsis='"...i,...i->...", f32[2,3], f32[3]',
    three_operands='"ij,jk,kl", f32[2,3], f32[3,2], f32[2,4]',
    torch=torch.einsum,
)
api("norm", torch=tensors.norm)
api("inverse", inputs={"x": m.well_conditioned}, torch=torch.inverse)
