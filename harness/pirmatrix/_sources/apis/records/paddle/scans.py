"""`paddle`: running sums."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "cumsum",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    dtype='i32[2,3], axis=0, dtype="float32"',
    inputs={"x": None, "axis": m.axes},
    torch=tensors.running(torch.cumsum),
)
api(
    "logcumsumexp",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    allows=[allow.because("Sound algorithms lose a digit more than usual", roughness=10)],
    torch=tensors.running(torch.logcumsumexp),
)
api(
    "cummax",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=tensors.running(torch.cummax),
)
api(
    "cummin",
    "f32[2,3]",
    axis="f32[2,3], axis=1",
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=tensors.running(torch.cummin),
)
api("cumprod", "f32[2,3], dim=1", inputs={"x": m.near_one, "axis": m.axes}, torch=tensors.running(torch.cumprod))
api(
    "diff",
    "f32[2,4]",
    twice="f32[4,2], n=2, axis=0",
    edges="f32[2,3], prepend=f32[2,1], append=f32[2,1]",
    torch=torch.diff,
)
api("trapezoid", "f32[2,4]", points="f32[2,4], x=f32[4]", torch=torch.trapezoid)
api("cumulative_trapezoid", "f32[2,4]", points="f32[2,4], x=f32[4]", torch=torch.cumulative_trapezoid)
