"""`paddle.incubate.nn.functional`."""

from typing import Any

import numpy as np
import scipy

from .. import makers as m
from ..record import Namespace
from ..torch_adapters import F, layers, tensors
from .incubate_nn import ONE_RANK

api = Namespace("paddle.incubate.nn.functional")


def _matmul_bias(x: Any, y: Any, bias: Any = None, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    product = (x.swapaxes(-1, -2) if transpose_x else x) @ (y.swapaxes(-1, -2) if transpose_y else y)
    return product if bias is None else product + bias


def _swiglu(x: Any, y: Any = None) -> Any:
    x, y = np.split(x, 2, -1) if y is None else (x, y)
    return x * scipy.special.expit(x) * y


api(
    "fused_linear",
    numpy=lambda x, weight, bias=None, transpose_weight=False: _matmul_bias(x, weight, bias, False, transpose_weight),
    torch=layers.linear,
)
api(
    "fused_matmul_bias",
    numpy=_matmul_bias,
    torch=lambda x, y, bias, transpose_x, transpose_y: (
        tensors.matmul(x, y, transpose_x, transpose_y) + (0 if bias is None else bias)
    ),
)
api(
    "swiglu",
    numpy=_swiglu,
    torch=lambda x, y: F.silu(x.chunk(2, -1)[0]) * x.chunk(2, -1)[1] if y is None else F.silu(x) * y,
)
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
api("fused_feedforward", inert=ONE_RANK)
api("fused_multi_head_attention", inert=ONE_RANK)
api("fused_multi_transformer", inert=ONE_RANK)
