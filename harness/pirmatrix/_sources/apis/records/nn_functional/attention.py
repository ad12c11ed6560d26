"""`paddle.nn.functional`: attention and experts."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import layers

api = Namespace("paddle.nn.functional")

api("flashmask_attention", "f16[1,4,1,32], f16[1,4,1,32], f16[1,4,1,32], i32[1,1,4,1]{4,4,4,4}, causal=True")
api("flash_attn_qkvpacked", "f16[1,4,3,1,32]")
api("flash_attn_varlen_qkvpacked", "f16[4,3,1,32], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2, 0.2, varlen_padded=False")
api("flash_attention_v3_varlen", "f16[4,1,64], f16[4,1,64], f16[4,1,64], i32[3]{0,2,4}, i32[3]{0,2,4}, 2, 2")
api("sparse_attention", "f32[1,1,2,4], f32[1,1,2,4], f32[1,1,2,4], i32[1,1,3]{0,1,3}, i32[1,1,3]{0,0,1}")
api("moe_permute", "bf16[2,128], None, i32[2,2]{0,1,1,-1}, f32[2,2], 2, [1,2], 2")
api("moe_unpermute", "bf16[4,128], i32[2,2]{0,2,-1,3}, i32[2,2]{0,1,1,-1}, f32[4], 2, 2")
api(
    "scaled_dot_product_attention",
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
