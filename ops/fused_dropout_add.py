"""dropout(x) + y."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op

from ._draws import away_from_zero, dropout_factor


def inputs(
    rng: Generator,
    shape: Sequence[int] = (32, 64),
    p: float = 0.25,
    training: bool = True,
    mode: str = "upscale_in_train",
) -> dict[str, Any]:
    return {"x": away_from_zero(rng, shape), "y": rng.normal(size=shape), "p": p, "training": training, "mode": mode}


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_dropout_add(**arguments)


def reference(drawn: list[Any], x: Any, y: Any, **options: Any) -> Any:
    return x * dropout_factor(abs(drawn[0] - y) > 0.5, **options) + y


op = Op(
    "fused_dropout_add",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "y"),
    api="paddle.incubate.nn.functional.fused_dropout_add",
    fused=("fused_dropout_add",),
    counterpart="Tested against the dropout of Paddle and of PyTorch, plus y. PyTorch's has only the upscale_in_train "
    "mode.",
    random=True,
)
