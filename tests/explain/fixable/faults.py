"""One fault of each kind, which the environment variable FIXED takes away."""

import functools
import os
import time
import types

import ml_dtypes
import numpy as np

from pirmatrix import Op

from . import _shared
from ._shared import twice

FACTOR = 2.5  # the sibling module has another of this name
SETTINGS = types.SimpleNamespace(factor=3.0)


def mode_of(x):
    return {"Tensor": "dynamic", "Variable": "legacy"}.get(type(x).__name__, "pir")


def vector(rng):
    return {"x": rng.normal(size=5).astype("float32")}


def faulty(name, mode, wrong, inputs=vector, reference=lambda x: 2 * x, **options):
    def call(paddle, x):
        return wrong(paddle, x) if _shared.is_broken() and mode_of(x) == mode else twice(paddle, x)

    return Op(name, inputs, call, reference, **options)


def scaled(paddle, x, factor=FACTOR):
    return paddle.scale(x, factor)


def frozen(paddle, x):
    copy = paddle.assign(x)
    copy.stop_gradient = True
    return copy


def half_gradient(paddle, x):
    return x + frozen(paddle, x)


def second_grad(paddle, xs, options):
    second = half_gradient if _shared.is_broken() and xs[0].stop_gradient else twice
    return {"first": paddle.scale(xs[0], options["factor"]), "second": second(paddle, xs[1])}


def returned_twice(paddle, x):
    out = half_gradient(paddle, x) if _shared.is_broken() else twice(paddle, x)
    return out, out


def misdeclared(paddle, x, shape=None):
    out = twice(paddle, x)
    if shape:
        out.desc.set_shape(shape)
    else:
        out.desc.set_dtype(paddle.base.core.VarDesc.VarType.FP64)
    return out


def overwriting(paddle, x):
    out = twice(paddle, x)
    x.scale_(3.0)
    return out


def raising(paddle, x):
    return paddle.cast(x, "coding: nonsense\n'''\"\"\" \\")


def not_finite(paddle, x):
    return paddle.log(x - 100) if _shared.is_broken() else twice(paddle, x)


def shared_gradient(paddle, x):
    """With a kink at 0, where differences have no value."""
    return paddle.abs(half_gradient(paddle, x) if _shared.is_broken() else twice(paddle, x))


def minds_strides(paddle, x):
    is_strided = mode_of(x) == "dynamic" and not x.is_contiguous()
    return scaled(paddle, x) if _shared.is_broken() and is_strided else twice(paddle, x)


def minds_cotangent(paddle, x):
    out = twice(paddle, x)
    if _shared.is_broken() and mode_of(x) == "dynamic" and not out.stop_gradient:
        out.register_hook(lambda dy: dy if dy.is_contiguous() else -dy)
    return paddle.transpose(out, [0, 1])  # whose backward keeps the strides


def minds_unknown(paddle, x):
    return scaled(paddle, x) if _shared.is_broken() and -1 in x.shape else twice(paddle, x)


def square(paddle, x):
    """Its first derivative is right."""
    still = frozen(paddle, x)
    return 2 * x * still - still * still + 0 * x * x if _shared.is_broken() and mode_of(x) == "dynamic" else x * x


def matrix(rng):
    return {"x": rng.normal(size=(3, 4))}


# Lambdas that share a line.
_, widened, _ = lambda paddle, x: x, lambda paddle, x: paddle.cast(twice(paddle, x), "float64"), lambda paddle, x: -x

ops = [
    faulty("value", "legacy", lambda paddle, x: paddle.scale(x, FACTOR)),
    faulty("unjudged", "pir", functools.partial(scaled, factor=2.1), reference=None),
    faulty(
        "among_huge",
        "dynamic",
        lambda paddle, x: paddle.scale(x, 2.0, 0.01),
        lambda rng: {"x": np.array([-1e9, *rng.normal(size=11)], "float32")},
    ),
    faulty(
        "projected",
        "dynamic",
        half_gradient,
        lambda rng: {"x": rng.normal(size=(40, 40))},
        lambda x: 2 * np.asarray(x, float),
        grad="x",
    ),
    faulty("bfloat16", "dynamic", scaled, lambda rng: {"x": rng.normal(size=5).astype(ml_dtypes.bfloat16)}),
    faulty("no_grad", "legacy", lambda paddle, x: twice(paddle, frozen(paddle, x)), grad="x"),
    faulty("shape", "pir", lambda paddle, x: paddle.reshape(twice(paddle, x), [1, 5])),
    faulty("dtype", "legacy", widened),
    faulty("declared_shape", "legacy", functools.partial(misdeclared, shape=[6])),
    faulty("declared_dtype", "legacy", misdeclared),
    faulty("structure", "pir", lambda paddle, x: [twice(paddle, x), None]),
    faulty("overwrites", "dynamic", overwriting),
    faulty("raises", "pir", raising),
    faulty("crashes", "dynamic", lambda paddle, x: os.abort()),
    faulty("hangs", "dynamic", lambda paddle, x: time.sleep(1000)),
    faulty("opaque", "dynamic", lambda paddle, x: paddle.scale(x, SETTINGS.factor)),
    Op("repeated", vector, returned_twice, lambda x: (2 * x, 2 * x), grad="x"),
    Op("not_finite", matrix, not_finite),
    Op("kinked", lambda rng: {"x": np.array([0.0, 1.0, -2.0])}, shared_gradient, grad="x"),
    Op("tied", lambda rng: {"x": np.array([[1.0, 1.0], [3.0, -2.0]])}, shared_gradient, grad="x"),
    Op("strides", matrix, minds_strides),
    Op("cotangent", matrix, minds_cotangent, grad="x"),
    Op("unknown", matrix, minds_unknown),
    Op("square", matrix, square, grad="x"),
    Op(
        "second_grad",
        lambda rng: {"xs": [rng.normal(size=3), rng.normal(size=(2, 2))], "options": {"factor": 3.0}},
        second_grad,
        lambda xs, options: {"first": 3 * xs[0], "second": 2 * xs[1]},
        grad="xs",
    ),
]
