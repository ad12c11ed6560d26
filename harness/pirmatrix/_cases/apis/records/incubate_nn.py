"""`paddle.incubate.nn`."""

from typing import Any

from ..record import Namespace
from .nn.transformers import dropped

api = Namespace("paddle.incubate.nn")

ONE_RANK = dict.fromkeys(["nranks", "ring_id"], "It is for a layer that is split over several processes")


def _dropout_add(x: Any, y: Any, training: bool, p: float = 0.5, mode: str = "upscale_in_train") -> Any:
    return (x * (1 - p) if mode == "downscale_in_infer" and not training else dropped(x, p, training)) + y


api(
    "FusedBiasDropoutResidualLayerNorm",
    "(8)(f32[1,2,8], f32[1,2,8])",
    training="(8, dropout_rate=0.0, epsilon=0.001).train()(f32[1,2,8], f32[1,2,8])",
)
api(
    "FusedDropoutAdd",
    "()(f32[2,4], f32[2,4])",
    downscale='(p=0.25, mode="downscale_in_infer")(f32[2,4], f32[2,4])',
    numpy=_dropout_add,
)
api(
    "FusedFeedForward",
    "(8, 8)(f32[1,2,8])",
    training='(8, 8, dropout_rate=0.0, epsilon=0.001, activation="gelu", normalize_before=True).train()(f32[1,2,8])',
    dropout="(8, 8, dropout_rate=0.0, act_dropout_rate=1.0).train()(f32[1,2,8])",
    inert=ONE_RANK | {"cache": "It is never read"},
)
api(
    "FusedMultiHeadAttention",
    "(8, 2)(f32[1,2,8])",
    training=(
        "(8, 2, dropout_rate=0.0, attn_dropout_rate=0.0, normalize_before=True, epsilon=0.001, "
        "transpose_qkv_wb=True).train()(f32[1,2,8], attn_mask=f32[1,2,2,2])"
    ),
    inert=ONE_RANK
    | dict.fromkeys(["kdim", "vdim", "key", "value"], "It has only self-attention")
    | {"need_weights": "It takes only the default"},
)
api("FusedMultiTransformer", inert=ONE_RANK)
api(
    "FusedTransformerEncoderLayer",
    "(8, 2, 8)(f32[1,2,8])",
    training=(
        '(8, 2, 8, dropout_rate=0.0, activation="gelu", normalize_before=True).train()'
        "(f32[1,2,8], src_mask=f32[1,2,2,2])"
    ),
    dropout="(8, 2, 8, dropout_rate=0.0, attn_dropout_rate=1.0, act_dropout_rate=1.0).train()(f32[1,2,8])",
)
