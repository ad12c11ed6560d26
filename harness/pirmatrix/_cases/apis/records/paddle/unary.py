"""`paddle`: elementwise, one tensor."""

from typing import Any

import numpy as np
import scipy

from ....._data import dtypes
from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import Function, inexact, of_floats
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


api("abs", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", inputs={"x": m.any_sign}, numpy=np.abs, torch=torch.abs)
api("acos", "f32[2,3]", integer="i32[3]{-1,0,1}", numpy=of_floats(np.arccos), torch=torch.acos)
api(
    "acosh",
    "f32[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.between(1.1, 4)},
    numpy=of_floats(np.arccosh),
    torch=torch.acosh,
)
api("asin", "f32[2,3]", integer="i32[3]{-1,0,1}", numpy=of_floats(np.arcsin), torch=torch.asin)
api("asinh", "f32[2,3]", integer="i32[2,3]", numpy=of_floats(np.arcsinh), torch=torch.asinh)
api("atan", "f32[2,3]", integer="i32[2,3]", numpy=of_floats(np.arctan), torch=torch.atan)
api("atanh", "f32[2,3]", numpy=of_floats(np.arctanh), torch=torch.atanh)


def _to_whole(function: Function) -> Function:
    """Integers stay as they are."""
    return lambda x: function(x) if x.dtype.kind == "f" else x


api("ceil", "f32[2,3]", inputs={"x": m.WIDE}, numpy=_to_whole(np.ceil), torch=torch.ceil)
api("cos", "f32[2,3]", integer="i32[2,3]", numpy=of_floats(np.cos), torch=torch.cos)
api(
    "cosh",
    "f32[2,3]",
    integer="i32[2,3]",
    numpy=of_floats(np.cosh),
    torch=tensors.cosh,  # PyTorch's overflows a little too early
)


def _times(factor: float) -> Function:
    def convert(x: Any) -> Any:
        only_if(x.itemsize >= 4, "small integers, which it is not documented to take")
        return inexact(x) * factor

    return convert


api("deg2rad", "f32[2,3]", integer="i32[2,3]", numpy=_times(np.pi / 180), torch=torch.deg2rad)
api(
    "digamma",
    "f32[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=lambda x: scipy.special.digamma(inexact(x)),
    torch=torch.digamma,
)
api("erf", "f32[2,3]", integer="i32[2,3]", numpy=lambda x: scipy.special.erf(inexact(x)), torch=torch.erf)


def _erfinv(x: Any) -> Any:
    only_if(not (abs(x) > 1).any(), "a number that erf never reaches")
    return scipy.special.erfinv(inexact(x))


api("erfinv", "f32[2,3]", numpy=_erfinv, torch=torch.erfinv)
api("exp", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", numpy=of_floats(np.exp), torch=torch.exp)
api("expm1", "f32[2,3]", numpy=of_floats(np.expm1), torch=torch.expm1)
api("floor", "f32[2,3]", inputs={"x": m.WIDE}, numpy=_to_whole(np.floor), torch=torch.floor)


api("frac", "f32[2,3]", inputs={"x": m.WIDE}, numpy=lambda x: x - _to_whole(np.trunc)(x), torch=torch.frac)
api(
    "frexp",
    "f32[2,3]",
    inputs={"x": m.WIDE},
    allows=[allow.NEEDS_FINITE],
    numpy=lambda x: tuple(map(inexact, np.frexp(x))),
    torch=lambda x: [it.double() for it in x.detach().frexp()],  # Paddle's exponent is a float
)
api(
    "gammaln",
    "f32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=lambda x: scipy.special.gammaln(inexact(x)),
    torch=torch.lgamma,
)
api("i0", "f32[2,3]", integer="i32[2,3]", numpy=lambda x: scipy.special.i0(inexact(x)), torch=torch.i0)
api("i0e", "f32[2,3]", integer="i32[2,3]", numpy=lambda x: scipy.special.i0e(inexact(x)), torch=torch.special.i0e)
api("i1", "f32[2,3]", integer="i32[2,3]", numpy=lambda x: scipy.special.i1(inexact(x)), torch=torch.special.i1)
api("i1e", "f32[2,3]", integer="i32[2,3]", numpy=lambda x: scipy.special.i1e(inexact(x)), torch=torch.special.i1e)
api(
    "lgamma",
    "f32[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=lambda x: scipy.special.gammaln(inexact(x)),
    torch=torch.lgamma,
)
api(
    "log",
    "f32[2,3]",
    complex="c64[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=of_floats(np.log),
    torch=torch.log,
)
api("log10", "f32[2,3]", inputs={"x": m.POSITIVE}, numpy=of_floats(np.log10), torch=torch.log10)
api("log1p", "f32[2,3]", inputs={"x": m.POSITIVE}, numpy=of_floats(np.log1p), torch=torch.log1p)
api("log2", "f32[2,3]", inputs={"x": m.POSITIVE}, numpy=of_floats(np.log2), torch=torch.log2)
api(
    "logit",
    "f32[2,3]",
    eps="f32[2,3], eps=0.3",
    inputs={"x": m.PROBABILITY, "p": m.PROBABILITY, "ps": m.PROBABILITY},
    numpy=lambda x, eps=None: scipy.special.logit(np.clip(x, eps, 1 - eps) if eps else inexact(x)),
    torch=torch.logit,
)
api("neg", "f32[2,3]", integer="i32[2,3]", inputs={"x": m.any_sign}, numpy=np.negative, torch=torch.neg)
api("negative", "f32[2,3]", inputs={"x": m.any_sign}, numpy=np.negative, torch=torch.negative)
api("positive", "f32[2,3]", inputs={"x": m.any_sign}, numpy=np.positive, torch=torch.positive)
api("rad2deg", "f32[2,3]", integer="i32[2,3]", numpy=_times(180 / np.pi), torch=torch.rad2deg)
api(
    "reciprocal",
    "f32[2,3]",
    complex="c64[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.any_sign},
    numpy=of_floats(np.reciprocal),
    torch=torch.reciprocal,
)


def _round(x: Any, decimals: int = 0) -> Any:
    scaled = np.stack([x.real, x.imag]) * 10.0**decimals
    only_if(not (scaled % 1 == 0.5).any(), "a half, which may round either way")
    return np.round(x, decimals)


api(
    "round",
    "f32[2,3]",
    decimals="f32[2,3], decimals=1",
    tens="f32[2,3], decimals=-1",
    inputs={"x": m.WIDE},
    numpy=_round,
    torch=tensors.rounded,
)
api(
    "rsqrt",
    "f32[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=lambda x: 1 / np.sqrt(inexact(x)),
    torch=torch.rsqrt,
)


def _sign(x: Any) -> Any:
    return x / np.where(x == 0, 1, abs(x)) if x.dtype.kind == "c" else np.sign(x)


api(
    "sgn",
    "f32[2,3]",
    complex="c64[2,3]",
    inputs={"x": m.any_sign},
    numpy=_sign,
    torch=lambda x: torch.where(x.isnan(), x, x.sgn()),  # PyTorch's sign of NaN is 0
)
api(
    "sign",
    "f32[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.any_sign},
    numpy=_sign,
    torch=lambda x: torch.where(x.isnan(), x, x.sgn()),  # PyTorch's sign of NaN is 0
)
api("signbit", "f32[2,3]", inputs={"x": m.any_sign}, numpy=np.signbit, torch=torch.signbit)
api("sin", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", numpy=of_floats(np.sin), torch=torch.sin)
api("sinc", "f32[2,3]", numpy=of_floats(np.sinc), torch=torch.sinc)
api(
    "sinh",
    "f32[2,3]",
    integer="i32[2,3]",
    numpy=of_floats(np.sinh),
    torch=tensors.sinh,  # PyTorch's overflows a little too early
)
api(
    "sqrt",
    "f32[2,3]",
    complex="c64[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.POSITIVE},
    numpy=of_floats(np.sqrt),
    torch=torch.sqrt,
)
api(
    "square",
    "f32[2,3]",
    complex="c64[2,3]",
    integer="i32[2,3]",
    inputs={"x": m.any_sign},
    numpy=np.square,
    torch=torch.square,
)
api(
    "stanh",
    "f32[2,3]",
    scales="f32[2,3], 1.5, 0.25",
    integer="i32[2,3]",
    numpy=lambda x, scale_a=0.67, scale_b=1.7159: scale_b * np.tanh(scale_a * inexact(x)),
    torch=lambda x, scale_a, scale_b: scale_b * torch.tanh(scale_a * x),
)
api("tan", "f32[2,3]", integer="i32[2,3]", numpy=of_floats(np.tan), torch=torch.tan)
api(
    "tanh",
    "f32[2,3]",
    complex="c64[2,3]",
    integer="i32[2,3]",
    aliases="paddle.nn.functional.tanh",
    numpy=of_floats(np.tanh),
    torch=torch.tanh,
)
api("trunc", "f32[2,3]", integer="i32[2,3]", inputs={"x": m.WIDE}, numpy=_to_whole(np.trunc), torch=torch.trunc)


def _each_kind(s: m.Slot) -> Any:
    """NaN, both infinities and numbers, as far as there is room."""
    if not s.is_inexact:
        return m.any_sign(s)
    return m.signed(s).ravel() + np.array([np.nan, np.inf, 0, -np.inf, 0])[s.rng.permutation(s.size) % 5]


api("isfinite", "f32[2,3]", inputs={"x": _each_kind}, numpy=np.isfinite, torch=torch.isfinite)
api("isinf", "f32[2,3]", inputs={"x": _each_kind}, numpy=np.isinf, torch=torch.isinf)
api("isnan", "f32[2,3]", inputs={"x": _each_kind}, numpy=np.isnan, torch=torch.isnan)
api("isneginf", "f32[2,3]", inputs={"x": _each_kind}, numpy=np.isneginf, torch=torch.isneginf)
api("isposinf", "f32[2,3]", inputs={"x": _each_kind}, numpy=np.isposinf, torch=torch.isposinf)


def _nan_to_num(
    x: Any, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None, precision: str | None = None
) -> Any:
    most = float(dtypes.float_info(precision or "float32").max)
    return np.nan_to_num(x, True, nan, most if posinf is None else posinf, -most if neginf is None else neginf)


api(
    "nan_to_num",
    "f32[2,3]",
    given="f32[2,4], nan=1.0, posinf=2.0, neginf=-2.0",
    inputs={"x": _each_kind},
    numpy=_nan_to_num,
    torch=tensors.nan_to_num,
)
api(
    "angle", complex="c64[2,3]", real="f32[2,3]", inputs={"x": m.any_sign}, numpy=of_floats(np.angle), torch=torch.angle
)


def _as_real(x: Any) -> Any:
    return np.stack([x.real, x.imag], -1)


api("as_real", complex="c64[2,3]", numpy=_as_real, torch=torch.view_as_real)
api("conj", complex="c64[2,3]", real="f32[2,3]", numpy=np.conj, torch=torch.conj)
api("imag", complex="c64[2,3]", numpy=np.imag, torch=torch.imag)
api("isreal", complex="c64[2,3]", real="f32[2,3]", on_the_axis="c64[3]{1,1j,0}", numpy=np.isreal, torch=torch.isreal)
api("real", complex="c64[2,3]", numpy=np.real, torch=torch.real)
api("view_as_real", complex="c64[2,3]", numpy=_as_real)


def _as_complex(x: Any) -> Any:
    only_if(x.shape[-1:] == (2,), "a last axis that is no pair")
    return np.ascontiguousarray(x, np.float64).view(np.complex128)[..., 0]


api("as_complex", "f32[3,2]", numpy=_as_complex, torch=torch.view_as_complex)
api("view_as_complex", "f32[3,2]", numpy=_as_complex)
api(
    "polygamma",
    "f32[2,3], 2",
    order_0="f32[2,3], 0",
    integer="i32[2,3], 1",
    inputs={"x": m.POSITIVE},
    numpy=lambda x, n: scipy.special.polygamma(n, inexact(x)),
    torch=lambda x, n: torch.polygamma(n, x),
)
api(
    "multigammaln",
    "f32[2,3], 2",
    inputs={"x": m.above(m.given("p")), "p": None},
    allows=[allow.because("It first adds constants to its input", shifts_input=True)],
    numpy=lambda x, p: scipy.special.multigammaln(inexact(x), p),
    torch=torch.mvlgamma,
)


def _spread(s: m.Slot) -> Any:
    """Some beyond each bound, and some within."""
    return (
        m.signed(s) if s.size < 2 else s.rng.permutation(np.linspace(-0.87, 0.93, s.size)) * (1 if s.is_inexact else 9)
    )


def _clip(x: Any, min: Any = None, max: Any = None) -> Any:
    only_if(all(np.size(it) == 1 for it in (min, max)), "a bound of several numbers")
    low, high = (it if it is None else np.asarray(it).item() for it in (min, max))
    only_if(low is None or high is None or low <= high, "bounds in the wrong order")
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


api(
    "clip",
    "f32[2,3], -0.5, 0.5",
    min_only="f32[2,3], min=-0.3",
    tensor_bounds="f32[2,3], f32[1], f32[1]",
    max_only="f32[2,3], max=0.3",
    integer="i32[2,3], -3, 4",
    float_bounds="i64[2,3], -2.5, 3.5",
    aliases="clamp",
    inputs={"x": _spread, "min": m.between(-0.6, -0.2), "max": m.between(0.2, 0.6)},
    allows=[allow.because("Its bounds are settings, even as tensors", constant=("min", "max"))],
    numpy=_clip,
    torch=lambda x, min, max: x.clamp(tensors.number(min), tensors.number(max)) if (min, max) != (None, None) else x,
)


def _as_element(number: Any, x: Any) -> Any:
    number = np.asarray(number).item()
    only_if(x.dtype.kind in "fc" or number % 1 == 0, "a fraction beside integers")
    return x.dtype.type(number)


def _scale(x: Any, scale: Any = 1.0, bias: float = 0.0, bias_after_scale: bool = True, act: str | None = None) -> Any:
    scale, bias = _as_element(scale, x), _as_element(bias, x)
    x = scale * x + bias if bias_after_scale else scale * (x + bias)
    if act == "relu":
        return np.maximum(x, 0)
    return {"tanh": np.tanh, "sigmoid": scipy.special.expit}[act](inexact(x)) if act else x


api(
    "scale",
    "f32[2,3], 2.0, 0.5",
    bias_first="f32[2,3], 2.0, 0.5, bias_after_scale=False",
    activation='f32[2,3], 2.0, act="tanh"',
    tensor_scale="f32[2,3], f32[], 0.5",
    fractions="f64[2,3], 0.1, 0.7",
    whole_numbers="f32[2,3], scale=3.0, bias=2.0, bias_after_scale=False, act=None",
    allows=[allow.because("Its factor is a setting, even as a tensor", constant=("scale",))],
    numpy=_scale,
    torch=tensors.scale,
)
api(
    "increment",
    "f32[1], 2.0",
    numpy=lambda x, value=1.0: x + _as_element(value, x),
    torch=lambda x, value: x + tensors.like(value, x),
)
