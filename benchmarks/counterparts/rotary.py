"""Rotary position embeddings, as products of complex numbers."""

from typing import Any

import torch
from torch import Tensor


def rotate(x: Tensor, cos: Tensor, sin: Tensor, adjacent: bool, blocks: int = 1) -> Tensor:
    """Pairs are neighbours, or half a block apart. Both features of a pair have the same entry in a table."""
    dtype = torch.promote_types(x.dtype, torch.float32)  # PyTorch has no complex bfloat16

    def pairs(it: Tensor) -> Tensor:
        it = it.to(dtype)
        return torch.unflatten(it, -1, (blocks, -1, 2)) if adjacent else torch.unflatten(it, -1, (blocks, 2, -1)).mT

    turn = torch.complex(pairs(cos)[..., 0], pairs(sin)[..., 0])
    turned = torch.view_as_real(torch.view_as_complex(pairs(x).contiguous()) * turn)
    return (turned if adjacent else turned.mT).flatten(-3).to(x.dtype)


def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None,
    v: Tensor | None,
    sin: Any,
    cos: Any,
    position_ids: Tensor | None,
    use_neox_rotary_style: bool,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Tensor | None, ...]:
    length, width = q.shape[0 if time_major else 1], q.shape[-1]
    if sin is None:
        like: dict[str, Any] = {"dtype": torch.promote_types(q.dtype, torch.float32), "device": q.device}
        speeds = rotary_emb_base ** (-torch.arange(0, width, 2, **like) / width)
        angles = torch.outer(torch.arange(length, **like), speeds).repeat_interleave(2, -1)
        cos, sin = angles.cos(), angles.sin()

    def per_token(table: Tensor) -> Tensor:
        table = table.view(-1, 1, width)
        table = table[None] if position_ids is None else table[position_ids]
        return table.transpose(0, 1) if time_major else table

    cos, sin = per_token(cos), per_token(sin)
    return tuple(None if x is None else rotate(x, cos, sin, use_neox_rotary_style) for x in (q, k, v))
