"""Brings the experts' rows back to their tokens: y[t] is the sum over j of weights[t, j] * x[scatter_index[t, j]]."""

from typing import Any

import autograd.numpy as np
import numpy
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._moe import DTYPES


def inputs(
    rng: Generator, tokens: int = 6, hidden: int = 8, k: int = 2, rows: int = 10, repeats: bool = False
) -> dict[str, Any]:
    # The kernel reads scatter_index as [tokens, k], though the docstring says [k, tokens].
    row = rng.integers(rows, size=tokens * k) if repeats else rng.permutation(max(rows, tokens * k))[: tokens * k]
    # As after a dispatch, a request that found no room has row 0 and weight 0.
    served = (row < rows).reshape(tokens, k)
    return {
        "x": rng.normal(size=(rows, hidden)),
        "combine_weights": served * rng.uniform(0.1, 1.0, size=(tokens, k)),
        "scatter_index": (served * row.reshape(tokens, k)).astype("int32"),
    }


def call(paddle: Any, x: Any, combine_weights: Any, scatter_index: Any) -> Any:
    return paddle.incubate.nn.functional.moe_combine(x, combine_weights, scatter_index)


def reference(x: Any, combine_weights: Any, scatter_index: Any) -> Any:
    return np.sum(combine_weights[..., None] * x[scatter_index], axis=1)


def backward(x: Any, combine_weights: Any, scatter_index: Any, y_grad: Any) -> tuple[Any, Any]:
    x_grad = np.zeros_like(x)
    numpy.add.at(x_grad, scatter_index, combine_weights[..., None] * y_grad[:, None])
    # Paddle infers [tokens, k, hidden] for the weights' gradient, and the real kernel fills that: nothing sums it.
    return x_grad, y_grad[:, None] * x[scatter_index]


op = Op(
    "moe_combine",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "combine_weights"),
    api="paddle.incubate.nn.functional.moe_combine",
    fused=("moe_combine",),
    counterpart="Tested against Paddle's matmul with a dense matrix of the weights, and as the inverse of a dispatch.",
    stand_ins=[StandIn("moe_combine", reference, DTYPES), StandIn("moe_combine_grad", backward, DTYPES)],
)
