"""Attention over a padded batch, in which each sequence has its own number of queries and of keys. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._maths import softmax

NAME = "variable_length_memory_efficient_attention"
MASKED = -1e4


def inputs(
    rng: np.random.Generator,
    lengths: Sequence[int] = (6, 6),
    kv_lengths: Sequence[int] | None = None,
    heads: int = 2,
    kv_heads: int | None = None,
    head_dim: int = 16,
    value_dim: int | None = None,
    mask: str = "none",
    mask_offset: float = 0.0,
    scale: float | None = None,
    causal: bool = False,
    pre_cache_length: int = 0,
) -> dict[str, Any]:
    kv_lengths = kv_lengths or lengths
    batch, queries, keys = len(lengths), max(lengths), max(kv_lengths) + pre_cache_length
    arguments: dict[str, Any] = {
        "query": rng.normal(size=(batch, heads, queries, head_dim)),
        "key": rng.normal(size=(batch, kv_heads or heads, keys, head_dim)),
        "value": rng.normal(size=(batch, kv_heads or heads, keys, value_dim or head_dim)),
        "seq_lens": np.array(lengths, dtype="int32")[:, None],
        "kv_seq_lens": np.array(kv_lengths, dtype="int32")[:, None],
        "scale": scale,
        "causal": causal,
        "ragged": tuple(lengths) if min(lengths) < queries else None,
    }
    if mask != "none":
        size = (batch, 1, queries, keys)
        hidden = (rng.random(size) < 0.3) & (np.arange(keys) > 0)
        arguments["mask"] = np.where(hidden, MASKED, rng.normal(mask_offset, size=size))
        if mask == "hides_row":
            # With a zero query the row's scores are exactly MASKED, so float32 loses nothing in the sum.
            arguments["mask"][:, :, 1] = MASKED
            arguments["query"][:, :, 1] = 0.0
    if pre_cache_length:
        arguments["pre_cache_length"] = pre_cache_length
    return arguments


def call(paddle: Any, ragged: Sequence[int] | None, **arguments: Any) -> Any:
    out = paddle.incubate.nn.functional.variable_length_memory_efficient_attention(**arguments)
    if ragged is None:
        return out
    # The kernel does not write the rows of padding.
    return tuple(paddle.slice(out, [0, 2], [row, 0], [row + 1, length]) for row, length in enumerate(ragged))


def attend(
    query: Any,
    key: Any,
    value: Any,
    seq_lens: Any,
    kv_seq_lens: Any,
    scale: float | None,
    causal: bool,
    mask: Any = None,
    pre_cache_length: int = 0,
) -> Any:
    # Consecutive query heads share a key and value head.
    key, value = (np.repeat(t, query.shape[1] // t.shape[1], axis=1) for t in (key, value))
    scores = query @ key.swapaxes(2, 3) * (query.shape[-1] ** -0.5 if scale is None else scale)
    rows, columns = np.ogrid[: query.shape[2], : key.shape[2]]
    visible = columns < kv_seq_lens.reshape(-1, 1, 1, 1) + pre_cache_length
    if causal:
        # The triangle starts at the first key, however many more keys there are than queries.
        visible = visible & (columns <= rows)
    out = softmax(np.where(visible, scores if mask is None else scores + mask, -np.inf)) @ value
    return np.where(rows < seq_lens.reshape(-1, 1, 1, 1), out, 0.0)


def reference(ragged: Sequence[int] | None, **arguments: Any) -> Any:
    out = attend(**arguments)
    return out if ragged is None else tuple(out[row : row + 1, :, :length] for row, length in enumerate(ragged))


op = Op(
    NAME,
    inputs=inputs,
    call=call,
    reference=reference,
    api=f"paddle.incubate.nn.functional.{NAME}",
    fused=(NAME,),
    counterpart="Tested on each unpadded sequence against Paddle's matmul and softmax, and against PyTorch's "
    "scaled_dot_product_attention, which has the same layout and causal triangle, but takes no lengths.",
    stand_ins=[StandIn(NAME, attend, ("float16", "bfloat16", "float32"))],
)
