"""`paddle.static.nn`: branches, loops and Python functions. Each usage supplies the functions that the API calls."""

from typing import Any

import numpy as np

from .. import allowances as allow
from ..counterparts import only_if
from ..record import Namespace

api = Namespace("paddle.static.nn")


def two_branches(paddle: Any, cond: Any, x: Any, choice: Any) -> Any:
    return cond(choice, lambda: x * 2, lambda: x * x)


def first_that_holds(paddle: Any, case: Any, x: Any, first: Any, second: Any) -> Any:
    return case([(first, lambda: x * 2), (second, lambda: x * x)], default=lambda: x * 3)


def numbered_branches(paddle: Any, switch_case: Any, x: Any, index: Any) -> Any:
    return switch_case(index, {1: lambda: x * 2, 4: lambda: x * x}, default=lambda: x * 3)


def repeated_sine(paddle: Any, while_loop: Any, x: Any, count: int) -> Any:
    start = paddle.zeros([1], "int64")
    return while_loop(lambda step, _: step < count, lambda step, it: [step + 1, it.sin()], [start, x * 2])[1]


def _one(choice: Any) -> Any:
    only_if(choice.size == 1, "a choice that is not one number")
    return choice.item()


def _repeated_sine(x: Any, count: int) -> Any:
    return np.sin(_repeated_sine(x, count - 1)) if count else x * 2


api(
    "cond",
    "f32[3], bool[1]{True}",
    otherwise="f32[3], bool[1]{False}",
    usage=two_branches,
    inert={"return_names": "It names the results in messages, and for `to_static`"},
    numpy=lambda x, choice: x * (2 if _one(choice) else x),
)
api(
    "case",
    "f32[3], bool[1]{False}, bool[1]{True}",
    otherwise="f32[3], bool[1]{False}, bool[1]{False}",
    usage=first_that_holds,
    numpy=lambda x, first, second: x * (2 if _one(first) else x if _one(second) else 3),
)
api(
    "switch_case",
    "f32[3], i32[1]{4}",
    otherwise="f32[3], i32[1]{2}",
    usage=numbered_branches,
    numpy=lambda x, index: x * {1: 2, 4: x}.get(_one(index), 3),
)
api(
    "while_loop",
    "f32[3], 2",
    usage=repeated_sine,
    inert={"is_test": "It only lets legacy mode free what a backward pass would need"},
    numpy=_repeated_sine,
)


def tripled(paddle: Any, static_pylayer: Any, x: Any) -> Any:
    return static_pylayer(lambda it: it * 3, [x], backward_fn=lambda grad: grad * 3) + 1


api("static_pylayer", "f32[3]", usage=tripled, allows=[allow.STATIC_ONLY], numpy=lambda x: x * 3 + 1)
