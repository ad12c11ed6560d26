"""`paddle`: comparisons and bits."""

from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import only_if
from ...formulas import Function, converted
from ...record import Namespace
from ...torch_adapters import torch

api = Namespace("paddle")


def _with_a_tie(s: m.Slot) -> Any:
    """Its first element is that of `x`."""
    values = np.ravel(m.any_sign(s)).tolist()
    return [*s.numbers("x")[:1], *values[1:]]


def _comparison(function: Function) -> Function:
    def compare(x: Any, y: Any, precision: str | None) -> Any:
        is_real = not np.iscomplexobj(x) and not np.iscomplexobj(y)
        only_if(is_real or function in (np.equal, np.not_equal), "an order of complex numbers")
        # A Python number is first rounded to the tensor's dtype.
        return function(x, converted(y, precision) if isinstance(y, float) else y)

    return compare


api(
    "equal",
    "f32[2,3], f32[3]",
    aliases="eq",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.equal),
    torch=torch.eq,
)
api(
    "not_equal",
    "f32[2,3], f32[3]",
    aliases="ne",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.not_equal),
    torch=torch.not_equal,
)
api(
    "greater_than",
    "f32[2,3], f32[3]",
    aliases="greater gt",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.greater),
    torch=torch.gt,
)
api(
    "greater_equal",
    "f32[2,3], f32[3]",
    aliases="ge",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.greater_equal),
    torch=torch.greater_equal,
)
api(
    "less_than",
    "f32[2,3], f32[3]",
    aliases="less lt",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.less),
    torch=torch.lt,
)
api(
    "less_equal",
    "f32[2,3], f32[3]",
    aliases="le",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=_comparison(np.less_equal),
    torch=torch.less_equal,
)
api(
    "equal_all",
    "f32[2,3], f32[2,3]",
    same="i64[3]{1,2,3}, i64[3]{1,2,3}",
    other_shape="i64[2]{1,1}, i64[1,2]{1,1}",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=lambda x, y: np.bool_(np.array_equal(x, y)),
    torch=lambda x, y: torch.tensor(torch.equal(x, y)),
)
api(
    "allclose",
    "f32[2,3], f32[2,3]",
    tolerances="f64[2,3], f64[2,3], rtol=0.5, atol=0.5, equal_nan=True",
    just_within="f32[2]{1,nan}, f32[2]{1.4,nan}, rtol=0.2, atol=0.15, equal_nan=True",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=lambda x, y, rtol=1e-5, atol=1e-8, equal_nan=False: np.all(np.isclose(x, y, rtol, atol, equal_nan)),
    torch=torch.allclose,
)
api(
    "isclose",
    "f32[2,3], f32[2,3]",
    tolerances="f64[2,3], f64[2,3], rtol=0.5, atol=0.5, equal_nan=True",
    just_within="f32[3]{1,1.4,nan}, f32[3]{1.4,1,nan}, rtol=0.2, atol=0.15, equal_nan=True",
    inputs={"x": m.any_sign, "y": _with_a_tie},
    numpy=lambda x, y, rtol=1e-5, atol=1e-8, equal_nan=False: np.isclose(x, y, rtol, atol, equal_nan),
    torch=torch.isclose,
)


def _truths(s: m.Slot, run: int = 1) -> Any:
    """Zeros and others by turns."""
    return np.arange(s.size) // run % 2 * (1 if s.spec.dtype == "bool" else np.ravel(m.any_sign(s)))


def _other_truths(s: m.Slot) -> Any:
    """With the first operand's, they make each pair."""
    return _truths(s, 2)


api(
    "logical_and",
    "bool[2,4], bool[2,4]",
    floats="f32[2,4], f32[4]",
    inputs={"x": _truths, "y": _other_truths},
    numpy=np.logical_and,
    torch=torch.logical_and,
)
api(
    "logical_or",
    "bool[2,4], bool[2,4]",
    inputs={"x": _truths, "y": _other_truths},
    numpy=np.logical_or,
    torch=torch.logical_or,
)
api(
    "logical_xor",
    "bool[2,4], bool[2,4]",
    inputs={"x": _truths, "y": _other_truths},
    numpy=np.logical_xor,
    torch=torch.logical_xor,
)
api("logical_not", bool="bool[2,4]", inputs={"x": _truths}, numpy=np.logical_not, torch=torch.logical_not)
api("bitwise_not", "i32[2,3]", bool="bool[2,4]", inputs={"x": m.any_sign}, numpy=np.invert, torch=torch.bitwise_not)
api("bitwise_invert", "i32[2,3]", inputs={"x": m.any_sign}, numpy=np.invert, torch=torch.bitwise_not)
api(
    "bitwise_and",
    "i32[2,3], i32[2,3]",
    broadcast="i64[2,1,3], i64[2,1]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.bitwise_and,
    torch=torch.bitwise_and,
)
api(
    "bitwise_or",
    "i32[2,3], i32[2,3]",
    broadcast="i64[2,1,3], i64[2,1]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.bitwise_or,
    torch=torch.bitwise_or,
)
api(
    "bitwise_xor",
    "i32[2,3], i32[2,3]",
    broadcast="i64[2,1,3], i64[2,1]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.bitwise_xor,
    torch=torch.bitwise_xor,
)


def _bits(x: Any, y: Any) -> Any:
    only_if(np.all((y >= 0) & (y < 8 * np.result_type(x, y).itemsize)), "a shift beyond the width of the dtype")
    return y


def _right_shift(x: Any, y: Any, is_arithmetic: bool = True) -> Any:
    if is_arithmetic:
        return x >> _bits(x, y)
    unsigned = f"u{x.itemsize}"
    return (x.astype(unsigned) >> np.asarray(_bits(x, y), unsigned)).astype(x.dtype)


api(
    "bitwise_left_shift",
    "i32[2,3], i32[2,3]",
    logical="i32[2,3], i32[3], is_arithmetic=False",
    inputs={"x": m.any_sign, "y": m.between(0, 3)},
    inert={"is_arithmetic": "Both kinds of shift to the left fill with zeros"},
    numpy=lambda x, y, is_arithmetic=True: x << _bits(x, y),
    torch=torch.bitwise_left_shift,
)
api(
    "bitwise_right_shift",
    "i32[2,3], i32[2,3]",
    logical="i32[2,3], i32[3], is_arithmetic=False",
    inputs={"x": m.any_sign, "y": m.between(1, 3)},
    numpy=_right_shift,
    torch=torch.bitwise_right_shift,
)


def _isin(x: Any, test_x: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    only_if(not assume_unique or all(np.unique(it).size == it.size for it in (x, test_x)), "a broken promise")
    return np.isin(x, test_x, invert=invert)


api(
    "isin",
    "i64[2,3], i64[2]",
    by_sorting="i64[2,2], i64[16], invert=True",
    bool="bool[2,3], bool[1]",
    unique="f32[2,2], f32[16], assume_unique=True",
    inputs={"x": m.any_sign, "test_x": _with_a_tie},
    inert={"assume_unique": "It is a promise that only saves time"},
    numpy=_isin,
    torch=torch.isin,
)
