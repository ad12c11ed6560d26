"""Calls whose two programs differ, or rightly agree, in ways that need no kernel to see."""

import autograd.numpy as np

from pirmatrix import Op


def inputs(rng):
    return {"x": rng.normal(size=(3, 3)).astype("float32"), "y": rng.normal(size=(3, 3)).astype("float32")}


def in_pir(x):
    return "pir" in type(x).__module__


def norm(paddle, x, y, epsilon=1e-5):
    return paddle.nn.functional.layer_norm(x, 3, epsilon=epsilon), paddle.concat([x, y], 1)


def branches(paddle, x, y):
    """The two autograds order these backward operators differently, and save different values for them."""
    return paddle.reshape(x, [9]) * 0.1, paddle.reshape(y, [9]) * 3.0


def swapped(paddle, x, y):
    return paddle.atan2(y, x) if in_pir(x) else paddle.atan2(x, y)


def specimen(name, call, reference=None, inputs=inputs):
    return Op(name, inputs=inputs, call=call, reference=reference, grad=("x", "y"))


def half_inputs(rng):
    return {name: array.astype("float16") for name, array in inputs(rng).items()}


ops = [
    specimen("right", lambda paddle, x, y: paddle.atan2(x, y), lambda x, y: np.arctan2(x, y)),
    specimen("right_with_two_outputs", lambda paddle, x, y: norm(paddle, x, y)),
    specimen("right_with_branches", branches),
    specimen("swapped_operand", swapped, lambda x, y: np.arctan2(x, y)),
    specimen("changed_attribute", lambda paddle, x, y: norm(paddle, x, y, 1e-3 if in_pir(x) else 1e-5)),
    specimen("wrong_shape", lambda paddle, x, y: paddle.concat([x, y], 0), lambda x, y: np.concatenate([x, y], 1)),
    specimen(
        "no_half_kernel", lambda paddle, x, y: paddle.nn.functional.softmax(paddle.concat([x, y])), inputs=half_inputs
    ),
    specimen("no_api", lambda paddle, x, y: paddle.no_such_function(x, y)),
    specimen("no_method", lambda paddle, x, y: x.no_such_method(y)),
]
