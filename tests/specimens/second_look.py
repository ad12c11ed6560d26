"""Faulty ops that note each call, so that a test can see what was run again, and where."""

import operator
import os
import threading
from pathlib import Path

from pirmatrix import Op

from ._common import mode_of


def noted(name, call, grad=(), **more):
    def noting(paddle, x, y):
        with Path(f"{name}.calls").open("a") as file:
            print(mode_of(x), os.getpid(), file=file)
        return call(paddle, x, y)

    return Op(name, lambda rng: {"x": rng.normal(size=3), "y": rng.normal(size=3)}, noting, grad=grad, **more)


def crashing(when):
    def call(paddle, x, y):
        if mode_of(x) == "pir" and when(x.stop_gradient, y.stop_gradient):
            os.abort()
        return paddle.add(x, y), paddle.subtract(x, y)

    return call


def rare_coin(paddle, x, y):
    """Under PIR it always lands on the side that dynamic mode seldom sees."""
    side = paddle.full([1], 0.99) if mode_of(x) == "pir" else paddle.rand([1])
    return paddle.cast(side > 0.85, "float64")


def wrong_once(paddle, x, y):
    is_first = mode_of(x) == "pir" and Path("wrong_once.calls").read_text().count("pir") == 1
    return paddle.scale(x, 3.0 if is_first else 2.0)


def crashes_once_then_raises(paddle, x, y):
    if mode_of(x) != "pir":
        return paddle.add(x, y)
    if Path("crashes_once_then_raises.calls").read_text().count("pir") == 1:
        os.abort()
    return paddle.reshape(x, [2])


def leaves_threads(paddle, x, y):
    for _ in range(700 * (mode_of(x) == "legacy")):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    return paddle.add(x, y)


ops = [
    noted("a_crash_with_any_frozen", crashing(operator.ne), ("x", "y")),
    noted("b_crash_with_y_frozen", crashing(lambda x, y: y and not x), ("x", "y")),
    noted("wrong", lambda paddle, x, y: paddle.scale(x, 3.0 if mode_of(x) == "pir" else 2.0)),
    noted("wrong_in_every_mode", lambda paddle, x, y: paddle.scale(x, 3.0), reference=lambda x, y: 2 * x),
    noted("leaves_threads", leaves_threads),
    noted("wrong_once", wrong_once),
    noted("crashes_once_then_raises", crashes_once_then_raises),
    noted("rare_coin", rare_coin),
]
