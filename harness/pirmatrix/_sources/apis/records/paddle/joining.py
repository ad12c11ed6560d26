"""`paddle`: joining and splitting."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "concat",
    "[f32[2,3], f32[2,3]]",
    last_axis="[f32[2,3], f32[2,3]], axis=-1",
    tensor_axis="[f32[2,3], f32[1,3]], axis=i32[1]",
    aliases="cat concatenate",
    inputs={"x": None, "axis": m.axes},
    torch=torch.concat,
)
api("stack", "[f32[2,3], f32[2,3]]", last_axis="[f32[2,3], f32[2,3]], axis=-1", torch=torch.stack)
api("hstack", "[f32[2,3], f32[2,3]]", vectors="[f32[3], f32[3]]", torch=torch.hstack)
api("vstack", "[f32[2,3], f32[2,3]]", torch=torch.vstack)
api("dstack", "[f32[2,3], f32[2,3]]", torch=torch.dstack)
api("row_stack", "[f32[2,3], f32[2,3]]", torch=torch.row_stack)
api("column_stack", "[f32[2,3], f32[2,3]]", vectors="[f32[3], f32[3]]", torch=torch.column_stack)
api("block_diag", "[f32[2,3], f32[2,3]]")
api("cartesian_prod", vectors="[f32[3], f32[3]]", torch=lambda inputs: torch.cartesian_prod(*inputs))
api("meshgrid", vectors="[f32[3], f32[3]]", torch=lambda *inputs: torch.meshgrid(*inputs, indexing="ij"))
api(
    "split",
    "f32[2,2,4], 2",
    sections="f32[2,6], [1,-1,2], axis=1",
    inputs={"x": None, "sections": m.parts_of(m.ALONG_X), "axis": m.divisible_axis},
    torch=tensors.split,  # Paddle's number counts the parts, and PyTorch's is their size
)
api(
    "chunk",
    "f32[2,2,4], 2",
    inputs={"x": None, "sections": m.parts_of(m.ALONG_X), "axis": m.divisible_axis},
    torch=tensors.split,
)
api("tensor_split", "f32[2,2,4], 2", indices="f32[2,6], [1,4], axis=1", torch=torch.tensor_split)
api("hsplit", "f32[2,2,4], 2", torch=torch.hsplit)
api("vsplit", "f32[2,2,4], 2", torch=torch.vsplit)
api("dsplit", "f32[2,2,4], 2", torch=torch.dsplit)
api("combinations", "f32[4]", with_replacement="f32[3], with_replacement=True", torch=torch.combinations)
