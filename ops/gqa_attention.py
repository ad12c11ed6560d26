"""A Llama attention block from primitive ops: projections, rope, grouped attention and a float32 softmax."""

from typing import Any

import autograd.numpy as np

from pirmatrix import Op

from ._masked_attention import attend, causal_mask


def inputs(
    rng: Any,
    batch: int = 2,
    length: int = 6,
    heads: int = 4,
    kv_heads: int = 2,
    width: int = 8,
    hidden: int = 12,
    start: int = 0,
    padding: int = 0,
    grouped: bool = True,
) -> dict[str, Any]:
    angles = np.outer(start + np.arange(length), np.tile(1e4 ** (-np.arange(0, width, 2) / width), 2))
    mask = np.tile(causal_mask(length, length), (batch, 1, 1, 1))
    # Left padding masks the first sequence's first rows fully, so the mask is finite.
    mask[0, :, :, :padding] = -np.inf
    return {
        "x": rng.normal(size=(batch, length, hidden)),
        "wq": rng.normal(scale=hidden**-0.5, size=(hidden, heads * width)),
        "wk": rng.normal(scale=hidden**-0.5, size=(hidden, kv_heads * width)),
        "wv": rng.normal(scale=hidden**-0.5, size=(hidden, kv_heads * width)),
        "wo": rng.normal(scale=(heads * width) ** -0.5, size=(heads * width, hidden)),
        "cos": np.cos(angles),
        "sin": np.sin(angles),
        "mask": np.maximum(mask, -1e4).astype("float32"),
        "grouped": grouped,
    }


def call(paddle: Any, x: Any, wq: Any, wk: Any, wv: Any, wo: Any, cos: Any, sin: Any, mask: Any, grouped: bool) -> Any:
    length, width = cos.shape
    heads, kv_heads = wq.shape[1] // width, wk.shape[1] // width
    group = heads // kv_heads

    def project(weight: Any, count: int) -> Any:
        return paddle.matmul(x, weight).reshape([-1, length, count, width]).transpose([0, 2, 1, 3])

    def rope(it: Any) -> Any:
        return it * cos + paddle.concat([-it[..., width // 2 :], it[..., : width // 2]], axis=-1) * sin

    q, k, v = rope(project(wq, heads)), rope(project(wk, kv_heads)), project(wv, kv_heads)
    k, v = k.unsqueeze(2), v.unsqueeze(2)
    if grouped:
        # matmul broadcasts each key and value head over its group of query heads.
        q, mask = q.reshape([-1, kv_heads, group, length, width]), mask.unsqueeze(1)
    else:
        k, v = (it.tile([1, 1, group, 1, 1]).reshape([-1, heads, length, width]) for it in (k, v))
    scores = paddle.matmul(q, k, transpose_y=True).astype("float32") * width**-0.5 + mask
    out = paddle.matmul(paddle.nn.functional.softmax(scores).astype(x.dtype), v)
    out = out.reshape([-1, heads, length, width]).transpose([0, 2, 1, 3])
    return paddle.matmul(out.reshape([-1, length, heads * width]), wo)


def reference(x: Any, wq: Any, wk: Any, wv: Any, wo: Any, cos: Any, sin: Any, mask: Any, grouped: bool) -> Any:
    """One answer for both values of `grouped`, so that the two must agree."""
    batch, (length, width) = len(x), cos.shape

    def rope(it: Any) -> Any:
        return it * cos + np.concatenate([-it[..., width // 2 :], it[..., : width // 2]], axis=-1) * sin

    q, k, v = (np.swapaxes(np.reshape(np.matmul(x, w), (batch, length, -1, width)), 1, 2) for w in (wq, wk, wv))
    out = attend(rope(q), rope(k), v, mask)
    return np.matmul(np.reshape(np.swapaxes(out, 1, 2), (batch, length, -1)), wo)


op = Op(
    "gqa_attention",
    inputs,
    call,
    reference,
    grad=("x", "wq", "wk", "wv", "wo"),
    counterpart="Tested against scipy.special.softmax head by head and PyTorch's scaled_dot_product_attention, with "
    "rope as a complex product; LlamaAttention in transformers stores its weights transposed and always repeats the KV "
    "heads.",
)
