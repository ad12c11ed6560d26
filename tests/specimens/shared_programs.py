"""Ops that show whether cases share a program, and whether anything is left of the run before."""

import os
from pathlib import Path

import numpy as np
from _common import matrix, mode_of

from pirmatrix import Op


def note(what):
    with Path(os.environ["NOTES"]).open("a") as file:
        print(what, file=file)


def pair(rng):
    return {"x": rng.normal(size=(4, 6)), "y": rng.normal(size=(4, 6))}


def counted(paddle, x, y):
    note(f"counted {mode_of(x)}")
    return paddle.scale(paddle.concat([x, y]), 2.0)


def drawing(paddle, x):
    note(f"drawing {mode_of(x)}")
    return paddle.nn.functional.dropout(x, 0.0)


def reads_before_writing(paddle, x, y):
    """In a program it returns what a buffer held, and then leaves the right answer in that buffer."""
    if mode_of(x) == "dynamic":
        return paddle.assign(x), paddle.assign(y)
    buffer = paddle.empty(x.shape, x.dtype)
    held = paddle.scale(buffer, 1.0)
    paddle.assign(x, buffer)
    return held, paddle.assign(y)


def refuses_large(paddle, x):
    """The index is 0 for ordinary values, and out of range for large ones."""
    index = paddle.cast(paddle.floor(paddle.scale(paddle.abs(paddle.flatten(x)), 0.01)), "int64")
    return paddle.index_select(x, index)


def wrong(paddle, x):
    note(f"wrong {mode_of(x)} {os.getpid()}")
    return paddle.scale(x, 3.0 if mode_of(x) == "pir" else 2.0)


ops = [
    Op("counted", pair, counted, lambda x, y: 2 * np.concatenate([x, y]), grad=["x"]),
    Op("drawing", matrix, drawing, lambda drawn, x: x, random=True),
    Op("reads_before_writing", pair, reads_before_writing, lambda x, y: (x, y)),
    Op("refuses_large", matrix, refuses_large),
    Op("wrong", matrix, wrong, lambda x: 2 * x),
]
