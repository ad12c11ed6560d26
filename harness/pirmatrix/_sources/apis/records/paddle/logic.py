"""`paddle`: comparisons and bits."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import torch

api = Namespace("paddle")

api("equal", "f32[2,3], f32[3]", aliases="eq", inputs={"x": m.few, "y": m.few, "test_x": m.few}, torch=torch.eq)
api(
    "not_equal",
    "f32[2,3], f32[3]",
    aliases="ne",
    inputs={"x": m.few, "y": m.few, "test_x": m.few},
    torch=torch.not_equal,
)
api("greater_than", "f32[2,3], f32[3]", aliases="greater gt", torch=torch.gt)
api("greater_equal", "f32[2,3], f32[3]", aliases="ge", torch=torch.greater_equal)
api("less_than", "f32[2,3], f32[3]", aliases="less lt", torch=torch.lt)
api("less_equal", "f32[2,3], f32[3]", aliases="le", torch=torch.less_equal)
api("equal_all", "f32[2,3], f32[2,3]", torch=lambda x, y: torch.tensor(torch.equal(x, y)))
api(
    "allclose",
    "f32[2,3], f32[2,3]",
    tolerances="f64[2,3], f64[2,3], rtol=0.5, atol=0.5, equal_nan=True",
    torch=torch.allclose,
)
api(
    "isclose",
    "f32[2,3], f32[2,3]",
    tolerances="f64[2,3], f64[2,3], rtol=0.5, atol=0.5, equal_nan=True",
    inputs={"x": m.few, "y": m.few, "test_x": m.few},
    torch=torch.isclose,
)
api(
    "logical_and",
    "bool[2,4], bool[2,4]",
    floats="f32[2,4], f32[4]",
    inputs={"x": m.few, "y": m.few, "test_x": m.few},
    torch=torch.logical_and,
)
api("logical_or", "bool[2,4], bool[2,4]", inputs={"x": m.few, "y": m.few, "test_x": m.few}, torch=torch.logical_or)
api("logical_xor", "bool[2,4], bool[2,4]", inputs={"x": m.few, "y": m.few, "test_x": m.few}, torch=torch.logical_xor)
api("logical_not", bool="bool[2,4]", inputs={"x": m.few}, torch=torch.logical_not)
api("bitwise_not", "i32[2,3]", bool="bool[2,4]", torch=torch.bitwise_not)
api("bitwise_invert", "i32[2,3]", torch=torch.bitwise_not)
api("bitwise_and", "i32[2,3], i32[2,3]", torch=torch.bitwise_and)
api("bitwise_or", "i32[2,3], i32[2,3]", torch=torch.bitwise_or)
api("bitwise_xor", "i32[2,3], i32[2,3]", torch=torch.bitwise_xor)
api(
    "bitwise_left_shift",
    "i32[2,3], i32[2,3]",
    logical="i32[2,3], i32[3], is_arithmetic=False",
    inputs={"x": m.between(8, 15), "y": m.between(0, 3)},
    torch=torch.bitwise_left_shift,
)
api(
    "bitwise_right_shift",
    "i32[2,3], i32[2,3]",
    logical="i32[2,3], i32[3], is_arithmetic=False",
    inputs={"x": m.between(8, 15), "y": m.between(0, 3)},
    torch=torch.bitwise_right_shift,
)
api(
    "isin",
    "i64[2,3], i64[2]",
    by_sorting="i64[2,2], i64[16], invert=True",
    inputs={"x": m.few, "y": m.few, "test_x": m.few},
    torch=torch.isin,
)
