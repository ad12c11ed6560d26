"""`paddle`: elementwise, several tensors."""

import functools
from typing import Any

import numpy as np
import scipy

from ....._data import dtypes
from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import inexact, listed, of_floats
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


api(
    "add",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    complex="c64[2,3], c64[3]",
    mixed_dtypes="f32[2,3], f64[2,3]",
    alpha="f32[2,3], f32[2,3], alpha=2",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=lambda x, y, alpha=1: x + y if alpha == 1 else x + alpha * y,
    torch=torch.add,
)
api(
    "subtract",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    alpha="f32[2,3], f32[2,3], alpha=2",
    aliases="sub",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=lambda x, y, alpha=1: x - alpha * y,
    torch=torch.subtract,
)
api(
    "multiply",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    complex="c64[2,3], c64[3]",
    mixed_dtypes="f32[2,3], f64[2,3]",
    aliases="mul",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=lambda x, y: x * y,
    torch=torch.multiply,
)


def _divisor(s: m.Slot) -> Any:
    return True if s.spec.dtype == "bool" else m.any_sign(s)


def _for_division(x: Any, y: Any) -> tuple[Any, Any]:
    only_if(np.result_type(x, y).kind in "fc" or np.all(y), "an integer divided by zero")
    return x, y


def _divide(x: Any, y: Any, rounding_mode: str | None = None) -> Any:
    only_if(np.result_type(x, y).kind != "b", "a quotient of truths, whose dtype is left open")
    if rounding_mode is None:
        return inexact(x) / inexact(y)
    quotient = np.floor_divide(*_for_division(x, y))
    if rounding_mode == "floor":
        return quotient
    return quotient + ((quotient < 0) & (x % y != 0))


api(
    "divide",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    complex="c64[2,3], c64[3]",
    floor='f32[2,3], f32[2,3], rounding_mode="floor"',
    trunc='f32[2,3], f32[2,3], rounding_mode="trunc"',
    aliases="div",
    inputs={"x": m.any_sign, "y": _divisor},
    numpy=_divide,
    torch=torch.divide,
)
api(
    "true_divide",
    "f32[2,3], f32[2,3]",
    integer="i64[2,3], i64[3]",
    inputs={"x": m.any_sign, "y": _divisor},
    numpy=_divide,
)


def _pow(x: Any, y: Any) -> Any:
    """The function keeps an integer dtype for such an exponent, and the operator does not."""
    only_if(not isinstance(y, float) or np.asarray(x).dtype.kind in "fc", "a float exponent of integers")
    return np.power(x, y)


api(
    "pow",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    number="f32[2,3], 2.5",
    whole_number="f32[4]{-1.5,-0.5,0.5,2}, 3",
    integer_base="i64[2,3], 2",
    fraction="f64[2,3], 0.1",
    inputs={"x": m.POSITIVE, "y": m.between(1, 3)},
    numpy=_pow,
    torch=torch.pow,
)
api(
    "maximum",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.maximum,
    torch=torch.maximum,
)
api(
    "minimum",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.minimum,
    torch=torch.minimum,
)
api(
    "fmax",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    nan="f32[3]{nan,1,nan}, f32[3]{2,nan,nan}",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.fmax,
    torch=torch.fmax,
)
api(
    "fmin",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    nan="f32[3]{nan,1,nan}, f32[3]{2,nan,nan}",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.fmin,
    torch=torch.fmin,
)
api(
    "atan2",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=of_floats(np.arctan2),
    torch=torch.atan2,
)
api(
    "copysign",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    number="f32[2,3], 2.5",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=lambda x, y: np.copysign(inexact(x), inexact(y)).astype(x.dtype),
    torch=lambda x, y: x.copysign(y).to(x.dtype),  # Paddle keeps an integer dtype
)
api(
    "heaviside",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    at_zero="i32[3]{-2,0,3}, i32[3]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=lambda x, y: np.heaviside(x, y).astype(np.result_type(x, y)),
    torch=lambda x, y: torch.heaviside(x, y),
)
api(
    "hypot",
    "f32[2,3], f32[2,3]",
    integer="i32[2,3], i32[3]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=of_floats(np.hypot),
    torch=torch.hypot,
)
api(
    "logaddexp",
    "f32[2,3], f32[2,3]",
    integer="i32[2,3], i32[3]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=of_floats(np.logaddexp),
    torch=torch.logaddexp,
)


def _nextafter(x: Any, y: Any, precision: str) -> Any:
    return dtypes.widen(np.nextafter(np.asarray(x, precision), np.asarray(y, precision)))


