"""`paddle`: diagonals and triangles."""

from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api("diag", "f32[3,4]", offset="f32[3,4], 1", vector="f32[3], offset=-1, padding_value=2", torch=tensors.diag)
api("diagflat", "f32[3,4]", torch=torch.diagflat)
api("diag_embed", "f32[3,4]", offset="f32[3,4], 1", torch=torch.diag_embed)
api("diagonal", "f32[3,4]", offset="f32[3,4], 1", aliases="paddle.linalg.diagonal", torch=torch.diagonal)
api("tril", "f32[3,4]", offset="f32[3,4], 1", torch=torch.tril)
api("triu", "f32[3,4]", offset="f32[3,4], 1", torch=torch.triu)
api("diagonal_scatter", "f32[3,4], f32[3], offset=1", torch=torch.diagonal_scatter)
api(
    "vander",
    "f32[3]",
    increasing="f32[3], 4, increasing=True",
    torch=lambda x, n, increasing: torch.linalg.vander(x, N=n).flip([] if increasing else [-1]),
)
