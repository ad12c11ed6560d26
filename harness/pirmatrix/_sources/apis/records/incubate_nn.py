"""`paddle.incubate.nn`."""

from ..record import Namespace

api = Namespace("paddle.incubate.nn")

api("FusedBiasDropoutResidualLayerNorm", "(8)(f32[1,2,8], f32[1,2,8])")
api("FusedDropoutAdd", "()(f32[2,4], f32[2,4])")
api("FusedFeedForward", "(8, 8)(f32[1,2,8])")
api("FusedMultiHeadAttention", "(8, 2)(f32[1,2,8])")
api("FusedTransformerEncoderLayer", "(8, 2, 8)(f32[1,2,8])")
