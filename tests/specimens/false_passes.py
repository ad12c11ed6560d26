"""Ops that are wrong in a way that is easy to miss, that prove nothing, or that are themselves at fault."""

import dataclasses
import functools
import types

import autograd.numpy as np

from pirmatrix import Op
from pirmatrix_ops import LSTM

from ._common import doubling, frozen, matrix, mode_of


def under_pir(x, wrong, right):
    return wrong if mode_of(x) == "pir" else right


def with_state(rng):
    return {"x": rng.normal(size=5), "state": rng.normal(size=5)}


def accumulate(paddle, x, state):
    paddle.assign(state + paddle.scale(x, under_pir(x, 2.0, 1.0)), output=state)


def accumulate_and_return(paddle, x, state):
    accumulate(paddle, x, state)
    return paddle.scale(x, 2.0)


def faint(paddle, x):
    """1e-18 times x, with a gradient that is a thousand times too large under PIR."""
    fixed = frozen(paddle, x)
    return paddle.scale(fixed, 2.0**-60) + paddle.scale(x - fixed, 2.0 ** under_pir(x, -50, -60))


def centred(x):
    return x - x.mean(-1, keepdims=True)


def shifted_and_centred(paddle, x, shift):
    return (x + shift) - paddle.mean(x + shift, -1, keepdim=True)


def scale(x, factor=2.0):
    """It has the name of Paddle's function."""
    return x * factor


def refuse(paddle, x):
    raise RuntimeError("(InvalidArgument) this Tensor is not wanted")


def behind_a_mask(paddle, x, inner):
    return paddle.where(x < 0, paddle.full_like(x, 1.0), inner)


wrong = [
    Op("state_beside_reference", with_state, accumulate_and_return, lambda x, state: 2 * x, inplace="state"),
    Op("state_and_no_result", with_state, accumulate, inplace="state"),
    Op("faint_gradient", matrix, faint, lambda x: x * 2.0**-60, grad="x"),
    Op("faint_gradient_no_reference", matrix, faint, grad="x"),
    Op("array_in_result", matrix, lambda paddle, x: (x + x, np.arange(3) * under_pir(x, 2, 1))),
    Op("text_in_result", matrix, lambda paddle, x: (x + x, under_pir(x, "NHWC", "NCHW"))),
    doubling("returns_no_pair", lambda paddle, x: next(first for first, _ in [paddle.is_tensor(x)])),
    Op(
        "stopped_behind_a_mask",
        matrix,
        lambda paddle, x: behind_a_mask(paddle, x, frozen(paddle, x)),
        lambda x: np.where(x < 0, 1.0, x),
        grad="x",
    ),
]

blocked = Op(
    "no_backward",
    matrix,
    lambda paddle, x: behind_a_mask(paddle, x, paddle.nextafter(x, x)),
    lambda x: np.where(x < 0, 1.0, x),
    grad="x",
)

right = [
    Op(
        "right_gradient_that_cancels",
        lambda rng: {
            "x": rng.normal(size=(4, 6)).astype("float32"),
            "shift": rng.normal(size=(4, 1)).astype("float32"),
        },
        shifted_and_centred,
        lambda x, shift: centred(x + shift),
        grad=("x", "shift"),
    ),
    Op(
        "right_identity_with_noise",
        lambda rng: {"x": (rng.normal(size=(6, 6)) + 5 * np.eye(6)).astype("float32")},
        lambda paddle, x: paddle.matmul(paddle.linalg.inv(x), x),
        lambda x: np.linalg.inv(x) @ x,
    ),
    Op("right_noise_that_differs", matrix, lambda paddle, x: (x + (n := under_pir(x, 0.7, 0.3))) - n - x),
    dataclasses.replace(
        LSTM.op, name="right_lstm", inputs=functools.partial(LSTM.inputs, bidirectional=True), reference=None
    ),
]

unproven = [
    Op("only_nan", matrix, lambda paddle, x: paddle.scale(x, float("nan")), lambda x: x * np.nan),
    Op(
        "slack",
        lambda rng: {"x": rng.uniform(1e6, 2e6, 32).astype("float32")},
        lambda paddle, x: paddle.scale(paddle.cos(x), 0.95),
        lambda x: np.cos(x),
    ),
    Op("object_in_result", matrix, lambda paddle, x: (x + x, types.SimpleNamespace(more=x))),
]

bugs = [
    doubling("bug_raises", refuse),
    doubling("bug_index", lambda paddle, x: [x][1]),
    doubling("bug_numpy", lambda paddle, x: np.ones(2) + np.ones(3)),
    Op("bug_own_keyword", matrix, lambda paddle, x: scale(x, bias=1.0)),
    Op("bug_own_attribute", matrix, lambda paddle, x: scale.twice(x)),
    Op("bug_function_name", matrix, lambda paddle, x: paddle.nn.functional.sofmax(x)),
    Op("bug_method_name", matrix, lambda paddle, x: x.rehsape([24])),
    Op("bug_keyword_name", matrix, lambda paddle, x: paddle.scale(x, bais=1.0)),
]

absent = Op("option_of_a_later_release", matrix, lambda paddle, x: paddle.scale(x, rounding="up"))
