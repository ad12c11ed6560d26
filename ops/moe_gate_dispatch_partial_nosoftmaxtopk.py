"""Dispatch to one range of the experts, for tokens that have chosen already. An expert's rows are in token order."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._moe import DTYPES, first_rows, gate, place_in_queue, scatter, top_k, x_grad

NAME = "moe_gate_dispatch_partial_nosoftmaxtopk"


def inputs(
    rng: Generator,
    tokens: int = 12,
    hidden: int = 16,
    experts: int = 6,
    k: int = 2,
    capacity: int = 3,
    local: Sequence[int] = (1, 5),
    use_pad: bool = True,
    reverse_token_drop: bool = False,
    idle: bool = False,
) -> dict[str, Any]:
    start, end = local
    scores = gate(rng, tokens, experts)
    # The first local expert is sure to overflow, unless the case wants all of them idle.
    scores[: capacity + 1, start] = 1.0
    if idle:
        scores[:, start:end] = 0.0
    scores = rng.permutation(scores)
    expert_id = rng.permuted(top_k(scores, None, k), axis=1)
    return {
        "x": rng.normal(size=(tokens, hidden)),
        "combine_weights": rng.uniform(0.1, 1.0, size=(tokens, k)).astype("float32"),
        "expert_id": expert_id,
        "k": k,
        "capacity": capacity,
        "num_experts": experts,
        "use_pad": use_pad,
        "expert_start_index": start,
        "expert_end_index": end,
        "reverse_token_drop": reverse_token_drop,
        "idle": idle,
    }


def written(outputs: Any, idle: bool) -> tuple[Any, ...]:
    """With no row to return, the kernel gives y one row and scatter_index_rev one element, and writes neither."""
    y, weights, scatter_index, scatter_index_rev, *counts = outputs
    return (weights, scatter_index, *counts) if idle else (y, weights, scatter_index, scatter_index_rev, *counts)


def call(paddle: Any, idle: bool, **arguments: Any) -> Any:
    return written(paddle.incubate.nn.functional.moe_gate_dispatch_partial_nosoftmaxtopk(**arguments), idle)


def reference(idle: bool, **arguments: Any) -> tuple[Any, ...]:
    return written(forward(**arguments), idle)


def forward(
    x: Any,
    combine_weights: Any,
    expert_id: Any,
    k: int,
    capacity: int,
    num_experts: int,
    use_pad: bool,
    expert_start_index: int,
    expert_end_index: int,
    reverse_token_drop: bool,
) -> tuple[Any, ...]:
    # The output named expert_offset holds these counts, and not their running sum as in moe_gate_dispatch.
    counts = np.bincount(expert_id.ravel(), minlength=num_experts)
    is_local = np.isin(np.arange(num_experts), range(expert_start_index, expert_end_index))
    place = place_in_queue(expert_id, "F")
    served = is_local[expert_id] & ((counts[expert_id] - 1 - place if reverse_token_drop else place) < capacity)
    local_counts = is_local * (counts if use_pad else np.minimum(counts, capacity))

    first, rows = first_rows(local_counts[is_local], capacity, use_pad)
    local_id = np.where(served, expert_id - expert_start_index, -1)
    y, scatter_index, token = scatter(x, first[local_id] + place_in_queue(local_id, "C"), served, rows)
    if not rows:
        y, token = np.zeros((1, x.shape[1])), np.zeros((), dtype="int32")
    return y, np.where(served, combine_weights, 0.0).astype("float32"), scatter_index, token, counts, local_counts


def backward(
    combine_weights_out: Any, scatter_index: Any, y_grad: Any, combine_weights_out_grad: Any, **unread: Any
) -> tuple[Any, Any]:
    weights_grad = np.where(combine_weights_out != 0, combine_weights_out_grad, 0.0)
    return x_grad(y_grad, scatter_index, combine_weights_out), weights_grad.astype("float32")


op = Op(
    NAME,
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "combine_weights"),
    api=f"paddle.incubate.nn.functional.{NAME}",
    fused=(NAME,),
    counterpart="Tested against a loop over each expert's queue, and by joining its ranges into moe_gate_dispatch.",
    stand_ins=[StandIn(NAME, forward, DTYPES), StandIn(f"{NAME}_grad", backward, DTYPES)],
)
