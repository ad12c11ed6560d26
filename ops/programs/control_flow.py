"""Branches and loops that depend on tensors."""

from typing import Any

import paddle
from paddle import Tensor

TABLE = paddle.to_tensor([2.0, 3.0])


def if_else(x: Tensor) -> Tensor:
    if x.sum() > 0:
        y = paddle.tanh(x) * 2
    else:
        y = x * x
    return y + x


def if_without_else(x: Tensor) -> Tensor:
    y = paddle.sin(x)
    if x.sum() > 0:
        y = y * x
    return y


def elif_chain(x: Tensor) -> Tensor:
    if x.sum() > 2:
        y = paddle.sin(x)
    elif x.sum() > 0:
        y = paddle.exp(x)
    else:
        y = -x
    return y * x


def early_return(x: Tensor) -> Tensor:
    if x.sum() > 0:
        return x * x
    return paddle.cos(x)


def conditional_expression(x: Tensor) -> Tensor:
    return paddle.exp(x) if x.sum() > 0 and x.max() < 2 else x * 3


def branch_returns_input(x: Tensor) -> Tensor:
    y = x
    if x.sum() > 0:
        y = x * x
    return y


def branch_picks_layer(first: Any, second: Any, x: Tensor) -> Tensor:
    if x.sum() > 0:
        return first(x)
    return second(x)


def branch_writes_slice(x: Tensor) -> Tensor:
    y = x * 2
    if x.sum() > 0:
        y[0] = x[1] * x[1]
    return y


def branch_rank(x: Tensor) -> Tensor:
    if x.sum() > 0:
        y = x.flatten()
    else:
        y = x * 2
    return y.sum()


def while_loop(x: Tensor, limit: float) -> Tensor:
    y = x * x + 1
    while y.sum() < limit:
        y = y * 1.5 + x * x
    return y


def while_with_break(x: Tensor, steps: Tensor) -> Tensor:
    count = paddle.zeros([], "int64")
    while count < steps:
        x = x * 1.5
        if x.sum() > 6:
            break
        count = count + 1
    return x


def while_swaps(x: Tensor, y: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
    count = paddle.zeros([], "int64")
    while count < steps:
        x, y = y, x + paddle.sin(y)
        count = count + 1
    return x, y


def for_range(x: Tensor, steps: Tensor) -> Tensor:
    y = x
    for _ in range(steps):
        y = paddle.tanh(y) * x
    return y


def for_with_continue(x: Tensor, steps: Tensor) -> Tensor:
    total = paddle.zeros_like(x)
    for step in range(steps):
        if step == 1:
            continue
        total = total + x * x
    return total


def for_over_rows(x: Tensor) -> Tensor:
    total = paddle.zeros([x.shape[1]], x.dtype)
    for row in x:
        total = total * 0.5 + row * row
    return total


def loop_collects(x: Tensor, steps: Tensor) -> Tensor:
    states = []
    for _ in range(steps):
        x = paddle.sin(x)
        states.append(x)
    return paddle.stack(states)


def loop_over_layer(cell: Any, x: Tensor, steps: Tensor) -> Tensor:
    for _ in range(steps):
        x = paddle.tanh(cell(x))
    return x


def nested_loops(x: Tensor, steps: Tensor) -> Tensor:
    y = x
    for _ in range(steps):
        for _inner in range(steps):
            y = paddle.sin(y) + x
    return y


def branch_in_loop(x: Tensor, steps: Tensor) -> Tensor:
    for _ in range(steps):
        if x.sum() > 2:
            x = x * 0.25
        else:
            x = x * x + 1
    return x


def loop_in_branch(x: Tensor, steps: Tensor) -> Tensor:
    y = x * 2
    if x.sum() > 0:
        for _ in range(steps):
            y = paddle.sin(y) * x
    return y


def cond(x: Tensor, y: Tensor) -> Tensor:
    return paddle.static.nn.cond(x.sum() > 0, lambda: x * y, lambda: paddle.exp(y))


def nested_cond(x: Tensor, y: Tensor) -> Tensor:
    def inner() -> Tensor:
        return paddle.static.nn.cond(y.sum() > 0, lambda: x * y, lambda: x - y)

    return paddle.static.nn.cond(x.sum() > 0, inner, lambda: paddle.sin(y))


def cond_with_two_results(x: Tensor) -> Any:
    y = paddle.exp(x)
    return paddle.static.nn.cond(x.sum() > 0, lambda: (y, y * x), lambda: (x * 2, y))


def _doubled_table() -> Tensor:
    return TABLE * 2.0


def _zeros() -> Tensor:
    return paddle.zeros([2])


def cond_captures_tensor(flag: Tensor) -> Tensor:
    return paddle.static.nn.cond(flag, _doubled_table, _zeros)


def static_while_loop(x: Tensor, weight: Tensor, steps: Tensor) -> Tensor:
    def step(count: Tensor, y: Tensor) -> list[Tensor]:
        return [count + 1, paddle.tanh(y * weight)]

    return paddle.static.nn.while_loop(lambda count, y: count < steps, step, [paddle.zeros([], "int64"), x * 2])[1]


def switch_case(x: Tensor, index: Tensor) -> Tensor:
    return paddle.static.nn.switch_case(index, {0: lambda: x * x, 1: lambda: paddle.sin(x)}, lambda: -x)
