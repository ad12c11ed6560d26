"""A call that meets an empty cache once in each process, and whose dynamic mode leaves a new worker to the next."""

import numpy as np

from pirmatrix import Op

cache = {}


def cached(paddle, x):
    try:
        factor = cache["factor"]
    except KeyError:
        factor = cache["factor"] = 2.0
        np.seterr(under="warn")  # a change of state, after which the worker is replaced
    return paddle.scale(x, factor)


def inputs(rng):
    return {"x": rng.normal(size=3)}


def reference(x):
    return 2 * x


ops = [Op("cached", inputs, cached, reference)]
