"""`paddle.nn.functional`: attention and experts."""

from typing import Any

import numpy as np
import scipy

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from ...torch_adapters import layers

api = Namespace("paddle.nn.functional")

_SEEDING = dict.fromkeys(["fixed_seed_offset", "rng_name"], "It only chooses the random numbers of the dropout")


def _attention(
    query: Any, key: Any, value: Any, attn_mask: Any = None, dropout_p: float = 0.0, is_causal: bool = False,
    training: bool = True, scale: float | None = None,
) -> Any:  # fmt: skip
    only_if(not training or not dropout_p, "a random draw")
    only_if(not is_causal or (attn_mask is None and query.shape[-3] == key.shape[-3]), "this causal mask")
    query, key, value = (it.repeat(query.shape[-2] // it.shape[-2], -2).swapaxes(-2, -3) for it in (query, key, value))
    scores = query @ key.swapaxes(-1, -2) * (query.shape[-1] ** -0.5 if scale is None else scale)
    mask = np.tri(scores.shape[-1], dtype=bool) if is_causal else attn_mask
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    only_if(not np.isneginf(scores).all(-1).any(), "a query that may see no key")
    return (scipy.special.softmax(scores, -1) @ value).swapaxes(-2, -3)


def _packed(qkv: Any, dropout: float = 0.0, causal: bool = False, training: bool = True) -> Any:
    only_if(qkv.shape[2] == 3 and qkv.dtype.kind == "f", "grouped queries, or integers")
    return _attention(qkv[:, :, 0], qkv[:, :, 1], qkv[:, :, 2], None, dropout, causal, training), None


api(
    "flashmask_attention",
    "f16[1,4,1,32], f16[1,4,1,32], f16[1,4,1,32], i32[1,1,4,1]{4,4,4,4}, causal=True",
    window="f16[1,4,1,32], f16[1,4,1,32], f16[1,4,1,32], window_size=1, return_softmax_lse=True",
    dropout_in_eval="f16[1,4,1,32], f16[1,4,1,32], f16[1,4,1,32], dropout=0.5, training=False",
    scale="f16[1,4,1,32], f16[1,4,1,32], f16[1,4,1,32], softmax_scale=0.5",
    inert=_SEEDING,
)
api(
    "flash_attn_qkvpacked",
    "f16[1,4,3,1,32]",
    causal="f16[1,4,3,1,32], dropout=0.5, causal=True, training=False",
    inert=_SEEDING,
    numpy=_packed,
)
api(
    "flash_attn_varlen_qkvpacked",
    "f16[4,3,1,32], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2, 0.2, varlen_padded=False",
    causal=(
        "f16[4,3,1,32], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2, 0.2, dropout=0.5, causal=True, "
        "varlen_padded=False, training=False"
    ),
    inert=_SEEDING,
)
api(
    "flash_attention_v3_varlen",
    "f16[4,1,64], f16[4,1,64], f16[4,1,64], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2",
    causal=(
        "f16[4,1,64], f16[4,1,64], f16[4,1,64], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2, softmax_scale=0.5, "
        "causal=True, softcap=0.5"
    ),
    window=(
        "f16[4,1,64], f16[4,1,64], f16[4,1,64], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2, seqused_k=i32[2]{2,1}, "
        "window_size=(1,0)"
    ),
    inert=dict.fromkeys(["num_splits", "pack_gqa", "sm_margin"], "It only tunes how the work is shared out"),
)
api(
    "sparse_attention",
    "f32[1,1,2,4], f32[1,1,2,4], f32[1,1,2,4], i32[1,1,3]{0,1,3}, i32[1,1,3]{0,0,1}",
    masked=(
        "f32[1,1,3,4], f32[1,1,3,4], f32[1,1,3,4], i32[1,1,4]{0,2,5,7}, i32[1,1,7]{0,1,0,1,2,0,2}, "
        "key_padding_mask=f32[1,3]{1,1,0}, attn_mask=f32[3,3]{1,0,1,1,1,1,1,1,1}"
    ),
)
api("moe_permute", "bf16[2,128], None, i32[2,2]{0,1,1,-1}, f32[2,2], 2, [1,2], 2")
api("moe_unpermute", "bf16[4,128], i32[2,2]{0,2,-1,3}, i32[2,2]{0,1,1,-1}, f32[4], 2, 2")


api(
    "scaled_dot_product_attention",
    numpy=_attention,
    torch=layers.attention,  # Paddle has the heads after the positions
)
api(
    "flash_attn_unpadded",
    inputs={
        "query": None,
        "key": None,
        "value": None,
        "cu_seqlens_q": m.offsets(m.dim("query")),
        "cu_seqlens_k": m.offsets(m.dim("key")),
    },
)
