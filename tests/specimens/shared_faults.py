"""Ops with no reference that are wrong in every mode alike, and right ones that could pass for such."""

import numpy as np

from pirmatrix import Op

from ._common import frozen, matrix, mode_of


def steeper(paddle, x, by=0.01):
    return paddle.scale(x, 2.0) + paddle.scale(x - frozen(paddle, x), by)


def one_steeper(paddle, x, weights):
    return x + (x - frozen(paddle, x)) * weights


def many(rng):
    return {"x": rng.normal(size=(100, 100)), "weights": np.eye(1, 10_000, 4321).reshape(100, 100)}


def with_ties(rng):
    return {"x": np.array([[2.0, 2.0, -1.0], [0.0, 0.5, 0.0]])}


def symmetric(rng):
    half = rng.normal(size=(3, 3))
    return {"x": half + half.T + 9 * np.eye(3)}


def doubling(paddle, x, factor):
    paddle.assign(paddle.scale(factor, 2.0), factor)
    return x * factor


def with_factor(rng):
    return {"x": rng.normal(size=(2, 3)), "factor": rng.normal(size=(2, 3))}


def differentiated(name, call, inputs=matrix):
    return Op(name, inputs, call, grad="x")


wrong = [
    differentiated("steeper", steeper),
    differentiated("steeper_scalar", steeper, lambda rng: {"x": np.array(0.3)}),
    differentiated("one_of_ten_thousand", one_steeper, many),
    differentiated("steeper_in_dynamic_mode", lambda paddle, x: steeper(paddle, x, 0.5 * (mode_of(x) == "dynamic"))),
    Op("nan", matrix, lambda paddle, x: paddle.scale(x, float("nan"))),
]

right = [
    differentiated("right_kink", lambda paddle, x: paddle.nn.functional.relu(x), with_ties),
    differentiated("right_tie", lambda paddle, x: paddle.max(x, axis=1), with_ties),
    differentiated("right_jump", lambda paddle, x: paddle.floor(x), with_ties),
    differentiated("right_draw", lambda paddle, x: paddle.nn.functional.dropout(x, 0.5)),
    differentiated("right_symmetric", lambda paddle, x: paddle.linalg.cholesky(x), symmetric),
    differentiated(
        "right_complex", lambda paddle, x: paddle.fft.fft(x), lambda rng: {"x": rng.normal(size=(4, 2)) @ [1, 1j]}
    ),
    Op("right_overwriting", with_factor, doubling, grad="x", inplace="factor"),
    differentiated("right_stopped", lambda paddle, x: paddle.scale(frozen(paddle, x), 2.0)),
    differentiated("right_in_float32", lambda paddle, x: paddle.cast(x, "float32")),
]
