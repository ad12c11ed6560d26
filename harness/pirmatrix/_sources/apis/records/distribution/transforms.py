"""`paddle.distribution`: transforms. After the parameters, a sample has an `x` to map and a `y` to map back."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from .questions import finite

api = Namespace("paddle.distribution")

Function = Callable[..., Any]
XY = "x=f32[2,3], y=f32[2,3]"


def both_ways(paddle: Any, make: Any, *parameters: Any, x: Any, y: Any, **options: Any) -> Any:
    transform = make(*parameters, **options)
    return {
        "forward": transform.forward(x),
        "inverse": transform.inverse(y),
        "forward_log_det_jacobian": transform.forward_log_det_jacobian(x),
        "inverse_log_det_jacobian": transform.inverse_log_det_jacobian(y),
    }


def bijection(forward: Function, inverse: Function, log_det: Function) -> Function:
    """Each takes a value, and then the constructor's arguments."""

    def counterpart(*parameters: Any, x: Any, y: Any, **options: Any) -> Any:
        back = inverse(y, *parameters, **options)
        return {
            "forward": finite(forward(x, *parameters, **options)),
            "inverse": finite(back),
            "forward_log_det_jacobian": finite(log_det(x, *parameters, **options)),
            "inverse_log_det_jacobian": finite(-log_det(back, *parameters, **options)),
        }

    return counterpart


def log_slope_of_sigmoid(x: Any) -> Any:
    return -np.logaddexp(0, x) - np.logaddexp(0, -x)


def log_slope_of_tanh(x: Any) -> Any:
    return np.log(4) + log_slope_of_sigmoid(2 * x)


transform = functools.partial(api, usage=both_ways)
TO_POSITIVE = {"y": m.POSITIVE}

transform(
    "AffineTransform",
    f"f32[2,3], f32[2,3], {XY}",
    numpy=bijection(lambda x, a, b: a + b * x, lambda y, a, b: (y - a) / b, lambda x, a, b: np.log(abs(b))),
)
transform("ExpTransform", XY, inputs=TO_POSITIVE, numpy=bijection(np.exp, np.log, lambda x: x))
transform(
    "PowerTransform",
    f"f32[3], {XY}",
    inputs={"power": m.between(1.5, 3), "x": m.POSITIVE, "y": m.POSITIVE},
    numpy=bijection(np.power, lambda y, p: y ** (1 / p), lambda x, p: np.log(abs(p * x ** (p - 1)))),
)
transform(
    "SigmoidTransform",
    XY,
    inputs={"y": m.PROBABILITY},
    numpy=bijection(lambda x: scipy.special.expit(x), lambda y: np.log(y / (1 - y)), log_slope_of_sigmoid),
)
transform("TanhTransform", XY, numpy=bijection(np.tanh, np.arctanh, log_slope_of_tanh))


def reshaped(x: Any, old: list[int], new: list[int]) -> Any:
    only_if(list(x.shape[-len(old) :]) == old, "a value of another shape")
    return x.reshape(*x.shape[: -len(old)], *new)


transform(
    "ReshapeTransform",
    "[2,3], [6], x=f32[4,2,3], y=f32[4,6]",
    numpy=bijection(reshaped, lambda y, old, new: reshaped(y, new, old), lambda x, old, new: np.zeros(x.shape[:-2])),
)


def centred(x: Any) -> Any:
    """Zeros break the stick into equal pieces."""
    return x - np.log(np.arange(x.shape[-1], 0, -1))


def broken_stick(x: Any) -> Any:
    one = np.ones((*x.shape[:-1], 1))
    left = np.cumprod(np.concatenate([one, scipy.special.expit(-centred(x))], -1), -1)
    return left * np.concatenate([scipy.special.expit(centred(x)), one], -1)


def mended_stick(y: Any) -> Any:
    only_if(np.allclose(y.sum(-1), 1), "a value outside the simplex")
    return np.log(y[..., :-1] / (1 - np.cumsum(y, -1)[..., :-1])) - centred(np.zeros(y.shape[-1] - 1))


transform(
    "StickBreakingTransform",
    "x=f32[2,3], y=f32[2,4]",
    inputs={"y": m.distribution()},
    numpy=bijection(broken_stick, mended_stick, lambda x: np.log(broken_stick(x)).sum(-1)),
)


def forth_and_back(paddle: Any, make: Any, x: Any, y: Any) -> Any:
    """For one that is not injective, and so has no determinant."""
    return make().forward(x), make().inverse(y)


api("AbsTransform", XY, usage=forth_and_back, inputs=TO_POSITIVE, numpy=lambda x, y: (abs(x), (-y, y)))
api(
    "SoftmaxTransform",
    XY,
    usage=forth_and_back,
    inputs={"y": m.distribution()},
    numpy=lambda x, y: (scipy.special.softmax(x, -1), finite(np.log(y))),
)


def of_tanh_and_exp(paddle: Any, make: Any, **given: Any) -> Any:
    return both_ways(paddle, make, [paddle.distribution.TanhTransform(), paddle.distribution.ExpTransform()], **given)


def stacked(first: Function, second: Function) -> Function:
    def function(x: Any, axis: int) -> Any:
        only_if(x.ndim > axis and x.shape[axis] == 2, "another number of slices than of transforms")
        return np.stack([first(x.take(0, axis)), second(x.take(1, axis))], axis)

    return function


api(
    "ChainTransform",
    XY,
    usage=of_tanh_and_exp,
    inputs={"y": m.between(0.5, 2)},
    numpy=bijection(
        lambda x: np.exp(np.tanh(x)), lambda y: np.arctanh(np.log(y)), lambda x: log_slope_of_tanh(x) + np.tanh(x)
    ),
)
api(
    "StackTransform",
    "axis=1, x=f32[3,2], y=f32[3,2]",
    usage=of_tanh_and_exp,
    inputs={"y": m.PROBABILITY},
    numpy=bijection(stacked(np.tanh, np.exp), stacked(np.arctanh, np.log), stacked(log_slope_of_tanh, lambda x: x)),
)
api(
    "IndependentTransform",
    XY,
    usage=lambda paddle, make, x, y: both_ways(paddle, make, paddle.distribution.ExpTransform(), 1, x=x, y=y),
    inputs=TO_POSITIVE,
    numpy=bijection(np.exp, np.log, lambda x: x.sum(-1)),
)
