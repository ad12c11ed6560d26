"""The load-balancing loss of a gate: the sum over experts of their share of the requests times their mean score."""

from typing import Any

import autograd.numpy as np
from autograd.tracer import getval
from numpy.random import Generator

from pirmatrix import Op, StandIn

from ._moe import DTYPES, gate, top_k


def inputs(
    rng: Generator,
    tokens: int = 32,
    experts: int = 4,
    num_experts: int | None = None,
    moe_k: int = 2,
    use_group: bool = False,
    clip_min: float = 1e-6,
    counted: bool = False,
    tokens_mask: bool = False,
    dispatch_tokens: int = 0,
) -> dict[str, Any]:
    scores = gate(rng, tokens, experts)
    requests = np.sum(np.eye(experts, dtype="int64")[top_k(scores, None, moe_k)], axis=1)
    return {
        "gate_prob": scores.astype("float64"),
        "dispatch_mask": np.sum(requests, axis=0) if counted else requests,
        "tokens_mask": rng.permutation(np.arange(tokens) % 4 > 0).astype("float64") if tokens_mask else None,
        "dispatch_tokens_mask": rng.permutation(np.arange(dispatch_tokens) % 3 > 0) if dispatch_tokens else None,
        "num_experts": num_experts or experts,
        "use_group": use_group,
        "moe_k": moe_k,
        "clip_min": clip_min,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.cal_aux_loss(**arguments))


def reference(
    gate_prob: Any,
    dispatch_mask: Any,
    tokens_mask: Any,
    dispatch_tokens_mask: Any,
    num_experts: int,
    use_group: bool,
    moe_k: int,
    clip_min: float,
) -> tuple[Any, Any, Any]:
    # The masks only count tokens. They hide no row of gate_prob.
    mask = tokens_mask if dispatch_tokens_mask is None else dispatch_tokens_mask
    tokens = gate_prob.size / num_experts if mask is None else float(np.sum(mask))
    length = max(tokens, clip_min)
    share = np.sum(np.atleast_2d(dispatch_mask), axis=0) / length
    loss = np.sum(share * np.sum(gate_prob, axis=0) / length) * num_experts / (moe_k if use_group else 1)
    if tokens_mask is not None and len(mask) != len(gate_prob):
        # gate_prob is then one rank's part. By design, the loss is scaled up to all ranks and its gradient is not.
        loss = loss + (tokens / max(np.sum(tokens_mask), clip_min) - 1) * getval(loss)
    return loss, np.array(length), share


def backward(
    gate_prob: Any, seqlen_float: Any, ce: Any, l_aux_loss_grad: Any, num_experts: int, use_group: bool, moe_k: int
) -> Any:
    row = l_aux_loss_grad * ce / seqlen_float * num_experts / (moe_k if use_group else 1)
    return np.broadcast_to(row, gate_prob.shape)


op = Op(
    "cal_aux_loss",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("gate_prob",),
    api="paddle.incubate.nn.functional.cal_aux_loss",
    fused=("cal_aux_loss",),
    counterpart="Tested against the unfused version that Paddle has for XPUs, and on a gate in perfect balance.",
    stand_ins=[StandIn("cal_aux_loss", reference, DTYPES), StandIn("cal_aux_loss_grad", backward, DTYPES)],
)
