"""`paddle.Tensor`: subscripts."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors

api = Namespace("paddle.Tensor")

api("__getitem__", inputs={"x": None, "item": m.subscript, "value": None}, torch=lambda x, item: x[item])
api("__setitem__", inputs={"x": None, "item": m.subscript, "value": None}, torch=tensors.assigned)
