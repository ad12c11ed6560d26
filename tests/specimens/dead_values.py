"""An op whose backward leaves a block's arguments in garbage, and then one that looks for them."""

import gc
import weakref

from pirmatrix import Op

from ._common import mode_of

borrowed = []


def watch_block_arguments(paddle):
    def noting(loop):
        arguments = own(loop)
        borrowed.extend(map(weakref.ref, arguments))
        return arguments

    kind = paddle.base.core.pir.WhileOp
    own, kind.block_arguments = kind.block_arguments, noting
    gc.disable()  # or it might clear them by chance


def loops(paddle, x):
    start = [paddle.zeros([1], "int64"), x * 1]
    return paddle.static.nn.while_loop(lambda step, y: step < 2, lambda step, y: [step + 1, y * 2], start)[1]


def then_finds_none(paddle, x):
    if mode_of(x) == "pir":
        assert borrowed
        assert all(it() is None for it in borrowed)
    return paddle.scale(x, 2.0)


ops = [
    Op(call.__name__, lambda rng: {"x": rng.normal(size=3)}, call, grad="x", setup=watch_block_arguments)
    for call in (loops, then_finds_none)
]
