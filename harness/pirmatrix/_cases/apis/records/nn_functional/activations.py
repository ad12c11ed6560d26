"""`paddle.nn.functional`: activations."""

from typing import Any

import numpy as np
import scipy

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import converted, inexact
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

_ZERO_THRESHOLD = allow.because("With a threshold of 0, its gradient at 0 is a convention", kink_at_zero=True)


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-inexact(x)))


def log_sigmoid(x: Any) -> Any:
    return np.log(sigmoid(x)) if np.iscomplexobj(x) else -np.logaddexp(0, -x)


def log_softmax(x: Any, axis: int = -1, dtype: str | None = None) -> Any:
    x = converted(x, dtype)
    if not x.size:
        return x
    axes = axis if x.ndim else None
    shifted = x - x.max(axes, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axes, keepdims=True))


def softmax(x: Any, axis: int = -1, dtype: str | None = None) -> Any:
    return np.exp(log_softmax(x, axis, dtype))


def _elu(x: Any, alpha: float = 1.0) -> Any:
    return np.where(x > 0, x, alpha * np.expm1(x))


def _leaky_relu(x: Any, negative_slope: Any = 0.01) -> Any:
    return np.where(x >= 0, x, negative_slope * x)


def _silu(x: Any, inplace: bool = False) -> Any:
    return x * sigmoid(x)


def _softplus(x: Any, beta: float = 1, threshold: float = 20) -> Any:
    return np.where(beta * x.real > threshold, x, -log_sigmoid(-beta * x) / beta)


def _by_threshold(x: Any, is_kept: Any, kept: Any, otherwise: float = 0.0) -> Any:
    only_if(not np.isnan(x).any(), "NaN, which is on neither side of the threshold")
    return np.where(is_kept, kept, otherwise)


api(
    "celu",
    "f32[2,4]",
    alpha="f32[2,4], alpha=0.5",
    numpy=lambda x, alpha=1.0: np.maximum(x, 0) + np.minimum(alpha * np.expm1(x / alpha), 0),
    torch=F.celu,
)
api("elu", "f32[2,4]", alpha="f32[2,4], alpha=0.5", numpy=_elu, torch=F.elu)


def _gelu(x: Any, approximate: bool | str = False) -> Any:
    if approximate in (True, "tanh"):
        return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    return x * scipy.special.ndtr(x)


api(
    "gelu",
    "f32[2,4]",
    approximate="f32[2,4], approximate=True",
    tanh='f32[2,4], "tanh"',
    none='f32[2,4], "none"',
    inputs={"x": m.between(-3, 3)},  # where the approximation is furthest off
    numpy=_gelu,
    torch=lambda x, approximate: F.gelu(x, approximate="tanh" if approximate in (True, "tanh") else "none"),
)


def _glu(x: Any, axis: int = -1) -> Any:
    content, gate = np.split(x, 2, axis)
    return content * sigmoid(gate)


api("glu", "f32[2,4]", axis="f32[4,2], axis=0", numpy=_glu, torch=F.glu)
api(
    "hardshrink",
    "f32[2,4]",
    threshold="f32[6]{-0.8,-0.4,-0.2,0.1,0.3,0.7}, threshold=0.25",
    allows=[_ZERO_THRESHOLD],
    numpy=lambda x, threshold=0.5: _by_threshold(x, abs(x) > threshold, x),
    torch=lambda x, threshold: F.hardshrink(x, threshold),
)
api(
    "hardsigmoid",
    "f32[2,4]",
    line="f32[3,4], slope=0.125, offset=0.25",
    inputs={"x": m.WIDE},
    numpy=lambda x, slope=0.1666667, offset=0.5: np.clip(slope * x + offset, 0, 1),
    torch=lambda x, slope, offset: (x * slope + offset).clamp(0, 1),  # PyTorch has no slope or offset
)


def _hardswish(x: Any) -> Any:
    only_if(not np.iscomplexobj(x), "complex numbers, which have no order")
    return np.where(x <= -3, 0, np.where(x >= 3, x, x * (x + 3) / 6))


