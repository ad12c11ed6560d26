"""Rotary position embedding of q, and optionally of k and v."""

from typing import Any

import numpy as np
from autograd import make_vjp

from pirmatrix import Op, StandIn

from ._rotary import fused_rope, rotation_angles

DTYPES = ("float16", "bfloat16", "float32", "float64")


def inputs(
    rng: np.random.Generator,
    batch: int = 2,
    seq_len: int = 5,
    heads: int = 4,
    kv_heads: int | None = None,
    head_dim: int = 8,
    operands: str = "qkv",
    table_rank: int = 4,
    position_ids: bool = False,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float | None = None,
) -> dict[str, Any]:
    """`operands` names those of q, k and v that are passed. `table_rank` is that of sin and cos, or 0 for none."""
    tokens = (seq_len, batch) if time_major else (batch, seq_len)
    arguments: dict[str, Any] = {
        name: rng.normal(size=(*tokens, count, head_dim)) if name in operands else None
        for name, count in {"q": heads, "k": kv_heads or heads, "v": kv_heads or heads}.items()
    }

    table_len = 3 * seq_len if position_ids else seq_len
    # Not the default base, or a kernel that ignored the tables would pass.
    angles = rotation_angles(np.arange(table_len), head_dim, adjacent=use_neox_rotary_style, base=20.0)
    if table_rank == 4:
        angles = angles[None, :, None]
    arguments |= {
        "sin": np.sin(angles) if table_rank else None,
        "cos": np.cos(angles) if table_rank else None,
        "position_ids": rng.integers(table_len, size=(batch, seq_len), dtype=np.int64) if position_ids else None,
        "use_neox_rotary_style": use_neox_rotary_style,
    }

    # 2.6 has neither keyword. Its kernel also reads k and v as if they had q's heads, past their end, so a case with
    # fewer names `time_major` in order to be absent there.
    if time_major or kv_heads not in (None, heads):
        arguments["time_major"] = time_major
    if rotary_emb_base is not None:
        arguments["rotary_emb_base"] = rotary_emb_base
    return arguments


def call(paddle: Any, q: Any, k: Any, v: Any, **options: Any) -> tuple[Any, ...]:
    results = paddle.incubate.nn.functional.fused_rotary_position_embedding(q, k, v, **options)
    # What stands for the result of an operand that was not passed is unspecified.
    return tuple(None if operand is None else result for operand, result in zip((q, k, v), results, strict=True))


def backward(out_q_grad: Any, out_k_grad: Any, out_v_grad: Any, **options: Any) -> tuple[Any, ...]:
    def pulled_back(grad: Any) -> Any:
        # The rotation is linear, so any point of the right shape will do.
        return make_vjp(lambda x: fused_rope(x, None, None, **options)[0])(grad)[0](grad)

    return tuple(None if grad is None else pulled_back(grad) for grad in (out_q_grad, out_k_grad, out_v_grad))


op = Op(
    "fused_rotary_position_embedding",
    inputs=inputs,
    call=call,
    reference=fused_rope,
    grad=("q", "k", "v"),
    api="paddle.incubate.nn.functional.fused_rotary_position_embedding",
    fused=("fused_rotary_position_embedding",),
    counterpart="Tested against Paddle's unfused ops, and a complex product in PyTorch. Here NeoX style means "
    "adjacent pairs, unlike in transformers' Llama.",
    stand_ins=[
        StandIn("fused_rotary_position_embedding", fused_rope, DTYPES),
        StandIn("fused_rotary_position_embedding_grad", backward, DTYPES),
    ],
)
