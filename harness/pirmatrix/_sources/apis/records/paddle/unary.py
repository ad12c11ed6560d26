"""`paddle`: elementwise, one tensor."""

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...formulas import of_floats
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api("abs", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", torch=torch.abs)
api("acos", "f32[2,3]", torch=torch.acos)
api("acosh", "f32[2,3]", inputs={"x": m.between(1.1, 4)}, torch=torch.acosh)
api("asin", "f32[2,3]", torch=torch.asin)
api("asinh", "f32[2,3]", torch=torch.asinh)
api("atan", "f32[2,3]", torch=torch.atan)
api("atanh", "f32[2,3]", torch=torch.atanh)
api("ceil", "f32[2,3]", inputs={"x": m.WIDE}, torch=torch.ceil)
api("cos", "f32[2,3]", torch=torch.cos)
api(
    "cosh",
    "f32[2,3]",
    torch=tensors.cosh,  # PyTorch's overflows a little too early
)
api("deg2rad", "f32[2,3]", torch=torch.deg2rad)
api("digamma", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.digamma)
api("erf", "f32[2,3]", torch=torch.erf)
api("erfinv", "f32[2,3]", torch=torch.erfinv)
api("exp", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", torch=torch.exp)
api("expm1", "f32[2,3]", torch=torch.expm1)
api("floor", "f32[2,3]", inputs={"x": m.WIDE}, torch=torch.floor)
api("frac", "f32[2,3]", inputs={"x": m.WIDE}, torch=torch.frac)
api(
    "frexp",
    "f32[2,3]",
    inputs={"x": m.WIDE},
    allows=[allow.NEEDS_FINITE],
    torch=lambda x: [it.double() for it in x.detach().frexp()],  # Paddle's exponent is a float
)
api("gammaln", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.lgamma)
api("i0", "f32[2,3]", torch=torch.i0)
api("i0e", "f32[2,3]", torch=torch.special.i0e)
api("i1", "f32[2,3]", torch=torch.special.i1)
api("i1e", "f32[2,3]", torch=torch.special.i1e)
api("lgamma", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.lgamma)
api("log", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.log)
api("log10", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.log10)
api("log1p", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.log1p)
api("log2", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.log2)
api(
    "logit",
    "f32[2,3]",
    eps="f32[2,3], eps=0.3",
    inputs={"x": m.PROBABILITY, "p": m.PROBABILITY, "ps": m.PROBABILITY},
    torch=torch.logit,
)
api("neg", "f32[2,3]", integer="i32[2,3]", torch=torch.neg)
api("negative", "f32[2,3]", torch=torch.negative)
api("positive", "f32[2,3]", torch=torch.positive)
api("rad2deg", "f32[2,3]", torch=torch.rad2deg)
api("reciprocal", "f32[2,3]", complex="c64[2,3]", inputs={"x": m.nonzero, "y": m.WIDE}, torch=torch.reciprocal)
api("round", "f32[2,3]", decimals="f32[2,3], decimals=1", inputs={"x": m.WIDE}, torch=tensors.rounded)
api("rsqrt", "f32[2,3]", inputs={"x": m.POSITIVE}, torch=torch.rsqrt)
api(
    "sgn",
    "f32[2,3]",
    complex="c64[2,3]",
    torch=lambda x: torch.where(x.isnan(), x, x.sgn()),  # PyTorch's sign of NaN is 0
)
api(
    "sign",
    "f32[2,3]",
    integer="i32[2,3]",
    torch=lambda x: torch.where(x.isnan(), x, x.sgn()),  # PyTorch's sign of NaN is 0
)
api("signbit", "f32[2,3]", torch=torch.signbit)
api("sin", "f32[2,3]", complex="c64[2,3]", numpy=of_floats(np.sin), torch=torch.sin)
api("sinc", "f32[2,3]", torch=torch.sinc)
api(
    "sinh",
    "f32[2,3]",
    torch=tensors.sinh,  # PyTorch's overflows a little too early
)
api("sqrt", "f32[2,3]", complex="c64[2,3]", inputs={"x": m.POSITIVE}, torch=torch.sqrt)
api("square", "f32[2,3]", complex="c64[2,3]", integer="i32[2,3]", torch=torch.square)
api("stanh", "f32[2,3]", torch=lambda x, scale_a, scale_b: scale_b * torch.tanh(scale_a * x))
api("tan", "f32[2,3]", torch=torch.tan)
api("tanh", "f32[2,3]", complex="c64[2,3]", aliases="paddle.nn.functional.tanh", torch=torch.tanh)
api("trunc", "f32[2,3]", integer="i32[2,3]", inputs={"x": m.WIDE}, torch=torch.trunc)
api("isfinite", "f32[2,3]", inputs={"x": m.special}, torch=torch.isfinite)
api("isinf", "f32[2,3]", inputs={"x": m.special}, torch=torch.isinf)
api("isnan", "f32[2,3]", inputs={"x": m.special}, torch=torch.isnan)
api("isneginf", "f32[2,3]", inputs={"x": m.special}, torch=torch.isneginf)
api("isposinf", "f32[2,3]", inputs={"x": m.special}, torch=torch.isposinf)
api(
    "nan_to_num",
    "f32[2,3]",
    given="f32[2,4], nan=1.0, posinf=2.0, neginf=-2.0",
    inputs={"x": m.special},
    torch=tensors.nan_to_num,
)
api("angle", complex="c64[2,3]", real="f32[2,3]", torch=torch.angle)
api("as_real", complex="c64[2,3]", torch=torch.view_as_real)
api("conj", complex="c64[2,3]", real="f32[2,3]", torch=torch.conj)
api("imag", complex="c64[2,3]", torch=torch.imag)
api("isreal", complex="c64[2,3]", real="f32[2,3]", torch=torch.isreal)
api("real", complex="c64[2,3]", torch=torch.real)
api("view_as_real", complex="c64[2,3]")
api("as_complex", "f32[3,2]", torch=torch.view_as_complex)
api("view_as_complex", "f32[3,2]")
api(
    "polygamma",
    "f32[2,3], 2",
    order_0="f32[2,3], 0",
    inputs={"x": m.POSITIVE},
    torch=lambda x, n: torch.polygamma(n, x),
)
api(
    "multigammaln",
    "f32[2,3], 2",
    inputs={"x": m.above(m.given("p")), "p": None},
    allows=[allow.because("It first adds constants to its input", shifts_input=True)],
    torch=torch.mvlgamma,
)
api(
    "clip",
    "f32[2,3], -0.5, 0.5",
    min_only="f32[2,3], min=-0.3",
    tensor_bounds="f32[2,3], f32[1], f32[1]",
    aliases="clamp",
    inputs={"x": None, "min": m.between(-0.6, -0.2), "max": m.between(0.2, 0.6)},
    torch=lambda x, min, max: x.clamp(tensors.number(min), tensors.number(max)) if (min, max) != (None, None) else x,
)
api(
    "scale",
    "f32[2,3], 2.0, 0.5",
    bias_first="f32[2,3], 2.0, 0.5, bias_after_scale=False",
    activation='f32[2,3], 2.0, act="tanh"',
    torch=tensors.scale,
)
api("increment", "f32[1], 2.0", torch=lambda x, value: x + tensors.like(value, x))
api(
    "cast",
    'f32[2,3], "float64"',
    to_integer='f32[2,3], "int32"',
    from_integer='i64[2,3], "float32"',
    to_half='f32[2,3], "float16"',
    inputs={"x": m.between(0, 4)},
    torch=tensors.cast,
)
api("assign", "f32[2,3]", torch=lambda x: torch.as_tensor(x).clone())
api("clone", "f32[2,3]", torch=torch.clone)
api("as_tensor", "f32[2,3]")
api("asarray", "f32[2,3]")
api("to_tensor", "f32[2,3]")
