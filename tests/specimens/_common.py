import numpy as np

from pirmatrix import Op


def mode_of(x):
    name = type(x).__name__
    return {"Tensor": "dynamic", "Variable": "legacy"}.get(name, "pir")


def frozen(paddle, x):
    copy = paddle.assign(x)
    copy.stop_gradient = True
    return copy


def matrix(rng):
    return {"x": rng.normal(size=(4, 6)).astype(np.float32)}


def doubling(name, in_pir=None, *, before=None, reference=lambda x: 2 * x, inputs=matrix, **options):
    """An op that computes 2x. Under PIR it computes `in_pir(paddle, x)`, or first does `before(paddle)`."""

    def call(paddle, x):
        if mode_of(x) == "pir":
            if before:
                before(paddle)
            if in_pir:
                return in_pir(paddle, x)
        return paddle.scale(x, 2.0)

    return Op(name, inputs, call, reference, **options)
