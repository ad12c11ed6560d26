"""Faults planted under PIR alone, and correct ops that look suspicious."""

import autograd.numpy as anp
import numpy as np

from pirmatrix import Op

from ._common import doubling, frozen, matrix, mode_of


def gradient_scaled(factor):
    return lambda paddle, x: paddle.scale(x, 2 * factor) + paddle.scale(frozen(paddle, x), 2 - 2 * factor)


def one_element_off(paddle, x, mask):
    return paddle.scale(x + mask if mode_of(x) == "pir" else x, 2.0)


def ten_thousand(rng):
    x = rng.normal(size=10_000).astype("float32")
    x[1234] = 0.7
    return {"x": x, "mask": np.where(np.arange(10_000) == 1234, x / 100, 0).astype("float32")}


def softmax_without_gradient(paddle, x):
    softmax = paddle.nn.functional.softmax
    return softmax(frozen(paddle, x)) + paddle.scale(x, 0.0) if mode_of(x) == "pir" else softmax(x)


def softmax(x):
    return anp.exp(x) / anp.sum(anp.exp(x), -1, keepdims=True)


def swapped(paddle, x):
    pair = paddle.scale(x, 2.0), paddle.scale(x, 3.0)
    return pair[::-1] if mode_of(x) == "pir" else pair


def overwriting(paddle, x):
    result = paddle.scale(x, 2.0)
    if mode_of(x) == "dynamic":
        x.scale_(3.0)
    return result


def large(rng):
    return {"x": rng.normal(size=(50, 50)).astype("float32")}


def opaque_double(x):
    return 2 * np.asarray(x, float)  # autograd cannot see through this


def eager_tensor(paddle, x):
    with paddle.base.dygraph.guard():
        return paddle.to_tensor(np.ones((4, 6), "float32"))


faults = [
    doubling("gradient_1_01", gradient_scaled(1.01), grad="x"),
    doubling("gradient_1_01_differenced", gradient_scaled(1.01), reference=opaque_double, grad="x"),
    doubling("gradient_1_01_projected", gradient_scaled(1.01), reference=opaque_double, inputs=large, grad="x"),
    doubling("gradient_1_01_no_reference", gradient_scaled(1.01), reference=None, grad="x"),
    Op("one_in_ten_thousand", ten_thousand, one_element_off, lambda x, mask: 2 * x),
    Op("zeroed_softmax_gradient", matrix, softmax_without_gradient, softmax, grad="x"),
    Op("swapped_outputs", matrix, swapped, lambda x: (2 * x, 3 * x)),
    doubling("no_gradient", lambda paddle, x: paddle.scale(frozen(paddle, x), 2.0), grad="x"),
    doubling("nan", lambda paddle, x: paddle.scale(x, float("nan"))),
    doubling("reshaped", lambda paddle, x: paddle.reshape(paddle.scale(x, 2.0), [1, 4, 6])),
    doubling("widened", lambda paddle, x: paddle.cast(paddle.scale(x, 2.0), "float64")),
    doubling("wrapped", lambda paddle, x: [paddle.scale(x, 2.0)]),
    doubling("nothing_returned", lambda paddle, x: None),
    doubling("no_reference", lambda paddle, x: paddle.scale(x, 2.1), reference=None),
    doubling("raises", lambda paddle, x: paddle.cast(x, "[red]odd[/red] \x1b[2J <b>")),
    Op("overwrites_in_dynamic_mode_alone", matrix, overwriting, lambda x: 2 * x, inplace="x"),
    Op("overwrites", matrix, overwriting, lambda x: 2 * x),
]

correct = [
    doubling("right", grad="x"),
    doubling("right_differenced", reference=opaque_double, grad="x"),
    doubling("right_projected", reference=opaque_double, inputs=large, grad="x"),
    doubling("right_no_reference", reference=None, grad="x"),
    doubling("right_not_finite", inputs=lambda rng: {"x": np.array([np.nan, np.inf, -np.inf, 3e38, 0], "float32")}),
    Op("right_in_place", matrix, lambda paddle, x: paddle.assign(x + x, output=x), lambda x: 2 * x, inplace="x"),
    Op("right_softmax", matrix, lambda paddle, x: paddle.nn.functional.softmax(x), softmax, grad="x"),
]

unproven = [
    doubling("empty", inputs=lambda rng: {"x": np.zeros((0, 3), "float32")}),
    doubling("decomposed", fused="fused_doubling"),
    doubling("leaves_static_mode", before=lambda paddle: paddle.disable_static()),
    doubling("eager_result", eager_tensor),
    Op("only_pir_runs", matrix, lambda paddle, x: paddle.scale(x, 2.0) if mode_of(x) == "pir" else 1 / 0),
    Op("missing_api", matrix, lambda paddle, x: paddle.nn.functional.not_yet(x), lambda x: x),
    Op("missing_option", matrix, lambda paddle, x: paddle.scale(x, not_yet=1), lambda x: x),
]
