"""Models whose faults come and go with a variable, as they would with a release."""

import os
from pathlib import Path

from pirmatrix import Model

IS_NEW = "UPGRADED" in os.environ


def note(event):
    with Path(os.environ["EVENTS"]).open("a") as file:
        file.write(f"{event}\n")


def wrong_if(is_wrong, is_lazy=False):
    def build(paddle):
        class Net(paddle.nn.Layer):
            def forward(self, x):
                is_converted = paddle.base.dygraph.base.in_to_static_mode()
                if is_lazy and is_converted:
                    raise KeyError("no such head")
                return paddle.atan(x) * (2 if is_wrong and is_converted else 1)

        note("build")
        return Net()

    return build


def setup(paddle):
    note("setup")


def rows(rng):
    return {"x": rng.normal(size=(2, 3)).astype("float32")}


models = [
    Model("broken", wrong_if(IS_NEW), rows, setup=setup),
    Model("always_wrong", wrong_if(True), rows, setup=setup),
    Model("mended", wrong_if(not IS_NEW), rows),
    Model("raises", wrong_if(False, is_lazy=True), rows),
    Model("normed", lambda paddle: paddle.nn.LayerNorm(3), lambda rng: {"input": rows(rng)["x"]}),
]
