"""Copies each token to its k best experts, as far as they have room, and says where it went and with what weight."""

from typing import Any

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
    use_pad: bool = True,
    bias: bool = False,
    scores: str = "probabilities",
) -> dict[str, Any]:
    return gate_inputs(rng, tokens, hidden, experts, bias, scores) | {"k": k, "capacity": capacity, "use_pad": use_pad}


def call(paddle: Any, **arguments: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.moe_gate_dispatch(**arguments))


def backward(
    combine_weights: Any,
    scatter_index: Any,
    expert_id: Any,
    y_grad: Any,
    combine_weights_grad: Any,
    k: int,
    capacity: int,
    use_pad: bool,
) -> tuple[Any, Any]:
    # The operator is not told the number of experts. This is how Paddle infers it, with or without padding.
    experts = len(y_grad) // capacity
    return (
        x_grad(y_grad, scatter_index, combine_weights),
        gate_grad(combine_weights_grad, expert_id, combine_weights, experts),
    )


op = Op(
    "moe_gate_dispatch",
    inputs=inputs,
    call=call,
    reference=dispatch,
    grad=("x", "gate_logits"),
    api="paddle.incubate.nn.functional.moe_gate_dispatch",
    fused=("moe_gate_dispatch",),
    counterpart="Tested against a loop that serves one request at a time, and against the unfused version that "
    "Paddle has for NPUs, which always pads and adds the bias to the weights.",
    stand_ins=[StandIn("moe_gate_dispatch", dispatch, DTYPES), StandIn("moe_gate_dispatch_grad", backward, DTYPES)],
)
