"""`paddle`: elementwise, several tensors."""

import functools

from ... import allowances as allow
from ... import makers as m
from ...formulas import listed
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
    torch=torch.add,
)
api(
    "subtract",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    alpha="f32[2,3], f32[2,3], alpha=2",
    aliases="sub",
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
    torch=torch.multiply,
)
api(
    "divide",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    complex="c64[2,3], c64[3]",
    floor='f32[2,3], f32[2,3], rounding_mode="floor"',
    trunc='f32[2,3], f32[2,3], rounding_mode="trunc"',
    aliases="div",
    inputs={"x": None, "y": m.nonzero},
    torch=torch.divide,
)
api("true_divide", "f32[2,3], f32[2,3]", inputs={"x": None, "y": m.nonzero})
api(
    "pow",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    number="f32[2,3], 2.5",
    inputs={"x": m.POSITIVE, "y": m.between(1, 3)},
    torch=torch.pow,
)
api(
    "maximum", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", integer="i64[2,3], i64[2,3]", torch=torch.maximum
)
api("minimum", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=torch.minimum)
api("fmax", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=torch.fmax)
api("fmin", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=torch.fmin)
api("atan2", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=torch.atan2)
api(
    "copysign",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    number="f32[2,3], 2.5",
    torch=lambda x, y: x.copysign(y).to(x.dtype),  # Paddle keeps an integer dtype
)
api("heaviside", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=lambda x, y: torch.heaviside(x, y))
api("hypot", "f32[2,3], f32[2,3]", torch=torch.hypot)
api("logaddexp", "f32[2,3], f32[2,3]", torch=torch.logaddexp)
api("nextafter", "f32[2,3], f32[2,3]")
api(
    "remainder",
    "f32[2,3], f32[2,3]",
    broadcast="f32[2,1,3], f32[2,1]",
    integer="i64[2,3], i64[2,3]",
    aliases="mod floor_mod",
    inputs={"x": m.WIDE, "y": m.nonzero},
    torch=torch.remainder,
)
api(
    "floor_divide",
    "f32[2,3], f32[2,3]",
    integer="i64[2,3], i64[2,3]",
    inputs={"x": m.WIDE, "y": m.nonzero},
    torch=torch.floor_divide,
)
api(
    "gammainc",
    "f32[2,3], f32[2,3]",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    torch=functools.partial(tensors.incomplete_gamma, torch.igamma),
)
api(
    "gammaincc",
    "f32[2,3], f32[2,3]",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    torch=functools.partial(tensors.incomplete_gamma, torch.igammac),
)
api("complex", "f32[2,3], f32[2,3]", broadcast="f32[2,1,3], f32[2,1]", torch=torch.complex)
api(
    "polar",
    "f32[2,3], f32[2,3]",
    torch=lambda size, angle: torch.complex(
        size * angle.cos(), size * angle.sin()
    ),  # PyTorch's gradient needs size > 0
)
api("ldexp", "f32[2,3], i32[2,3]", torch=lambda x, y: x * 2.0**y)
api("gcd", "i64[2,3], i64[2,3]", torch=torch.gcd)
api("lcm", "i64[2,3], i64[2,3]", torch=torch.lcm)
api(
    "lerp",
    number="f32[2,3], f32[2,3], 0.3",
    tensor="f32[2,3], f32[3], f32[2,1]",
    allows=[allow.because("Each of its usual formulas makes NaN of some infinity", needs_finite=True)],
    torch=lambda x, y, weight: torch.lerp(x, y, tensors.like(weight, x)),
)
api("add_n", "[f32[2,3], f32[2,3], f32[2,3]]", torch=lambda inputs: sum(listed(inputs)))
api(
    "where",
    "bool[2,3], f32[2,3], f32[2,3]",
    broadcast="bool[2,1], f32[3], f32[2,3]",
    number="bool[2,3], f32[2,3], 0.5",
    condition_only="bool[3,4]",
    allows=[allow.because("Its in-place form writes to `x`, and not to the condition", written_position=1)],
    torch=lambda condition, x, y: torch.where(condition, x, y),
)
