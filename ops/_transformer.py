"""The maths of the `fused_multi_transformer` kernel, for inference on one device.

Layouts and the order of steps are those of the 3.x GPU kernel. That kernel also accepts some options and then drops
them. Here they all take effect, so that a dropped one is a finding; the case file lists them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._maths import gelu, layer_norm, rms_norm, silu, softmax
from ._rotary import rotate

PerLayer = Sequence[Any]


def key_pack_size(itemsize: int) -> int:
    """How many of a key's features lie side by side in the cache: 16 bytes' worth."""
    return 16 // itemsize


def multi_transformer(
    x: Any,
    ln_scales: PerLayer,
    ln_biases: PerLayer | None,
    qkv_weights: PerLayer,
    qkv_biases: PerLayer | None,
    cache_kvs: PerLayer | None,
    pre_caches: PerLayer | None,
    rotary_embs: Any,
    time_step: int | None,
    seq_lens: Any,
    attn_mask: Any,
    linear_weights: PerLayer,
    linear_biases: PerLayer | None,
    ffn_ln_scales: PerLayer,
    ffn_ln_biases: PerLayer | None,
    ffn1_weights: PerLayer,
    ffn1_biases: PerLayer | None,
    ffn2_weights: PerLayer,
    ffn2_biases: PerLayer | None,
    *,
    pack: int,
    pre_layer_norm: bool = True,
    epsilon: float = 1e-5,
    residual_alpha: float = 1.0,
    rotary_emb_dims: int = 0,
    activation: str = "gelu",
    trans_qkvw: bool = True,
    norm_type: str = "layernorm",
    use_neox_rotary_style: bool = False,
    gqa_group_size: int = -1,
) -> Any:
    """Return the last layer's output, and update `cache_kvs` in place.

    The operands are in the kernel's order, less `beam_offset`. `pack` is `key_pack_size` of the kernel's dtype.
    """
    batch, seq_len, width = x.shape
    decoding = time_step is not None
    # seq_lens counts the tokens in the cache when decoding, in place of time_step, and otherwise those in x.
    lengths = np.full(batch, time_step if decoding else seq_len) if seq_lens is None else np.ravel(seq_lens)

    def norm(h: Any, scale: Any, bias: Any) -> Any:
        return {"layernorm": _layer_norm, "rmsnorm": rms_norm}[norm_type](h, scale, epsilon) + bias

    def attention(h: Any, layer: int) -> Any:
        weight = qkv_weights[layer] if trans_qkvw else np.moveaxis(qkv_weights[layer], 0, -1)
        projected = h @ weight.reshape(-1, width).T + _bias(qkv_biases, layer)
        all_heads = projected.reshape(batch, seq_len, -1, weight.shape[-2]).swapaxes(1, 2)
        # gqa_group_size is the number of key and value heads, not the size of a group.
        kv_heads = gqa_group_size if gqa_group_size > 0 else all_heads.shape[1] // 3
        q, k, v = np.split(all_heads, [-2 * kv_heads, -kv_heads], axis=1)
        if rotary_emb_dims:
            cos, sin = rotary_embs.reshape(2, batch, 1, seq_len, -1)
            q, k = (rotate(t, sin, cos, adjacent=not use_neox_rotary_style, blocks=rotary_emb_dims) for t in (q, k))

        attended = np.zeros_like(q)
        for row, length in enumerate(lengths):
            if length == 0:
                continue
            cache = Cache(cache_kvs[layer][:, row], pack) if cache_kvs else None
            mask = None if attn_mask is None else attn_mask[row]
            if not decoding:
                prefix = pre_caches[layer][:, row] if pre_caches else None
                tokens = np.s_[row, :, :length]
                attended[tokens] = _attend_to_prompt(q[tokens], k[tokens], v[tokens], mask, prefix, cache)
            elif cache is None:
                raise ValueError("time_step needs cache_kvs")
            else:
                attended[row] = _attend_to_cache(q[row], k[row], v[row], mask, cache, length)
        return attended.swapaxes(1, 2).reshape(batch, seq_len, -1) @ linear_weights[layer] + _bias(linear_biases, layer)

    def feed_forward(h: Any, layer: int) -> Any:
        hidden = _activate(h @ ffn1_weights[layer] + _bias(ffn1_biases, layer), activation)
        return hidden @ ffn2_weights[layer] + _bias(ffn2_biases, layer)

    for layer in range(len(qkv_weights)):
        for block, scales, biases in (attention, ln_scales, ln_biases), (feed_forward, ffn_ln_scales, ffn_ln_biases):
            scale, bias = scales[layer], _bias(biases, layer)
            if pre_layer_norm:
                x = residual_alpha * x + block(norm(x, scale, bias), layer)
            else:
                x = norm(residual_alpha * x + block(x, layer), scale, bias)

    if decoding:
        return x
    is_padding = np.arange(seq_len) >= lengths[:, None]
    return np.where(is_padding[..., None], 0.0, x)


class Cache:
    """One sequence's part of a cache, declared as [2, heads, max_len, head_dim].

    Only the values are laid out so. The keys are really [heads, head_dim / pack, max_len, pack].
    """

    def __init__(self, memory: Any, pack: int) -> None:
        self._memory = memory
        max_len, head_dim = memory.shape[2:]
        # Where each feature of each key lies within one head's [max_len, head_dim].
        offsets = np.arange(max_len * head_dim).reshape(-1, max_len, pack).swapaxes(0, 1).reshape(max_len, head_dim)
        self._rows, self._columns = np.divmod(offsets, head_dim)

    def write(self, start: int, k: Any, v: Any) -> None:
        span = slice(start, start + k.shape[1])
        self._memory[0][:, self._rows[span], self._columns[span]] = k
        self._memory[1][:, span] = v

    def read(self, length: int) -> tuple[Any, Any]:
        return self._memory[0][:, self._rows[:length], self._columns[:length]], self._memory[1][:, :length]


def _attend_to_prompt(q: Any, k: Any, v: Any, mask: Any, prefix: Any, cache: Cache | None) -> Any:
    if prefix is not None:
        # A prefix's keys are not packed, and are not rotated.
        k, v = np.concatenate([prefix, [k, v]], axis=2)
    if cache is not None:
        cache.write(0, k, v)
    return attend(q, k, v, 0.0 if mask is None else mask[:, : q.shape[1], : k.shape[1]])


def _attend_to_cache(q: Any, k: Any, v: Any, mask: Any, cache: Cache, length: int) -> Any:
    cache.write(length, k, v)
    # The new token always sees itself: the kernel does not read its column of the mask.
    bias = 0.0 if mask is None else np.pad(mask[..., :length], [(0, 0), (0, 0), (0, 1)])
    keys, values = cache.read(length + 1)
    return attend(q, keys, values, bias)


def attend(q: Any, k: Any, v: Any, mask: Any) -> Any:
    # Consecutive query heads share a key and value head.
    k, v = (np.repeat(t, len(q) // len(t), axis=0) for t in (k, v))
    return softmax(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1]) + mask) @ v


def _activate(h: Any, activation: str) -> Any:
    if activation == "gelu":
        return gelu(h)  # The exact form, unless FLAGS_use_fast_math is set.
    gate, value = np.split(h, 2, axis=-1)
    return {"geglu": gelu, "swiglu": silu}[activation](gate) * value


def _layer_norm(h: Any, scale: Any, epsilon: float) -> Any:
    return layer_norm(h, scale, None, epsilon)


def _bias(biases: PerLayer | None, layer: int) -> Any:
    return np.ravel(biases[layer]) if biases else 0.0
