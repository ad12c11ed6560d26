"""Dropout, right and wrong, and a batch that the graph does not know."""

import dataclasses
import functools
import itertools

from pirmatrix import Op
from pirmatrix_ops import rng_state

calls = itertools.count(1)


def dropout(name, call):
    return dataclasses.replace(rng_state.op, name=name, call=lambda paddle, x, draw: call(paddle, x))


def right(paddle, x, p=rng_state.P):
    return paddle.nn.functional.dropout(x, p)


def own_seed(seeds, paddle, x):
    paddle.seed(next(seeds))
    return right(paddle, x)


def other_mask_backward(paddle, x):
    other = right(paddle, x)
    return right(paddle, x.detach()) + (other - other.detach())


ops = [
    dropout("right", right),
    dropout("wrong_rate", functools.partial(right, p=0.4)),
    dropout("unscaled", lambda paddle, x: paddle.scale(right(paddle, x), 1 - rng_state.P)),
    dropout("ignores_seed", functools.partial(own_seed, calls)),
    dropout("other_mask_backward", other_mask_backward),
    Op(
        "sees_batch",
        lambda rng: {"x": rng.normal(size=(3, 2))},
        lambda paddle, x: paddle.scale(x, float(x.shape[0])),
        lambda x: 3 * x,
    ),
]
