"""`paddle.incubate.nn.functional`."""

from .. import makers as m
from ..record import Namespace
from ..torch_adapters import F, layers, tensors

api = Namespace("paddle.incubate.nn.functional")

api("fused_linear", torch=layers.linear)
api(
    "fused_matmul_bias",
    torch=lambda x, y, bias, transpose_x, transpose_y: (
        tensors.matmul(x, y, transpose_x, transpose_y) + (0 if bias is None else bias)
    ),
)
api("swiglu", torch=lambda x, y: F.silu(x.chunk(2, -1)[0]) * x.chunk(2, -1)[1] if y is None else F.silu(x) * y)
api(
    "fused_rotary_position_embedding",
    inputs={
        "q": None,
        "k": None,
        "v": None,
        "sin": None,
        "cos": None,
        "position_ids": m.below(m.dim("position_ids", -1)),
    },
)
api(
    "variable_length_memory_efficient_attention",
    inputs={
        "query": None,
        "key": None,
        "value": None,
        "seq_lens": m.lengths(m.dim("query", 2)),
        "kv_seq_lens": m.lengths(m.dim("key", 2)),
    },
)
