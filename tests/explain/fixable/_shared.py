import os

FACTOR = 2.0


def is_broken():
    return not os.environ.get("FIXED")


def twice(paddle, x):
    return paddle.scale(x, FACTOR)
