"""Ops whose faults spread or grow, or that are checked less, when WORSE is set."""

import os

from pirmatrix import Op

from ._common import frozen, mode_of

WORSE = "WORSE" in os.environ


def leaning(paddle, x, by):
    """x, with a gradient that is off by this share under PIR."""
    return x + paddle.scale(x - frozen(paddle, x), by if mode_of(x) == "pir" else 0.0)


def sum_of(name, call=lambda paddle, a, b: a + b, rows=3, grad=("a", "b")):
    return Op(name, lambda rng: {key: rng.normal(size=(rows, 5)) for key in "ab"}, call, lambda a, b: a + b, grad=grad)


def refused(paddle, a, b, always=False, otherwise=False):
    if mode_of(a) == "pir" and not a.stop_gradient and (always or b.stop_gradient):
        return paddle.cast(a, "nothing") if otherwise else paddle.reshape(a, [-1, -1])
    return a + b


ops = [
    sum_of("unchanged", lambda paddle, a, b: leaning(paddle, a, 0.001) + b),
    sum_of("slightly_larger", lambda paddle, a, b: leaning(paddle, a, 0.003 if WORSE else 0.001) + b),
    sum_of("much_larger", lambda paddle, a, b: leaning(paddle, a, 0.5 if WORSE else 0.001) + b),
    sum_of("other_gradient", lambda paddle, a, b: leaning(paddle, a, 0.001) + leaning(paddle, b, 0.001 * WORSE)),
    sum_of("other_variant", lambda paddle, a, b: leaning(paddle, a, 0.001 * (WORSE or b.stop_gradient)) + b),
    sum_of("to_nan", lambda paddle, a, b: paddle.scale(a + b, float("nan") if WORSE else 1.5)),
    sum_of("raises_always", lambda paddle, a, b: refused(paddle, a, b, always=WORSE)),
    sum_of("raises_otherwise", lambda paddle, a, b: refused(paddle, a, b, otherwise=WORSE)),
    sum_of("fewer_elements", rows=2 if WORSE else 3),
    sum_of("fewer_gradients", grad="a" if WORSE else ("a", "b")),
]
