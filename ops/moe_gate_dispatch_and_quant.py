"""moe_gate_dispatch whose rows come out as float8, with a scale for each 128 columns. No backward."""

from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._float8 import quantise, uneven
from ._moe import dispatch, gate_inputs


def inputs(
    rng: np.random.Generator,
    tokens: int = 12,
    hidden: int = 256,
    experts: int = 6,
    k: int = 2,
    capacity: int = 4,
    use_pad: bool = True,
    use_pow2_scale: bool = False,
    bias: bool = False,
) -> dict[str, Any]:
    return gate_inputs(rng, tokens, hidden, experts, bias) | {
        "x": uneven(rng, (tokens, hidden)),
        "k": k,
        "capacity": capacity,
        "use_pad": use_pad,
        "use_pow2_scale": use_pow2_scale,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.moe_gate_dispatch_and_quant(**arguments))


def reference(
    x: Any, gate_logits: Any, corr_bias: Any, k: int, capacity: int, use_pad: bool, use_pow2_scale: bool
) -> tuple[Any, ...]:
    y, *routing = dispatch(x, gate_logits, corr_bias, k, capacity, use_pad)
    # The kernel gives an unused row the scale 1, which is what a block of zeros gets.
    return *quantise(y, use_pow2_scale), *routing


op = Op(
    "moe_gate_dispatch_and_quant",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.moe_gate_dispatch_and_quant",
    fused=("moe_gate_dispatch_and_quant",),
    counterpart="Tested against a loop that serves one request at a time, and a search for the nearest float8 value.",
    stand_ins=[StandIn("moe_gate_dispatch_and_quant", reference, ("bfloat16",))],
)
