"""The arguments of block_multihead_attention, laid out as a server that batches requests would."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ._quantised import integer_input
from ._rotary import rotation_angles

MASKED = -1e4
CACHE_SCALES = ("cache_k_quant_scales", "cache_v_quant_scales", "cache_k_dequant_scales", "cache_v_dequant_scales")
_LARGEST = {"int8": 127.0, "float8": 448.0}  # Paddle picks the output's dtype by this bound
_STEPS = 32  # of a quantised output, per unit


def inputs(
    rng: Generator,
    dtype: str = "float16",
    prompts: Sequence[int] = (),
    cached: Sequence[int] = (),
    heads: int = 2,
    kv_heads: int | None = None,
    head_dim: int = 32,
    block_size: int = 32,
    prefix: int = 0,
    bias: bool = False,
    rope: str | None = None,
    rope_theta: float | None = None,
    mask_heads: int = 0,
    dequantise: bool = False,
    cache_quant: str | None = None,
    quant_round_type: int = 1,
    smooth: bool = False,
    out_quant: str | None = None,
    max_lengths: bool = False,
    all_outputs: bool = False,
) -> dict[str, Any]:
    """Each sequence has a prompt to read, or cached tokens and one more to decode, or neither and is idle."""
    kv_heads = kv_heads or heads
    batch = len(prompts or cached)
    encoder, decoder = (np.array(lengths or [0] * batch) for lengths in (prompts, cached))
    arguments = _layout(rng, encoder, decoder, prefix, block_size)
    max_seq_len, tokens = arguments["max_seq_len"], len(arguments["padding_offsets"])

    # The last block belongs to no sequence, and must stay as it is.
    cache_shape = (arguments["block_tables"].max() + 2, kv_heads, block_size, head_dim)
    qkv = rng.normal(size=(tokens, heads + 2 * kv_heads, head_dim))
    arguments = {"qkv": qkv.reshape(tokens, -1), **arguments, **dict.fromkeys(CACHE_SCALES)}
    arguments |= {name: rng.normal(size=cache_shape) for name in ("key_cache", "value_cache")}
    arguments |= {"quant_round_type": quant_round_type, "max_lengths": max_lengths, "all_outputs": all_outputs}
    if prefix:
        for name in "pre_key_cache", "pre_value_cache":
            arguments[name] = rng.normal(size=(batch, kv_heads, prefix, head_dim))
    if bias:
        arguments["qkv_bias"] = rng.normal(0, 0.5, size=qkv[0].size)
    if rope:
        arguments |= _rope(rope, rope_theta, batch, max_seq_len, head_dim)
    if mask_heads:
        arguments |= _masks(rng, mask_heads, encoder, decoder, prefix, max_seq_len)
    if dequantise:
        arguments["qkv"], arguments["qkv_out_scale"], arguments["compute_dtype"] = integer_input(
            rng, arguments["qkv"].shape, dtype
        )
    if cache_quant:
        arguments |= _quantised_cache(rng, cache_quant == "dynamic", qkv[:, heads:], batch, cache_shape)
    if smooth:
        arguments["out_shift"] = rng.integers(-16, 17, size=heads * head_dim) / _STEPS
        arguments["out_smooth"] = rng.integers(1, 7, size=heads * head_dim).astype(float)
    if out_quant:
        # Half precision could round a weighted mean to either of two steps. The mean of equal values that lie on a
        # step has one right answer.
        values = rng.integers(-16, 17, size=(kv_heads, head_dim)) / _STEPS
        qkv[:, -kv_heads:], arguments["value_cache"][:] = values, values[:, None]
        largest = _LARGEST[out_quant]
        arguments |= {"out_scale": _STEPS / largest, "quant_max_bound": largest, "quant_min_bound": -12.0}
    return arguments


def _layout(rng: Generator, encoder: Any, decoder: Any, prefix: int, block_size: int) -> dict[str, Any]:
    """Where each sequence's tokens are in qkv, which has no padding, and which blocks of the cache it owns."""
    this_time = np.where(decoder > 0, 1, encoder)
    blocks = np.where(this_time > 0, -(-(prefix + decoder + this_time) // block_size), 0)
    tables = np.full((len(blocks), blocks.max()), -1)
    tables[np.arange(blocks.max()) < blocks[:, None]] = rng.permutation(blocks.sum())
    max_seq_len = int(blocks.max()) * block_size
    starts = np.concatenate([[0], np.cumsum(this_time)])
    padding_before = np.arange(len(blocks)) * max_seq_len - starts[:-1]
    indices = {
        "seq_lens_encoder": encoder[:, None],
        "seq_lens_decoder": decoder[:, None],
        "seq_lens_this_time": this_time[:, None],
        "padding_offsets": np.repeat(padding_before, this_time),
        "cum_offsets": padding_before,
        "cu_seqlens_q": starts,
        "cu_seqlens_k": starts,
        "block_tables": tables,
    }
    sizes = {"max_seq_len": max_seq_len, "block_size": block_size}
    return {name: array.astype("int32") for name, array in indices.items()} | sizes


def _rope(style: str, theta: float | None, batch: int, max_seq_len: int, head_dim: int) -> dict[str, Any]:
    neox = {"adjacent": False, "per_sequence": False, "neox": True}[style]
    angles = rotation_angles(np.arange(max_seq_len), head_dim, adjacent=not neox, base=theta or 10000.0)
    # The documented width is half a head, but with NeoX the kernel reads a whole one.
    angles = np.tile((angles if neox else angles[:, ::2])[:, None], (batch if style == "per_sequence" else 1, 1, 1, 1))
    arguments = {"rope_emb": np.stack([np.cos(angles), np.sin(angles)]).astype("float32"), "use_neox_style": neox}
    return arguments if theta is None else arguments | {"rope_theta": theta}  # Paddle 2.6 has no such argument


def _masks(rng: Generator, heads: int, encoder: Any, decoder: Any, prefix: int, max_seq_len: int) -> dict[str, Any]:
    def mask(queries: int, keys: int) -> Any:
        size = (len(encoder), heads, queries, keys)
        return np.where(rng.random(size) < 0.3, MASKED, rng.normal(size=size))

    masks = {}
    # Every token sees itself, so that no row is wholly hidden.
    if longest := encoder.max():
        # Flash attention wants the longest prompt's length here, and not the documented max_seq_len.
        masks["mask"] = mask(longest, prefix + longest)
        masks["mask"][..., np.arange(longest), prefix + np.arange(longest)] = 0.0
    if decoder.any():
        masks["tgt_mask"] = mask(1, max_seq_len)
        masks["tgt_mask"][np.arange(len(decoder)), :, :, prefix + decoder] = 0.0
    return masks


def _quantised_cache(rng: Generator, dynamic: bool, kv: Any, batch: int, shape: Sequence[int]) -> dict[str, Any]:
    """Every scale is a power of two. Products are then exact in any precision, and round in only one way."""
    exponents = rng.permutation(2 * shape[1]) % 3 + 5
    if dynamic:
        # A prompt's scale is 127 over its head's largest value. Cached sequences bring scales of their own.
        largest = 127 / 2.0 ** exponents[:, None]
        kv[:] = np.clip(kv, -largest, largest)
        kv[..., :1] = -largest
        exponents = exponents - np.arange(batch)[:, None] % 2
    k, v = np.split(2.0**exponents, 2, axis=-1)
    scales = {name: it.astype("float32") for name, it in zip(CACHE_SCALES, (k, v, 1 / k, 1 / v), strict=True)}
    caches = {name: rng.integers(64, 192, size=shape, dtype="uint8") for name in ("key_cache", "value_cache")}
    return scales | caches | {"use_dynamic_cachekv_quant": dynamic}
