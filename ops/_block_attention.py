"""The maths of the `block_multihead_attention` kernel. There is no backward.

Layouts and the order of steps are those of the 3.x GPU kernel. That kernel also accepts some options and then drops
them. Here they all take effect, so that a dropped one is a finding; the case file lists them.
"""

from typing import Any

import numpy as np

from . import _float8
from ._masked_attention import causal_mask
from ._paged_cache import PagedCache
from ._quantised import store
from ._rotary import rotate, rotation_angles
from ._transformer import attend


def block_attention(
    qkv: Any,
    key_cache: Any,
    value_cache: Any,
    seq_lens_encoder: Any,
    seq_lens_decoder: Any,
    seq_lens_this_time: Any,
    padding_offsets: Any,
    cum_offsets: Any,
    cu_seqlens_q: Any,
    cu_seqlens_k: Any,
    block_tables: Any,
    max_seq_len: int,
    block_size: int,
    pre_key_cache: Any = None,
    pre_value_cache: Any = None,
    cache_k_quant_scales: Any = None,
    cache_v_quant_scales: Any = None,
    cache_k_dequant_scales: Any = None,
    cache_v_dequant_scales: Any = None,
    qkv_out_scale: Any = None,
    qkv_bias: Any = None,
    out_shift: Any = None,
    out_smooth: Any = None,
    rope_emb: Any = None,
    mask: Any = None,
    tgt_mask: Any = None,
    use_neox_style: bool = False,
    use_dynamic_cachekv_quant: bool = False,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
    out_scale: float = -1.0,
    compute_dtype: str = "default",
    rope_theta: float = 10000.0,
) -> tuple[Any, Any, Any, Any]:
    """Updates the caches in place, and qkv too unless it is int32: the bias is added, and prompts are rotated.

    Several operands say where a token is. Each is read where the kernel reads it, so that a mix-up shows.
    """
    kv_heads, head_dim = key_cache.shape[1::2]
    prefix = 0 if pre_key_cache is None else pre_key_cache.shape[2]
    bounds = quant_min_bound, quant_max_bound
    projected = qkv if qkv_out_scale is None else qkv * qkv_out_scale
    if qkv_bias is not None:
        projected += qkv_bias
    # Views of it, as [heads, tokens, head_dim].
    q, k, v = np.split(projected.reshape(len(qkv), -1, head_dim).swapaxes(0, 1), [-2 * kv_heads, -kv_heads])

    def rotated(t: Any, row: int, positions: Any, decoding: bool) -> Any:
        if rope_emb is None:
            return t
        if decoding and not use_neox_style:
            # Here the kernel works out angles of its own, and does not read the table.
            angles = rotation_angles(positions, head_dim, adjacent=True, base=rope_theta)
            cos, sin = np.cos(angles), np.sin(angles)
        else:
            table = rope_emb[:, row % rope_emb.shape[1], :, 0][:, positions]
            cos, sin = table if use_neox_style else np.repeat(table, 2, axis=-1)
        return rotate(t, sin, cos, adjacent=not use_neox_style)

    def cache(row: int, memory: Any, new: Any, quant: Any, dequant: Any) -> PagedCache:
        if quant is not None and use_dynamic_cachekv_quant:
            # A prompt's scales come from the largest values of the whole batch.
            quant = 127 / np.abs(new).max(axis=(1, 2)) if seq_lens_encoder.flat[row] else quant[row]
            dequant = dequant[row]
        return PagedCache(memory, block_tables[row], block_size, quant, dequant, quant_round_type, bounds)

    def caches(row: int) -> tuple[PagedCache, PagedCache]:
        return (
            cache(row, key_cache, k, cache_k_quant_scales, cache_k_dequant_scales),
            cache(row, value_cache, v, cache_v_quant_scales, cache_v_dequant_scales),
        )

    out = np.zeros_like(q)
    rows, positions = np.divmod(np.arange(len(qkv)) + padding_offsets, max_seq_len)
    prompts = np.flatnonzero(seq_lens_encoder).tolist()
    for row in prompts:
        for t in q, k:
            t[:, rows == row] = rotated(t[:, rows == row], row, positions[rows == row], decoding=False)

    for row in prompts:
        queries, keys = (slice(*starts.ravel()[row : row + 2]) for starts in (cu_seqlens_q, cu_seqlens_k))
        seen, length = np.array([k[:, keys], v[:, keys]]), seq_lens_encoder.flat[row]
        if prefix:
            seen = np.concatenate([[pre_key_cache[row], pre_value_cache[row]], seen], axis=2)
        for paged, tokens in zip(caches(row), seen, strict=True):
            paged.write(np.arange(prefix + length), tokens)
        # A mask takes the place of the causal rule. With a prefix there is no such rule.
        if mask is None:
            bias = 0.0 if prefix else causal_mask(length, length)
        else:
            bias = mask[row, :, :length, : prefix + length]
        out[:, queries] = attend(q[:, queries], seen[0], seen[1], bias)

    for row in np.flatnonzero(seq_lens_decoder).tolist():
        token, step = [row * max_seq_len - cum_offsets.flat[row]], seq_lens_decoder.flat[row]
        query, key = (rotated(t[:, token], row, np.array([step]), decoding=True) for t in (q, k))
        history = []
        for paged, new in zip(caches(row), (key, v[:, token]), strict=True):
            paged.write(np.array([prefix + step]), new)
            # The new token sees itself as it was before quantisation.
            history.append(np.concatenate([paged.read(prefix + step), new], axis=1))
        bias = 0.0 if tgt_mask is None else tgt_mask[row, ..., : prefix + step + 1]
        out[:, token] = attend(query, history[0], history[1], bias)

    out = out.swapaxes(0, 1).reshape(len(qkv), -1)
    if out_scale > 0 and quant_max_bound == _float8.LARGEST:
        out = _float8.cast(np.clip(out * out_scale * quant_max_bound, *bounds))
    else:
        quant = {"quant_min_bound": quant_min_bound, "quant_max_bound": quant_max_bound}
        out = store(out, out_shift, out_smooth, out_scale, quant_round_type=quant_round_type, **quant)
    return out, qkv, key_cache, value_cache
