"""`paddle.Tensor`: making and overwriting."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors

api = Namespace("paddle.Tensor")

api("fill_", torch=lambda x, value: x.fill_(value))
api("zero_", torch=lambda x: x.zero_())
api("fill_diagonal_", torch=tensors.fill_diagonal)
api("fill_diagonal_tensor", torch=lambda x, y, offset, dim1, dim2: x.diagonal_scatter(y, offset, dim1, dim2))
api("new_empty", allows=[allow.UNSET])
api("resize_", allows=[allow.UNSET])
api("set_", allows=[allow.SEES_LAYOUT, allow.DYNAMIC_ONLY])
api("set_value", allows=[allow.DYNAMIC_ONLY])
api("repeat", inputs={"x": None, "repeats": m.small, "axis": m.axes, "repeat_times": m.small})
api("top_p_sampling", inputs={"x": m.PROBABILITY, "p": m.PROBABILITY, "ps": m.PROBABILITY})
