"""`paddle.Tensor`: conversions and copies."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors

api = Namespace("paddle.Tensor")

api("astype", inputs={"x": m.between(0, 4)}, torch=tensors.cast)
api("contiguous", torch=lambda x: x.clone())
api("detach", torch=lambda x: x.detach())
api("dim", torch=lambda x: x.ndim)
api(
    "item",
    allows=[allow.DYNAMIC_ONLY],
    torch=lambda x, *index: (x.flatten()[index] if len(index) == 1 else x[index]).item(),
)
api("numpy", allows=[allow.DYNAMIC_ONLY])
api("__len__", allows=[allow.DYNAMIC_ONLY], torch=lambda x: len(x))
api("__bool__", allows=[allow.DYNAMIC_ONLY], torch=lambda x: bool(x))
api("__nonzero__", allows=[allow.DYNAMIC_ONLY], torch=lambda x: bool(x))
api("__int__", inputs={"x": m.between(0, 4)}, allows=[allow.DYNAMIC_ONLY], torch=lambda x: int(x))
api("__float__", allows=[allow.DYNAMIC_ONLY], torch=lambda x: float(x))
api("__complex__", allows=[allow.DYNAMIC_ONLY])
api("__index__", allows=[allow.DYNAMIC_ONLY])
api("is_contiguous", allows=[allow.SEES_LAYOUT])
api("get_strides", allows=[allow.SEES_LAYOUT])
api("stride", allows=[allow.SEES_LAYOUT])
