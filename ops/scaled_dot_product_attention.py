"""Attention over [batch, position, heads, width] tensors. Without a flash kernel, Paddle decomposes it."""

from typing import Any

import autograd.numpy as np

from pirmatrix import Op

from ._masked_attention import attend, causal_mask


def inputs(
    rng: Any,
    batch: int = 2,
    queries: int = 6,
    keys: int = 6,
    heads: int = 4,
    kv_heads: int | None = None,
    width: int = 8,
    mask: str | None = None,
    offset: float = 0.0,
    **options: Any,
) -> dict[str, Any]:
    """A `batch` of 0 leaves that axis out. `options` go to Paddle as they are, since older releases lack some."""
    lead = (batch,) if batch else ()
    added = rng.normal(offset, size=(*lead, 1, queries, keys))
    masks = {
        None: None,
        "additive": added,
        "bool": (added > offset) | (np.arange(keys) == 0),
        # Finite, because a row of -inf has no softmax.
        "masked_row": np.where(np.arange(queries)[:, None] == 1, -1e4, added),
    }
    return {
        "query": rng.normal(size=(*lead, queries, heads, width)),
        "key": rng.normal(size=(*lead, keys, kv_heads or heads, width)),
        "value": rng.normal(size=(*lead, keys, kv_heads or heads, width)),
        "attn_mask": masks[mask],
        "options": options,
    }


def call(paddle: Any, query: Any, key: Any, value: Any, attn_mask: Any, options: dict[str, Any]) -> Any:
    return paddle.nn.functional.scaled_dot_product_attention(query, key, value, attn_mask, **options)


def reference(query: Any, key: Any, value: Any, attn_mask: Any, options: dict[str, Any]) -> Any:
    if query.ndim == 3:
        return reference(query[None], key[None], value[None], attn_mask, options)[0]
    if options.get("is_causal"):
        attn_mask = causal_mask(query.shape[1], key.shape[1])
    elif attn_mask is not None and attn_mask.dtype == bool:
        attn_mask = np.where(attn_mask, 0.0, -np.inf)
    q, k, v = (np.swapaxes(it, 1, 2) for it in (query, key, value))
    return np.swapaxes(attend(q, k, v, attn_mask, options.get("scale")), 1, 2)


op = Op(
    "scaled_dot_product_attention",
    inputs,
    call,
    reference,
    grad=("query", "key", "value"),
    api="paddle.nn.functional.scaled_dot_product_attention",
    fused=("flash_attn", "memory_efficient_attention", "variable_length_memory_efficient_attention"),
    counterpart="Tested against scipy.special.softmax head by head, and against PyTorch's "
    "scaled_dot_product_attention, which takes heads before positions, has no `training`, and groups heads only with "
    "enable_gqa=True.",
)
