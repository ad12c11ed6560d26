"""A stack of transformer layers for inference, with or without a cache of keys and values."""

from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from ._rotary import rotation_angles
from ._transformer import key_pack_size, multi_transformer

MASKED = -1e4  # Finite in float16.
ITEMSIZES = {"float16": 2, "bfloat16": 2, "float32": 4, "float64": 8}
# The kernel's names for what the Python function calls otherwise.
KERNEL_NAMES = {
    "rotary_tensor": "rotary_embs",
    "seq_lengths": "seq_lens",
    "src_mask": "attn_mask",
    "out_linear_weights": "linear_weights",
    "out_linear_biases": "linear_biases",
    "act_method": "activation",
}


def inputs(
    rng: np.random.Generator,
    dtype: str = "float32",
    layers: int = 2,
    batch: int = 2,
    seq_len: int = 5,
    heads: int = 2,
    head_dim: int = 32,
    ffn_dim: int = 48,
    stage: str = "no_cache",
    time_step: int = 6,
    max_len: int = 12,
    prefix_len: int = 0,
    seq_lens: list[int] | None = None,
    mask: str = "causal",
    biases: str = "all",
    pre_layer_norm: bool = True,
    epsilon: float = 1e-5,
    activation: str = "gelu",
    trans_qkvw: bool = True,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    norm_type: str | None = None,
    residual_alpha: float | None = None,
    gqa_group_size: int | None = None,
) -> dict[str, Any]:
    """A case's arguments. The parameters that choose from a list:

    stage: no_cache, prefill or decode
    mask: causal, dense, per_head or none
    biases: all, zero_qkv or none
    """
    decoding, cached = {"no_cache": (False, False), "prefill": (False, True), "decode": (True, True)}[stage]
    has_biases, qkv_bias_scale = {"all": (True, 0.5), "zero_qkv": (True, 0.0), "none": (False, 0.0)}[biases]
    width, kv_heads = heads * head_dim, gqa_group_size or heads
    qkv_shape = (heads + 2 * kv_heads, head_dim) if gqa_group_size else (3, heads, head_dim)
    ffn1_dim = 2 * ffn_dim if activation.endswith("glu") else ffn_dim
    # Layer norm's parameters are float32 whatever the dtype of x. RMS norm's follow x.
    norm_dtype = np.float64 if norm_type == "rmsnorm" else np.float32
    if decoding:
        seq_len = 1
    elif cached and seq_lens is None:
        seq_lens = [seq_len] * batch  # The 3.x kernel dereferences it when it fills the cache.

    def per_layer(*shape: int, mean: float = 0.0, scale: float = 1.0, kind: Any = np.float64) -> list[Any]:
        return [rng.normal(mean, scale, shape).astype(kind) for _ in range(layers)]

    def per_layer_bias(*shape: int, scale: float = 0.2, kind: Any = np.float64) -> list[Any] | None:
        return per_layer(*shape, scale=scale, kind=kind) if has_biases else None

    arguments: dict[str, Any] = {
        "x": rng.normal(size=(batch, seq_len, width)),
        "ln_scales": per_layer(width, mean=1.0, scale=0.2, kind=norm_dtype),
        "ln_biases": per_layer_bias(width, kind=norm_dtype),
        "qkv_weights": per_layer(*((*qkv_shape, width) if trans_qkvw else (width, *qkv_shape)), scale=width**-0.5),
        "qkv_biases": per_layer_bias(*qkv_shape, scale=qkv_bias_scale),
        "linear_weights": per_layer(width, width, scale=width**-0.5),
        "linear_biases": per_layer_bias(width),
        "ffn_ln_scales": per_layer(width, mean=1.0, scale=0.2, kind=norm_dtype),
        "ffn_ln_biases": per_layer_bias(width, kind=norm_dtype),
        "ffn1_weights": per_layer(width, ffn1_dim, scale=width**-0.5),
        "ffn1_biases": per_layer_bias(ffn1_dim),
        "ffn2_weights": per_layer(ffn_dim, width, scale=ffn_dim**-0.5),
        "ffn2_biases": per_layer_bias(width),
        # Random throughout, so that a read or a write of the wrong position shows.
        "cache_kvs": per_layer(2, batch, kv_heads, max_len, head_dim) if cached else None,
        "pre_caches": per_layer(2, batch, kv_heads, prefix_len, head_dim) if prefix_len else None,
        "seq_lens": None if seq_lens is None else np.array(seq_lens, np.int32),
        "time_step": time_step if decoding else None,
        "attn_mask": _mask(rng, mask, batch, heads, seq_len, past=time_step if decoding else prefix_len),
        "rotary_embs": None,
        "rotary_emb_dims": rotary_emb_dims,
        "pre_layer_norm": pre_layer_norm,
        "epsilon": epsilon,
        "activation": activation,
        "trans_qkvw": trans_qkvw,
        "pack": key_pack_size(ITEMSIZES[dtype]),
    }
    if rotary_emb_dims:
        positions = rng.integers(1, 50, size=(batch, 1, seq_len, rotary_emb_dims))
        angles = rotation_angles(positions, head_dim // rotary_emb_dims, adjacent=not use_neox_rotary_style, base=20.0)
        angles = angles.reshape(batch, 1, seq_len, head_dim)
        # Cosines come first, and the table is float32 whatever the dtype of x.
        arguments["rotary_embs"] = np.stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
        # Always named, so that the case is absent on 2.6, whose kernel has another default style and table dtype.
        arguments["use_neox_rotary_style"] = use_neox_rotary_style
    since_3_0 = {"norm_type": norm_type, "residual_alpha": residual_alpha, "gqa_group_size": gqa_group_size}
    return arguments | {name: value for name, value in since_3_0.items() if value is not None}


def _mask(rng: np.random.Generator, kind: str, batch: int, heads: int, seq_len: int, past: int) -> Any:
    """An additive mask for `seq_len` tokens that follow `past` others."""
    if kind == "none":
        return None
    shape = (batch, {"causal": 1, "dense": 1, "per_head": heads}[kind], seq_len, past + seq_len)
    distance = np.arange(past + seq_len) - np.arange(past, past + seq_len)[:, None]
    if kind == "causal":
        return np.where(distance > 0, MASKED, np.zeros(shape))
    return np.where(distance == 0, 0.0, np.where(rng.random(shape) < 0.3, MASKED, rng.normal(size=shape)))


def call(paddle: Any, time_step: int | None, pack: int, **arguments: Any) -> Any:
    if time_step is not None:
        arguments["time_step"] = paddle.tensor.fill_constant([1], "int32", time_step, force_cpu=True)
    return paddle.incubate.nn.functional.fused_multi_transformer(**arguments)


def reference(cache_kvs: list[Any] | None, **arguments: Any) -> Any:
    out = multi_transformer(cache_kvs=cache_kvs, **arguments)
    return out if cache_kvs is None else (out, cache_kvs)


def kernel(
    dtype: str,
    time_step: Any,
    beam_offset: Any,
    dropout_rate: float,
    dropout_implementation: str,
    is_test: bool,
    ring_id: int,
    **rest: Any,
) -> tuple[Any, Any]:
    if beam_offset is not None or dropout_rate or not is_test or ring_id != -1:
        raise ValueError(f"no case asks for {beam_offset=}, {dropout_rate=}, {is_test=}, {ring_id=}")
    if rest["rotary_emb_dims"] and rest["rotary_tensor"] is None:
        raise ValueError("rotary_emb_dims is set, but no rotary_tensor reached the kernel")
    arguments = {KERNEL_NAMES.get(name, name): value for name, value in rest.items()}
    step = None if time_step is None else int(time_step.item())
    out = multi_transformer(time_step=step, pack=key_pack_size(ITEMSIZES[dtype]), **arguments)
    return arguments["cache_kvs"], out


op = Op(
    "fused_multi_transformer",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.fused_multi_transformer",
    fused=("fused_multi_transformer",),
    counterpart="Tested against a stack of layers in unfused ops, in Paddle and in PyTorch, and without a cache "
    "against torch.nn.TransformerEncoderLayer. The cache here packs its keys.",
    inplace=("cache_kvs",),
    stand_ins=[StandIn("fused_multi_transformer", kernel, ("float16", "bfloat16", "float32"))],
)
