"""`paddle`: shapes."""

from ... import allowances as allow
from ... import makers as m
from ...formulas import listed
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "flatten",
    "f32[2,3,4]",
    range="f32[2,3,2,2], 1, 2",
    torch=lambda x, start_axis, stop_axis: x.flatten(start_axis, stop_axis),
)
api("ravel", "f32[2,3,4]")
api("matrix_transpose", "f32[2,3,4]", aliases="paddle.linalg.matrix_transpose", torch=lambda x: x.mT)
api("numel", "f32[2,3,4]", torch=lambda x: torch.tensor(x.numel()))
api("rank", "f32[2,3,4]", torch=lambda x: torch.tensor(x.ndim))
api("shape", "f32[2,3,4]", torch=lambda x: torch.tensor(x.shape).long())
api("is_empty", "f32[2,3,4]", torch=lambda x: torch.tensor(x.numel() == 0))
api("tolist", "f32[2,3,4]", allows=[allow.DYNAMIC_ONLY], torch=torch.Tensor.tolist)
api("unbind", "f32[2,3,4]", torch=torch.unbind)
api("unstack", "f32[2,3,4]", torch=lambda x, axis, num: x.unbind(axis))
api("rot90", "f32[2,3,4]", three_turns="f32[2,3,4], 3, [1,2]", torch=lambda x, k, axes: x.rot90(k, axes))
api(
    "reshape",
    "f32[2,6], [3,-1]",
    copied_size="f32[2,6], [0,2,3]",
    tensor_shape="f32[2,6], i32[2]",
    inputs={"x": None, "shape": m.factors_of(m.size("x"))},
    torch=tensors.reshape,  # in Paddle a size of 0 copies the input's
)
api(
    "view",
    "f32[2,6], [3,-1]",
    dtype='i32[2,4], "int64"',
    inputs={"x": None, "shape": m.factors_of(m.size("x"))},
    allows=[allow.SEES_LAYOUT],
    torch=lambda x, shape: x.reshape(list(shape)),
)
api("view_as", "f32[2,3], f32[3,2]", allows=[allow.SEES_LAYOUT])
api(
    "unflatten",
    "f32[2,6], 1, [2,3]",
    inputs={"x": None, "axis": m.axes, "shape": m.factors_of(m.ALONG_X)},
    torch=torch.unflatten,
)
api("squeeze", "f32[1,3,1,2]", axis="f32[1,3,1,2], axis=[2]", inputs={"x": None, "axis": m.axes}, torch=tensors.squeeze)
api(
    "unsqueeze",
    "f32[2,3], [0,2]",
    tensor_axis="f32[2,3], i32[1]",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.unsqueeze,
)
api("atleast_1d", "f32[], f32[3]", torch=torch.atleast_1d)
api("atleast_2d", "f32[], f32[3]", torch=torch.atleast_2d)
api("atleast_3d", "f32[], f32[3]", torch=torch.atleast_3d)
api("transpose", "f32[2,3,4], [2,0,1]", two_axes="f32[2,3,4], 0, 2", aliases="swapaxes swapdims", torch=torch.permute)
api("permute", "f32[2,3,4], [2,0,1]")
api("moveaxis", "f32[2,3,4], 0, 2", torch=torch.moveaxis)
api("t", "f32[2,3]", torch=torch.t)
api(
    "expand",
    "f32[3,1], [2,3,4]",
    tensor_shape="f32[3,1], i32[3]",
    inputs={"x": None, "shape": m.expanded},
    torch=torch.broadcast_to,
)
api(
    "broadcast_to",
    "f32[3,1], [2,3,4]",
    tensor_shape="f32[3,1], i32[3]",
    inputs={"x": None, "shape": m.expanded},
    torch=torch.broadcast_to,
)
api("expand_as", "f32[3,1], f32[2,3,4]", torch=torch.Tensor.expand_as)
api("broadcast_tensors", "[f32[3,1], f32[1,4]]", torch=lambda inputs: torch.broadcast_tensors(*inputs))
api(
    "tile",
    "f32[2,3], [2,1,2]",
    tensor_repeats="f32[2,3], i32[2]",
    inputs={"x": None, "repeats": m.small, "axis": m.axes, "repeat_times": m.small},
    torch=torch.tile,
)
api(
    "repeat_interleave",
    "f32[2,3], 2",
    tensor_repeats="f32[2,3], i32[3], axis=1",
    inputs={"x": None, "repeats": m.small, "axis": m.axes, "repeat_times": m.small},
    torch=lambda x, repeats, axis: x.repeat_interleave(repeats, axis),
)
api(
    "flip",
    "f32[2,3,2], [0,-1]",
    aliases="reverse",
    inputs={"x": None, "axis": m.axes},
    torch=lambda x, axis: x.flip(listed(axis)),
)
api(
    "roll",
    "f32[2,3], 2",
    axes="f32[2,3], [1,-1], [0,1]",
    inputs={"x": None, "shifts": m.digits, "axis": m.axes},
    torch=lambda x, shifts, axis: x.roll(shifts, () if axis is None else axis),
)
api("as_strided", "f32[12], [3,2], [4,1]", allows=[allow.SEES_LAYOUT])
api("unfold", "f32[2,6], 1, 3, 2", torch=torch.Tensor.unfold)
