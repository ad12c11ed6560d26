"""Inference with a cache of keys and values. PyTorch has no such layer, so these are built from its functions."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .activations import activate
from .attention import attend
from .norms import layer_norm, rms_norm
from .quantised import store
from .rotary import rotate

DEFAULTS = {"norm_type": "layernorm", "residual_alpha": 1.0, "gqa_group_size": None}


def fused_multi_transformer(x: Tensor, **arguments: Any) -> Any:
    given = SimpleNamespace(**DEFAULTS | arguments)
    norm = {"layernorm": layer_norm, "rmsnorm": rms_norm}[given.norm_type]
    caches = [_unpacked(cache, given.pack) for cache in given.cache_kvs or ()]
    for index in range(len(given.qkv_weights)):
        # The lists have one entry for each layer.
        layer = SimpleNamespace(**{name: it[index] if isinstance(it, list) else it for name, it in vars(given).items()})
        layer.cache = caches[index] if caches else None
        for block, scale, bias in (
            (_self_attention, layer.ln_scales, layer.ln_biases),
            (_feed_forward, layer.ffn_ln_scales, layer.ffn_ln_biases),
        ):
            branch = block(norm(x, scale, bias, given.epsilon) if given.pre_layer_norm else x, layer)
            x = branch.add(x, alpha=given.residual_alpha)
            x = x if given.pre_layer_norm else norm(x, scale, bias, given.epsilon)
    if given.seq_lens is not None and given.time_step is None:
        x = x * (torch.arange(x.shape[1], device=x.device) < given.seq_lens[:, None])[..., None]
    return (x, [_packed(cache, given.pack) for cache in caches]) if caches else x


def _feed_forward(x: Tensor, layer: SimpleNamespace) -> Tensor:
    hidden = activate(F.linear(x, layer.ffn1_weights.T, layer.ffn1_biases), layer.activation)
    return F.linear(hidden, layer.ffn2_weights.T, layer.ffn2_biases)


def _self_attention(x: Tensor, layer: SimpleNamespace) -> Tensor:
    batch, length, width = x.shape
    weight = layer.qkv_weights if layer.trans_qkvw else layer.qkv_weights.movedim(0, -1)
    projected = F.linear(x, weight.flatten(0, -2), None if layer.qkv_biases is None else layer.qkv_biases.flatten())
    heads = width // weight.shape[-2]
    kv_heads = layer.gqa_group_size or heads
    all_heads = projected.view(batch, length, heads + 2 * kv_heads, -1).transpose(1, 2)
    q, k, v = torch.split(all_heads, [heads, kv_heads, kv_heads], 1)
    if layer.rotary_emb_dims:
        cos, sin = layer.rotary_embs
        q, k = (rotate(it, cos, sin, not layer.use_neox_rotary_style, layer.rotary_emb_dims) for it in (q, k))

    new, out = torch.stack([k, v]), torch.zeros_like(q)
    for row in range(batch):
        one = slice(row, row + 1)
        if layer.time_step is None:
            queries = length if layer.seq_lens is None else int(layer.seq_lens[row])
            past = new[:, one, :, :0] if layer.pre_caches is None else layer.pre_caches[:, one]
        else:
            queries = 1
            past = layer.cache[:, one, :, : layer.time_step if layer.seq_lens is None else int(layer.seq_lens[row])]
        seen = torch.cat([past, new[:, one, :, :queries]], 3)
        keys = seen.shape[3]
        if layer.cache is not None:
            layer.cache[:, one, :, :keys] = seen
        mask = None if layer.attn_mask is None else layer.attn_mask[one, :, :queries, :keys].clone()
        if mask is not None and layer.time_step is not None:
            mask[..., -1] = 0  # the new token always sees itself
        out[one, :, :queries] = attend(q[one, :, :queries], seen[0], seen[1], mask)
    return F.linear(out.transpose(1, 2).flatten(2), layer.linear_weights.T, layer.linear_biases)


def masked_multihead_attention(
    x: Tensor,
    cache_kv: Tensor,
    pack: int,
    all_outputs: bool,
    beam_cache_offset: Tensor | None,
    bias: Tensor | None = None,
    src_mask: Any = None,
    sequence_lengths: Tensor | None = None,
    rotary_tensor: Any = None,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    qkv_out_scale: Tensor | None = None,
    compute_dtype: str = "",
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    out_scale: float = -1.0,
    **quant: Any,
) -> tuple[Tensor, ...]:
    cache = _unpacked(cache_kv, pack)
    _, batch, kv_heads, _, head_dim = cache.shape
    x = x if qkv_out_scale is None else (x * qkv_out_scale.flatten()).to(cache.dtype)
    x = (x if bias is None else x + bias.flatten()).view(batch, -1, 1, head_dim)
    q, k, v = torch.split(x, [x.shape[1] - 2 * kv_heads, kv_heads, kv_heads], 1)
    if rotary_emb_dims:
        cos, sin = rotary_tensor
        q, k = (rotate(it, cos, sin, not use_neox_rotary_style, rotary_emb_dims) for it in (q, k))

    new, outs = torch.stack([k, v]), []
    for row in range(batch):
        one, step = (
            slice(row, row + 1),
            src_mask.shape[-1] - 1 if sequence_lengths is None else int(sequence_lengths[row]),
        )
        past = cache[:, one, :, :step]
        if beam_cache_offset is not None:
            # Each earlier token comes from the beam that the offsets name.
            sources = row - row % beam_cache_offset.shape[1] + beam_cache_offset.flatten(0, 1)[row, :step].long()
            past = torch.take_along_dim(cache[:, :, :, :step], sources.view(1, 1, 1, -1, 1), 1)
        keys, values = torch.cat([past, new[:, one]], 3)
        outs.append(attend(q[one], keys, values, None if src_mask is None else src_mask[one, ..., : step + 1]))
        cache[:, one, :, step : step + 1] = new[:, one]
    results = store(torch.cat(outs).flatten(1), out_shift, out_smooth, out_scale, **quant), _packed(cache, pack)
    return results if beam_cache_offset is None else (*results, beam_cache_offset)


def _unpacked(cache: Tensor, pack: int) -> Tensor:
    """A copy whose keys are [batch, heads, position, feature], as its values are."""
    keys, values = cache
    batch, heads, positions, _ = keys.shape
    return torch.stack([keys.view(batch, heads, -1, positions, pack).transpose(2, 3).flatten(3), values])


def _packed(cache: Tensor, pack: int) -> Tensor:
    keys, values = cache
    return torch.stack([torch.unflatten(keys, 3, (-1, pack)).transpose(2, 3).reshape_as(values), values])
