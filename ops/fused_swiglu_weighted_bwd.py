"""The backward of `swiglu(o1) * probs`, as a function: both gradients, and the forward's result again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._maths import sigmoid

DTYPES = ("bfloat16", "float32", "float64", "int32", "int64")


def inputs(rng: np.random.Generator, shape: Sequence[int] = (4, 32), spread: float = 1.0) -> dict[str, Any]:
    *rows, width = shape
    return {
        "o1": rng.normal(0.0, spread, size=shape),
        "do2_s": rng.normal(size=(*rows, width // 2)),
        # The operator wants the last dimension, which the documented shape leaves out.
        "unzipped_probs": rng.uniform(0.1, 1.0, size=(*rows, 1)).astype("float32"),
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_swiglu_weighted_bwd(**arguments)


def reference(o1: Any, do2_s: Any, unzipped_probs: Any) -> tuple[Any, Any, Any]:
    gate, value = np.split(o1, 2, axis=-1)
    opening = sigmoid(gate)
    silu, slope = gate * opening, opening * (1 + gate * (1 - opening))
    do2 = do2_s * unzipped_probs
    do1 = np.concatenate([do2 * value * slope, do2 * silu], axis=-1)
    probs_grad = np.sum(do2_s * silu * value, axis=-1, keepdims=True)
    return do1, probs_grad.astype("float32"), silu * value * unzipped_probs


op = Op(
    "fused_swiglu_weighted_bwd",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_swiglu_weighted_bwd",
    fused=("fused_swiglu_weighted_bwd",),
    counterpart="Tested against Paddle's autograd through the unfused silu and products. PyTorch has no such function.",
    stand_ins=[StandIn("fused_swiglu_weighted_bwd", reference, DTYPES)],
)
