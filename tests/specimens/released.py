"""Calls that released Paddle wheels get wrong, one for each kind of fault."""

import numpy as np

from pirmatrix import Op


def given(**arrays):
    return lambda rng: {name: np.array(value) for name, value in arrays.items()}


def drawn(**shapes):
    return lambda rng: {name: rng.normal(size=shape) for name, shape in shapes.items()}


def standardised(x, axes):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + 1e-5)


def batch_norm(paddle, x, scale, shift):
    state = paddle.zeros([3], "float64"), paddle.ones([3], "float64")
    return paddle.nn.functional.batch_norm(x, *state, scale, shift, training=True)


def minus_own_copy(paddle, x):
    y = paddle.scale(x, 3.0)
    return y.detach() + paddle.scale(y - y.detach(), 5.0)


ops = [
    Op("large_integer", given(x=[5, 7]), lambda paddle, x: x * 123456789, lambda x: x * 123456789),
    Op("scalar_divisor", given(x=[1.0, 2.0, 5.0]), lambda paddle, x: x / 3, lambda x: x / 3),
    Op("shared_buffer", given(x=[1.0, 4.0]), minus_own_copy, lambda x: 3 * x),
    Op(
        "frozen_scale",
        drawn(x=(3, 5), scale=5, shift=5),
        lambda paddle, x, scale, shift: paddle.nn.functional.layer_norm(x, 5, scale, shift),
        lambda x, scale, shift: standardised(x, -1) * scale + shift,
        grad=("x", "scale", "shift"),
    ),
    Op(
        "frozen_shift",
        drawn(x=(5, 3), scale=3, shift=3),
        batch_norm,
        lambda x, scale, shift: standardised(x, 0) * scale + shift,
        grad=("x", "scale", "shift"),
    ),
    Op("nan_gradient", given(x=[4.0, 0.0]), lambda paddle, x: paddle.prod(x), lambda x: x[0] * x[1], grad="x"),
    Op(
        "unwritten_memory",
        lambda rng: {"a": np.triu(rng.uniform(1, 2, (3, 3))), "b": rng.normal(size=(3, 2))},
        lambda paddle, a, b: paddle.linalg.triangular_solve(a, b),
        lambda a, b: np.linalg.inv(np.triu(a)) @ b,
        grad=("a", "b"),
    ),
    Op("frozen_crash", drawn(a=3, b=3), lambda paddle, a, b: paddle.cross(a, b), np.cross, grad=("a", "b")),
    Op("unused_crash", drawn(x=(2, 4)), lambda paddle, x: paddle.unstack(x), lambda x: list(x), grad="x"),
    Op("lost_gradient", drawn(v=4), lambda paddle, v: paddle.diag(v), np.diag, grad="v"),
    Op(
        "lost_axis",
        drawn(x=(2, 5)),
        lambda paddle, x: paddle.kthvalue(x, 1, keepdim=True)[0],
        lambda x: x.min(-1, keepdims=True),
    ),
    Op("false_dtype", given(x=[3, 3, 1]), lambda paddle, x: paddle.unique(x), lambda x: np.array([1, 3])),
    Op(
        "false_shape",
        drawn(x=(5, 2, 2)),
        lambda paddle, x: paddle.linalg.slogdet(x),
        lambda x: np.array([np.sign(np.linalg.det(x)), np.log(abs(np.linalg.det(x)))]),
    ),
    Op("retired", drawn(x=3), lambda paddle, x: paddle.exp(x), lambda x: np.exp(x), grad="x"),
    Op(
        "rejects_pir_value",
        given(x=[1.0, 2.0]),
        lambda paddle, x: paddle.histogram_bin_edges(x, 2, 0.0, 4.0),
        lambda x: np.array([0.0, 2.0, 4.0]),
    ),
]
