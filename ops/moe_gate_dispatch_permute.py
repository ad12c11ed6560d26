"""moe_gate_dispatch with padding, laid out for an all-to-all: y is [local expert, rank, capacity, hidden]."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._moe import DTYPES, dispatch, gate_grad, gate_inputs, x_grad


def inputs(
    rng: Generator,
    tokens: int = 12,
    hidden: int = 16,
    experts: int = 6,
    k: int = 2,
    capacity: int = 4,
    world_size: int = 3,
    bias: bool = False,
) -> dict[str, Any]:
    return gate_inputs(rng, tokens, hidden, experts, bias) | {"k": k, "capacity": capacity, "world_size": world_size}


def call(paddle: Any, **arguments: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.moe_gate_dispatch_permute(**arguments))


def reference(x: Any, gate_logits: Any, corr_bias: Any, k: int, capacity: int, world_size: int) -> tuple[Any, ...]:
    # Only y moves: scatter_index still counts rows in the order of the experts.
    y, *routing = dispatch(x, gate_logits, corr_bias, k, capacity, use_pad=True)
    return np.swapaxes(np.reshape(y, (world_size, -1, capacity, x.shape[1])), 0, 1), *routing


def backward(
    combine_weights: Any,
    scatter_index: Any,
    expert_id: Any,
    y_grad: Any,
    combine_weights_grad: Any,
    k: int,
    capacity: int,
    world_size: int,
) -> tuple[Any, Any]:
    local_experts, hidden = len(y_grad), y_grad.shape[-1]
    by_expert = y_grad.reshape(local_experts, world_size, capacity, hidden).swapaxes(0, 1).reshape(-1, hidden)
    return (
        x_grad(by_expert, scatter_index, combine_weights),
        gate_grad(combine_weights_grad, expert_id, combine_weights, local_experts * world_size),
    )


op = Op(
    "moe_gate_dispatch_permute",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "gate_logits"),
    api="paddle.incubate.nn.functional.moe_gate_dispatch_permute",
    fused=("moe_gate_dispatch_permute",),
    counterpart="Tested against a loop that serves one request at a time.",
    stand_ins=[
        StandIn("moe_gate_dispatch_permute", reference, DTYPES),
        StandIn("moe_gate_dispatch_permute_grad", backward, DTYPES),
    ],
)
