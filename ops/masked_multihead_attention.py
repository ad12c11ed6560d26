"""One decoding step: a new token's key and value join the cache, and its query attends to all of it. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._quantised import BOUNDS, COMPUTE_DTYPES, KERNEL_DTYPES, SCALE, STEPS, as_computed, integer_input, store
from ._rotary import rotate, rotation_angles
from ._transformer import Cache, attend, key_pack_size

MASKED = -1e4


def _pack(dtype: str) -> int:
    return key_pack_size(4 if dtype == "float32" else 2)


def inputs(
    rng: np.random.Generator,
    dtype: str = "float32",
    batch: int = 2,
    heads: int = 2,
    kv_heads: int | None = None,
    head_dim: int = 32,
    past: int = 5,
    lengths: Sequence[int] | None = None,
    mask: str = "shared",
    mask_offset: float = 0.0,
    bias: bool = False,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    beams: int = 0,
    smooth: bool = False,
    dequantise: bool = False,
    quant_round_type: int | None = None,
    all_outputs: bool = False,
) -> dict[str, Any]:
    kv_heads = kv_heads or heads
    max_len = past + 3
    shape = (batch, (heads + 2 * kv_heads) * head_dim)
    arguments: dict[str, Any] = {
        "x": rng.normal(size=shape),
        "cache_kv": rng.normal(size=(2, batch, kv_heads, max_len, head_dim)),
        "beam_cache_offset": None,
        "pack": _pack(dtype),
        "all_outputs": all_outputs,
    }
    steps = np.array(lengths or [past] * batch, dtype="int32")
    if lengths:
        arguments["sequence_lengths"] = steps[:, None]
    if mask != "none":
        size = (batch, {"shared": 1, "hides_cache": 1, "per_head": heads}[mask], 1, past + 1)
        hidden = rng.random(size) < (1.0 if mask == "hides_cache" else 0.3)
        arguments["src_mask"] = np.where(hidden, MASKED, rng.normal(mask_offset, size=size))
        # Only some releases read the new token's own column.
        arguments["src_mask"][np.arange(batch), :, :, steps] = 0.0
    if bias:
        arguments["bias"] = rng.normal(size=(3, heads, head_dim))
    if rotary_emb_dims:
        angles = rotation_angles(steps, head_dim // rotary_emb_dims, adjacent=not use_neox_rotary_style)
        angles = np.concatenate([angles * (block + 1) for block in range(rotary_emb_dims)], axis=-1)
        # The kernel reads cosines and then sines, for this step alone: not the shape that the docstring gives.
        arguments["rotary_tensor"] = np.stack([np.cos(angles), np.sin(angles)])[:, :, None, None].astype("float32")
        arguments |= {"rotary_emb_dims": rotary_emb_dims, "use_neox_rotary_style": use_neox_rotary_style}
    if beams:
        # No zeros, which could mean either the first beam or the sequence's own.
        arguments["beam_cache_offset"] = rng.integers(1, beams, size=(batch // beams, beams, max_len), dtype="int32")
    if smooth:
        arguments["out_shift"] = rng.normal(size=heads * head_dim)
        arguments["out_smooth"] = rng.uniform(0.5, 2.0, size=heads * head_dim)
    if dequantise:
        arguments["x"], scales, arguments["compute_dtype"] = integer_input(rng, shape, dtype)
        arguments["qkv_out_scale"] = scales.reshape(3, heads, head_dim)
    if quant_round_type is not None:
        # Near a tie, float32 and float64 could round apart.
        while np.any(np.abs(reference(**arguments)[0] * STEPS % 1 - 0.5) < 1e-3):
            arguments["cache_kv"] = rng.normal(size=arguments["cache_kv"].shape)
        arguments |= BOUNDS | {"out_scale": SCALE, "quant_round_type": quant_round_type}
    return arguments


def call(paddle: Any, pack: int, all_outputs: bool, **arguments: Any) -> Any:
    result = paddle.incubate.nn.functional.masked_multihead_attention(**arguments)
    # A third output is documented only with beams. One case keeps whatever comes, to show that it is always there.
    return tuple(result if all_outputs or arguments["beam_cache_offset"] is not None else result[:2])


def reference(
    x: Any,
    cache_kv: Any,
    pack: int,
    bias: Any = None,
    src_mask: Any = None,
    sequence_lengths: Any = None,
    rotary_tensor: Any = None,
    beam_cache_offset: Any = None,
    qkv_out_scale: Any = None,
    out_shift: Any = None,
    out_smooth: Any = None,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    compute_dtype: str = "default",
    out_scale: float = -1.0,
    all_outputs: bool = False,
    **quant: Any,
) -> tuple[Any, ...]:
    cache_kv = cache_kv.copy()
    _, batch, kv_heads, _, head_dim = cache_kv.shape
    if qkv_out_scale is not None:
        x = x * qkv_out_scale.ravel()
    if bias is not None:
        x = x + bias.ravel()
    q, k, v = np.split(x.reshape(batch, -1, 1, head_dim), [-2 * kv_heads, -kv_heads], axis=1)
    if rotary_emb_dims:
        cos, sin = rotary_tensor.reshape(2, batch, 1, 1, head_dim)
        q, k = (rotate(t, sin, cos, adjacent=not use_neox_rotary_style, blocks=rotary_emb_dims) for t in (q, k))

    # Without sequence_lengths, only the mask's width says how many tokens the cache holds.
    steps = [src_mask.shape[-1] - 1] * batch if sequence_lengths is None else sequence_lengths.ravel()
    caches = [Cache(cache_kv[:, row], pack) for row in range(batch)]
    attended = []
    for row, step in enumerate(steps):
        caches[row].write(step, k[row], v[row])
        seen = np.array(caches[row].read(step + 1))
        if beam_cache_offset is not None:
            group, beam = divmod(row, beam_cache_offset.shape[1])
            for token, source in enumerate(beam_cache_offset[group, beam, :step]):
                seen[:, :, token] = np.array(caches[row - beam + source].read(step))[:, :, token]
        attended.append(attend(q[row], seen[0], seen[1], 0.0 if src_mask is None else src_mask[row, ..., : step + 1]))
    out = store(np.reshape(attended, (batch, -1)), out_shift, out_smooth, out_scale, **quant)
    return (out, cache_kv) if beam_cache_offset is None else (out, cache_kv, beam_cache_offset)


def kernel(dtype: str, compute_dtype: str, cum_offsets: Any, seq_len: int, **rest: Any) -> tuple[Any, Any, Any]:
    if cum_offsets is not None or seq_len != 1:
        raise ValueError(f"no case asks for {cum_offsets=}, {seq_len=}")
    out, cache_kv, *_ = reference(pack=_pack(COMPUTE_DTYPES[compute_dtype] if dtype == "int32" else dtype), **rest)
    out, cache_kv = (as_computed(t, dtype, compute_dtype) for t in (out, cache_kv))
    return out, cache_kv, rest["beam_cache_offset"]


op = Op(
    "masked_multihead_attention",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.masked_multihead_attention",
    fused=("masked_multihead_attention",),
    inplace=("cache_kv", "beam_cache_offset"),
    counterpart="Tested against Paddle's matmul and softmax on an unpacked cache, and against PyTorch's "
    "scaled_dot_product_attention with one query, which takes q, k and v apart and keeps no cache.",
    stand_ins=[StandIn("masked_multihead_attention", kernel, KERNEL_DTYPES)],
)
