"""The fused blocks of a transformer encoder."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .activations import activate
from .draws import dropout
from .norms import layer_norm


def fused_bias_dropout_residual_layer_norm(**arguments: Any) -> Tensor:
    given = SimpleNamespace(**arguments)
    x = given.x if given.bias is None else given.x + given.bias
    total = given.residual + dropout(x, given.dropout_rate, given.training, given.mode)
    return layer_norm(total, given.ln_scale, given.ln_bias, given.ln_epsilon)


def fused_feedforward(**arguments: Any) -> Tensor:
    given = SimpleNamespace(**arguments)
    x = layer_norm(given.x, given.ln1_scale, given.ln1_bias, given.ln1_epsilon) if given.pre_layer_norm else given.x
    x = activate(F.linear(x, given.linear1_weight.T, given.linear1_bias), given.activation)
    x = dropout(x, given.dropout1_rate, given.training, given.mode)
    x = F.linear(x, given.linear2_weight.T, given.linear2_bias)
    x = dropout(x, given.dropout2_rate, given.training, given.mode)
    x = given.x + x if given.add_residual else x
    return x if given.pre_layer_norm else layer_norm(x, given.ln2_scale, given.ln2_bias, given.ln2_epsilon)


def fused_multi_head_attention(**arguments: Any) -> Any:
    given = SimpleNamespace(**arguments)
    x = given.x
    if given.pre_layer_norm:
        x = layer_norm(x, given.pre_ln_scale, given.pre_ln_bias, given.pre_ln_epsilon)
    x, cache = _self_attention(x, given)
    x = dropout(x, given.dropout_rate, given.training, given.mode)
    x = given.x + x if given.add_residual else x
    out = x if given.pre_layer_norm else layer_norm(x, given.ln_scale, given.ln_bias, given.ln_epsilon)
    return out if cache is None else (out, cache)


def _self_attention(x: Tensor, given: SimpleNamespace) -> tuple[Tensor, Tensor | None]:
    batch, length, width = x.shape
    heads = given.num_heads if given.transpose_qkv_wb else given.qkv_weight.shape[1]
    weight = given.qkv_weight.T if given.transpose_qkv_wb else given.qkv_weight.flatten(0, 2)
    bias = None if given.qkv_bias is None else given.qkv_bias.flatten()
    cache = None
    if given.cache_kv is not None:
        # PyTorch keeps no cache, but takes keys and values that are already projected.
        new = F.linear(x, weight, bias).view(batch, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        cache = torch.cat([given.cache_kv, new[1:]], 3)
    mask = None if given.attn_mask is None else given.attn_mask.expand(-1, heads, -1, -1).flatten(0, 1)
    # Given a cache, it still checks the mask against the length of `key`, whose contents it then ignores.
    query = x.transpose(0, 1)
    source = query if cache is None else x.new_zeros(cache.shape[3], batch, width)
    # To scale the probabilities down is to scale the output projection's weight down.
    kept = 1 - given.attn_dropout_rate if given.mode == "downscale_in_infer" else 1.0
    out, _ = F.multi_head_attention_forward(
        query,
        source,
        source,
        width,
        heads,
        in_proj_weight=weight,
        in_proj_bias=bias,
        bias_k=None,
        bias_v=None,
        add_zero_attn=False,
        dropout_p=given.attn_dropout_rate,
        out_proj_weight=given.linear_weight.T * kept,
        out_proj_bias=given.linear_bias,
        training=given.training,
        need_weights=False,
        attn_mask=mask,
        static_k=None if cache is None else cache[0].flatten(0, 1),
        static_v=None if cache is None else cache[1].flatten(0, 1),
    )
    return out.transpose(0, 1), cache