api(
    "nextafter",
    "f32[2,3], f32[2,3]",
    from_infinity="f32[2]{inf,-inf}, f32[2]",
    allows=[allow.because("It steps through bit patterns, and has no backward in any mode", constant=("x", "y"))],
    numpy=_nextafter,
)
api(
    "remainder",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    aliases="mod floor_mod",
    inputs={"x": m.WIDE, "y": _divisor},
    numpy=lambda x, y: np.remainder(*_for_division(x, y)),
    torch=torch.remainder,
)
api(
    "floor_divide",
    "f32[2,3], f32[2,3]",
    integer="i64[2,3], i64[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    inputs={"x": m.WIDE, "y": _divisor},
    numpy=lambda x, y: np.floor_divide(*_for_division(x, y)),
    torch=torch.floor_divide,
)


def _shape_parameter(x: Any) -> Any:
    only_if(not (x <= 0).any(), "a shape parameter that is not positive")
    return x


_NOT_FOR_SHAPE = allow.because("The derivative by the shape parameter has no closed form", constant=("x",))


api(
    "gammainc",
    "f32[2,3], f32[2,3]",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    allows=[_NOT_FOR_SHAPE],
    numpy=lambda x, y: scipy.special.gammainc(_shape_parameter(x), y),
    torch=functools.partial(tensors.incomplete_gamma, torch.igamma),
)
api(
    "gammaincc",
    "f32[2,3], f32[2,3]",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    allows=[_NOT_FOR_SHAPE],
    numpy=lambda x, y: scipy.special.gammaincc(_shape_parameter(x), y),
    torch=functools.partial(tensors.incomplete_gamma, torch.igammac),
)


def _complex(real: Any, imag: Any) -> Any:
    """`1j * imag` would make NaN of an infinity."""
    result = np.empty(np.broadcast(real, imag).shape, np.complex128)
    result.real, result.imag = real, imag
    return result


api("complex", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", numpy=_complex, torch=torch.complex)
api(
    "polar",
    "f32[2,3], f32[2,3]",
    numpy=lambda size, angle: _complex(size * np.cos(angle), size * np.sin(angle)),
    torch=lambda size, angle: torch.complex(
        size * angle.cos(), size * angle.sin()
    ),  # PyTorch's gradient needs size > 0
)


def _ldexp(x: Any, y: Any, precision: str | None) -> Any:
    only_if(precision not in dtypes.HALVES and not np.iscomplexobj(x), "a dtype that it is not documented to take")
    return inexact(x) * 2.0 ** inexact(y)


api(
    "ldexp",
    "f32[2,3], i32[2,3]",
    floats="f32[2,3], f32[3]",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=_ldexp,
    torch=lambda x, y: x * 2.0**y,
)
api(
    "gcd",
    "i64[2,3], i64[2,3]",
    with_zero="i64[3]{0,12,0}, i64[3]{18,0,0}",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.gcd,
    torch=torch.gcd,
)
api(
    "lcm",
    "i64[2,3], i64[2,3]",
    with_zero="i64[3]{0,12,0}, i64[3]{18,0,0}",
    inputs={"x": m.any_sign, "y": m.any_sign},
    numpy=np.lcm,
    torch=torch.lcm,
)
api(
    "lerp",
    number="f32[2,3], f32[2,3], 0.3",
    tensor="f32[2,3], f32[3], f32[2,1]",
    allows=[allow.because("Each of its usual formulas makes NaN of some infinity", needs_finite=True)],
    numpy=lambda x, y, weight: x + weight * (y - x),
    torch=lambda x, y, weight: torch.lerp(x, y, tensors.like(weight, x)),
)
api(
    "add_n",
    "[f32[2,3], f32[2,3], f32[2,3]]",
    one_tensor="f32[2,3]",
    numpy=lambda inputs: functools.reduce(np.add, listed(inputs)),
    torch=lambda inputs: sum(listed(inputs)),
)


def _where(condition: Any, x: Any = None, y: Any = None) -> Any:
    only_if(x is not None and y is not None, "indices, whose shape differs among releases")
    return np.where(condition, x, y)


api(
    "where",
    "bool[2,3], f32[2,3], f32[2,3]",
    broadcast="bool[2,1], f32[3], f32[2,3]",
    number="bool[2,3], f32[2,3], 0.5",
    condition_only="bool[3,4]",
    number_first="bool[2,3], 0.1, f64[2,3]",
    numbers="bool[2,3], 1.5, -2.0",
    whole_number="bool[2,3], i32[2,3], 0",
    allows=[allow.because("Its in-place form writes to `x`, and not to the condition", written_position=1)],
    numpy=_where,
    torch=lambda condition, x, y: torch.where(condition, x, y),
)
