"""`paddle.distribution`: transforms. After the parameters, a sample has an `x` to map or a `y` to map back."""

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


def both_ways(parameters: str = "", x: str = "f32[2,3]", y: str = "f32[2,3]") -> dict[str, Any]:
    start = parameters and f"{parameters}, "
    return {"forward": f"{start}x={x}", "inverse": f"{start}y={y}"}


def mapped(paddle: Any, make: Any, *parameters: Any, x: Any = None, y: Any = None, **options: Any) -> Any:
    transform = make(*parameters, **options)
    if y is None:
        return transform.forward(x), transform.forward_log_det_jacobian(x)
    return transform.inverse(y), transform.inverse_log_det_jacobian(y)


def bijection(forward: Function, inverse: Function, log_det: Function) -> Function:
    """Each takes a value, and then the constructor's arguments."""

    def counterpart(*parameters: Any, x: Any = None, y: Any = None, **options: Any) -> Any:
        if y is None:
            return finite(forward(x, *parameters, **options)), finite(log_det(x, *parameters, **options))
        x = finite(inverse(y, *parameters, **options))
        return x, finite(-log_det(x, *parameters, **options))

    return counterpart


def log_slope_of_sigmoid(x: Any) -> Any:
    return -np.logaddexp(0, x) - np.logaddexp(0, -x)


def log_slope_of_tanh(x: Any) -> Any:
    return np.log(4) + log_slope_of_sigmoid(2 * x)


transform = functools.partial(api, usage=mapped)
TO_POSITIVE = {"y": m.POSITIVE}

transform(
    "AffineTransform",
    **both_ways("f32[2,3], f32[2,3]"),
    numpy=bijection(lambda x, a, b: a + b * x, lambda y, a, b: (y - a) / b, lambda x, a, b: np.log(abs(b))),
)
transform("ExpTransform", **both_ways(), inputs=TO_POSITIVE, numpy=bijection(np.exp, np.log, lambda x: x))
transform(
    "PowerTransform",
    **both_ways("f32[3]"),
    inputs={"power": m.between(1.5, 3), "x": m.POSITIVE, "y": m.POSITIVE},
    numpy=bijection(np.power, lambda y, p: y ** (1 / p), lambda x, p: np.log(abs(p * x ** (p - 1)))),
)
transform(
    "SigmoidTransform",
    **both_ways(),
    inputs={"y": m.PROBABILITY},
    numpy=bijection(lambda x: scipy.special.expit(x), lambda y: np.log(y / (1 - y)), log_slope_of_sigmoid),
)
transform("TanhTransform", **both_ways(), numpy=bijection(np.tanh, np.arctanh, log_slope_of_tanh))


def reshaped(x: Any, old: list[int], new: list[int]) -> Any:
    only_if(list(x.shape[-len(old) :]) == old, "a value of another shape")
    return x.reshape(*x.shape[: -len(old)], *new)


transform(
    "ReshapeTransform",
    **both_ways("[2,3], [6]", "f32[4,2,3]", "f32[4,6]"),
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
    **both_ways(y="f32[2,4]"),
    inputs={"y": m.distribution()},
    numpy=bijection(broken_stick, mended_stick, lambda x: np.log(broken_stick(x)).sum(-1)),
)


def without_determinant(paddle: Any, make: Any, x: Any = None, y: Any = None) -> Any:
    """For one that is not injective."""
    return make().forward(x) if y is None else make().inverse(y)


api(
    "AbsTransform",
    **both_ways(),
    usage=without_determinant,
    inputs=TO_POSITIVE,
    numpy=lambda x=None, y=None: abs(x) if y is None else (-y, y),
)
api(
    "SoftmaxTransform",
    **both_ways(),
    usage=without_determinant,
    inputs={"y": m.distribution()},
    numpy=lambda x=None, y=None: scipy.special.softmax(x, -1) if y is None else finite(np.log(y)),
)


def of_tanh_and_exp(paddle: Any, make: Any, **given: Any) -> Any:
    return mapped(paddle, make, [paddle.distribution.TanhTransform(), paddle.distribution.ExpTransform()], **given)


def stacked(first: Function, second: Function) -> Function:
    def function(x: Any, axis: int) -> Any:
        only_if(x.ndim > axis and x.shape[axis] == 2, "another number of slices than of transforms")
        return np.stack([first(x.take(0, axis)), second(x.take(1, axis))], axis)

    return function


api(
    "ChainTransform",
    **both_ways(),
    usage=of_tanh_and_exp,
    inputs={"y": m.between(0.5, 2)},
    numpy=bijection(
        lambda x: np.exp(np.tanh(x)), lambda y: np.arctanh(np.log(y)), lambda x: log_slope_of_tanh(x) + np.tanh(x)
    ),
)
api(
    "StackTransform",
    **both_ways("axis=1", "f32[3,2]", "f32[3,2]"),
    usage=of_tanh_and_exp,
    inputs={"y": m.PROBABILITY},
    numpy=bijection(stacked(np.tanh, np.exp), stacked(np.arctanh, np.log), stacked(log_slope_of_tanh, lambda x: x)),
)
api(
    "IndependentTransform",
    **both_ways(),
    usage=lambda paddle, make, **given: mapped(paddle, make, paddle.distribution.ExpTransform(), 1, **given),
    inputs=TO_POSITIVE,
    numpy=bijection(np.exp, np.log, lambda x: x.sum(-1)),
)