api(
    "hardswish",
    "f32[2,4]",
    each_part="f32[5]{-4,-2.5,0.5,2.5,4}",
    inputs={"x": m.WIDE},
    numpy=_hardswish,
    torch=F.hardswish,
)
api(
    "hardtanh",
    "f32[2,4]",
    bounds="f32[5]{-4,-2,0.5,2,4}, min=-2.5, max=3.5",
    inputs={"x": m.WIDE},
    allows=[allow.because("Paddle holds the bounds in float32", least_tolerance=1e-7)],
    numpy=lambda x, min=-1.0, max=1.0: np.clip(x, min, max),
    torch=lambda x, min, max: F.hardtanh(x, min, max),
)
api("leaky_relu", "f32[2,4]", slope="f32[2,4], negative_slope=0.25", numpy=_leaky_relu, torch=F.leaky_relu)
api("log_sigmoid", "f32[2,4]", aliases="logsigmoid", numpy=log_sigmoid, torch=F.logsigmoid)
api(
    "log_softmax",
    "f32[2,4]",
    axis_and_dtype='f32[2,3,2], axis=1, dtype="float64"',
    numpy=log_softmax,
    torch=F.log_softmax,
)
api("mish", "f32[2,4]", numpy=lambda x: x * np.tanh(_softplus(x)), torch=F.mish)
api("relu", "f32[2,4]", numpy=lambda x: np.maximum(x, 0), torch=F.relu)
api(
    "relu6",
    "f32[2,4]",
    each_part="f32[4]{-1,0.5,5.5,7}",
    inputs={"x": m.WIDE},
    numpy=lambda x: np.clip(x, 0, 6),
    torch=F.relu6,
)
api(
    "selu",
    "f32[2,4]",
    factors="f32[2,4], scale=1.5, alpha=0.5",
    numpy=lambda x, scale=1.0507009873554805, alpha=1.6732632423543772: scale * _elu(x, alpha),
    torch=lambda x, scale, alpha: scale * F.elu(x, alpha),
)
api("sigmoid", "f32[2,4]", numpy=sigmoid, torch=F.sigmoid)
api("silu", "f32[2,4]", in_place="f32[2,4], inplace=True", numpy=_silu, torch=F.silu)
api("softmax", "f32[2,4]", axis_and_dtype='f32[2,3,2], axis=1, dtype="float64"', numpy=softmax, torch=F.softmax)
api(
    "softplus",
    "f32[2,4]",
    threshold="f32[2,4], beta=4, threshold=2",
    around_threshold="f32[4]{-1,0.3,0.7,1.5}, 2, 1",
    numpy=_softplus,
    torch=F.softplus,
)
api(
    "softshrink",
    "f32[2,4]",
    threshold="f32[2,4], threshold=0.25",
    allows=[_ZERO_THRESHOLD],
    numpy=lambda x, threshold=0.5: _by_threshold(x, abs(x) > threshold, x - np.sign(x) * threshold),
    torch=lambda x, threshold: F.softshrink(x, threshold),
)
api("softsign", "f32[2,4]", numpy=lambda x: x / (1 + abs(x)), torch=F.softsign)


def _swiglu(x: Any, y: Any = None) -> Any:
    gate, content = np.split(x, 2, -1) if y is None else (x, y)
    return _silu(gate) * content


api("swiglu", "f32[2,4]", two_tensors="f32[2,4], f32[2,4]", numpy=_swiglu)
api("swish", "f32[2,4]", numpy=_silu, torch=F.silu)
api("tanhshrink", "f32[2,4]", numpy=lambda x: x - np.tanh(x), torch=F.tanhshrink)
api(
    "thresholded_relu",
    "f32[2,4]",
    threshold="f32[4]{-2,0.5,2,3}, 2.5",
    value="f32[4]{-2,0.5,2,3}, threshold=0.25, value=-1.5",
    inputs={"x": m.WIDE},
    numpy=lambda x, threshold=1.0, value=0.0: _by_threshold(x, x > threshold, x, value),
    torch=lambda x, threshold, value=0.0: F.threshold(x, threshold, value),
)


def _gumbel_softmax(x: Any, temperature: float = 1.0, axis: int = -1) -> Any:
    """The noise cannot close a gap of hundreds."""
    is_largest = x == x.max(axis, keepdims=True)
    is_far = x < x.max(axis, keepdims=True) - 200 * max(temperature, 1)
    only_if(np.isfinite(x).all() and (is_largest | is_far).all() and (is_largest.sum(axis) == 1).all(), "a random draw")
    return is_largest.astype(x.dtype)


api(
    "gumbel_softmax",
    "f32[2,4]",
    hard="f32[2,4], temperature=0.5, hard=True",
    axis="f32[3,2], temperature=2.0, axis=0",
    certain="f32[2,2]{0,300,300,0}",
    allows=[allow.because("With `hard`, its gradient is that of the soft sample", surrogate_gradient=True)],
    numpy=_gumbel_softmax,
)


def _rrelu(x: Any, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = True) -> Any:
    only_if(not training or lower == upper, "a random draw")
    return _leaky_relu(x, (lower + upper) / 2)


api(
    "rrelu",
    "f32[2,4]",
    inference="f32[2,4,2], training=False",
    bounds="f32[2,4], lower=0.25, upper=0.75, training=False",
    one_slope="f32[2,4], lower=0.5, upper=0.5",
    numpy=_rrelu,
    torch=layers.rrelu,
)


def _normalize(x: Any, p: float = 2, axis: int = 1, epsilon: float = 1e-12) -> Any:
    return x / np.maximum(np.linalg.norm(x, p, axis, keepdims=True), epsilon)


api(
    "normalize",
    "f32[2,4]",
    p_1="f32[2,4], p=1, axis=0",
    epsilon="f32[2,2]{0.1,-0.2,0.9,-0.7}, p=3, axis=-1, epsilon=0.5",
    numpy=_normalize,
    torch=F.normalize,
)


def prelu(x: Any, weight: Any, data_format: str = "NCHW") -> Any:
    trailing = max(x.ndim - 2, 0) if data_format[1] == "C" else 0
    return _leaky_relu(x, weight.reshape(() if weight.size == 1 else (-1,) + (1,) * trailing))


api(
    "prelu",
    "f32[2,3,2,2], f32[1]",
    by_channel="f32[2,3,2,2], f32[3]",
    channels_last='f32[2,2,2,3], f32[3], data_format="NHWC"',
    numpy=prelu,
    torch=layers.any_layout(lambda x, weight: F.prelu(x, weight)),
)


def _maxout(x: Any, groups: int, axis: int = 1) -> Any:
    x = np.moveaxis(x, axis, -1)
    return np.moveaxis(x.reshape(*x.shape[:-1], x.shape[-1] // groups, groups).max(-1), -1, axis)


api(
    "maxout",
    "f32[1,4,2,2], 2",
    channels_last="f32[1,2,2,4], 2, axis=3",
    numpy=_maxout,
    torch=lambda x, groups, axis: x.unflatten(axis, (-1, groups)).amax(axis % x.ndim + 1),
)
