"""`paddle.nn`: transformers."""

from ...record import Namespace

api = Namespace("paddle.nn")

api(
    "MultiHeadAttention",
    "(4, 2)(f32[1,3,4])",
    masked="(4, 2, kdim=3, vdim=2, need_weights=True)(f32[1,2,4], f32[1,3,3], f32[1,3,2], f32[1,2,2,3])",
)
api(
    "TransformerEncoderLayer",
    "(4, 2, 4)(f32[1,3,4])",
    normalize_before='(4, 2, 4, activation="gelu", normalize_before=True)(f32[1,3,4])',
)
api("TransformerDecoderLayer", "(4, 2, 4)(f32[1,2,4], f32[1,3,4])")
api("TransformerEncoder", "(paddle.nn.TransformerEncoderLayer(4, 2, 4), 1)(f32[1,3,4])")
api("TransformerDecoder", "(paddle.nn.TransformerDecoderLayer(4, 2, 4), 1)(f32[1,2,4], f32[1,3,4])")
api("Transformer", "(4, 2, 1, 1, 4)(f32[1,3,4], f32[1,2,4])")
