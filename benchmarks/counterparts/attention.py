"""Attention without a cache, and masked softmaxes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .rotary import rotate


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, **options: Any) -> Tensor:
    """Over [batch, heads, position, width]."""
    if mask is not None and mask.is_floating_point():
        mask = mask.to(q.dtype, copy=True)  # a slice may not be aligned as the GPU kernels need
    return F.scaled_dot_product_attention(q, k, v, mask, enable_gqa=q.shape[-3] != k.shape[-3], **options)


def scaled_dot_product_attention(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None, options: dict[str, Any]
) -> Tensor:
    options = {name: it for name, it in options.items() if name != "enable_gqa"}
    if not options.pop("training", True):
        options["dropout_p"] = 0.0
    q, k, v = (it.transpose(-3, -2) for it in (query, key, value))
    return attend(q, k, v, attn_mask, **options).transpose(-3, -2)


def gqa_attention(
    x: Tensor, wq: Tensor, wk: Tensor, wv: Tensor, wo: Tensor, cos: Tensor, sin: Tensor, mask: Tensor, grouped: bool
) -> Tensor:
    q, k, v = (torch.unflatten(x @ weight, -1, (-1, cos.shape[-1])).transpose(1, 2) for weight in (wq, wk, wv))
    q, k = (rotate(it, cos, sin, adjacent=False) for it in (q, k))
    if not grouped:
        k, v = (it.repeat_interleave(q.shape[1] // it.shape[1], 1) for it in (k, v))
    return attend(q, k, v, mask).transpose(1, 2).flatten(2) @ wo


def variable_length_memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    seq_lens: Tensor,
    kv_seq_lens: Tensor,
    scale: float | None,
    causal: bool,
    ragged: Sequence[int] | None,
    mask: Tensor | None = None,
    pre_cache_length: int = 0,
) -> Any:
    outs = []
    for row in range(len(query)):
        one, queries, keys = slice(row, row + 1), int(seq_lens[row]), int(kv_seq_lens[row]) + pre_cache_length
        added = None if mask is None else mask[one, :, :queries, :keys]
        if causal and added is not None:
            added = _hide_future(added)  # PyTorch takes a mask or is_causal, and not both
        q, k, v = query[one, :, :queries], key[one, :, :keys], value[one, :, :keys]
        outs.append(attend(q, k, v, added, is_causal=causal and added is None, scale=scale))
    return tuple(outs) if ragged else torch.cat(outs)


def softmax_mask_fuse(x: Tensor, mask: Tensor) -> Tensor:
    return F.softmax(x + mask, -1).to(x.dtype)


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    return F.softmax(_hide_future(x), -1)


def _hide_future(scores: Tensor) -> Tensor:
    return scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), -torch.inf)
