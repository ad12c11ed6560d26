"""Adds each token's bfloat16 gradient to its row of an embedding table's gradient, in place."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import cast


def inputs(
    rng: np.random.Generator, tokens: Sequence[int] = (12,), rows: int = 7, width: int = 16, index_dtype: str = "int64"
) -> dict[str, Any]:
    return {
        # With more tokens than rows, some repeat. No token is the last row, which must stay as it is.
        "token_indices": rng.integers(rows - 1, size=tokens).astype(index_dtype),
        "main_grad_": rng.normal(size=(rows, width)),
        "out_grad": cast(rng.normal(size=(*tokens, width)), "bfloat16"),
    }


def call(paddle: Any, token_indices: Any, main_grad_: Any, out_grad: Any) -> Any:
    return paddle.incubate.nn.functional.embedding_grad_add_to_(token_indices, main_grad_, out_grad)


def reference(token_indices: Any, main_grad_: Any, out_grad: Any) -> Any:
    np.add.at(main_grad_, token_indices.ravel(), out_grad.reshape(-1, main_grad_.shape[1]))
    return main_grad_


op = Op(
    "embedding_grad_add_to_",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.embedding_grad_add_to_",
    fused=("embedding_grad_add_to",),
    inplace=("main_grad_",),
    counterpart="Tested against the gradient of Paddle's embedding, added to the table's gradient afterwards.",
    stand_ins=[StandIn("embedding_grad_add_to", reference, ("float16", "bfloat16", "float32", "float64"))],
)
