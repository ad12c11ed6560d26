"""`paddle.sparse.nn`. After the constructor's arguments, a sample has the input `x` and the layer's parameters."""

import functools
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from . import nn_functional as f

api = Namespace("paddle.sparse.nn")


def applied(paddle: Any, make: Any, *arguments: Any, x: Any, training: bool = False, **options: Any) -> Any:
    state = {name: options.pop(name) for name in ("weight", "bias") if name in options}
    layer = make(*arguments, **options)
    layer._parameters.update(state)
    layer.training = training
    return layer(x)


layer = functools.partial(api, usage=applied)

layer("ReLU", "x=f32[3,4]", numpy=lambda x: np.maximum(x, 0))
layer("ReLU6", "x=f32[3,4]", inputs={"x": m.WIDE}, numpy=lambda x: np.clip(x, 0, 6))
layer("LeakyReLU", "negative_slope=0.3, x=f32[3,4]", numpy=f.leaky_relu)
layer("Softmax", "x=f32[3,4]", axis="axis=0, x=f32[3,4]", allows=[allow.NEEDS_FINITE], numpy=f.softmax)
layer(
    "MaxPool3D",
    f"2, x={f.VOLUME}",
    options=f"[2,1,2], stride=[1,1,2], padding=[1,0,0], x={f.VOLUME}",
    ceil=f"2, ceil_mode=True, x={f.VOLUME}",
    inputs={"kernel_size": None, "x": m.distinct},
    inert=f.ONE_LAYOUT,
    numpy=lambda size, x, **options: f.max_pool3d(x, size, **options),
)

ZEROS_ONLY = {"padding_mode": "It takes no other value"}

convolution = functools.partial(
    layer, allows=[allow.NEEDS_FINITE], inert=f.ONE_GROUP | ZEROS_ONLY, numpy=lambda *sizes, **given: f.conv(**given)
)
convolution(
    "Conv2D", f"2, 3, 2, stride=[2,1], padding=[1,0], dilation=[1,2], x={f.IMAGE}, weight=f32[2,2,2,3], bias=f32[3]"
)
convolution(
    "Conv3D",
    f"""2, 3, [2,1,2], stride=[2,1,1], padding=[1,0,0], dilation=[1,1,2],
    x={f.VOLUME}, weight=f32[2,1,2,2,3], bias=f32[3]""",
)
submanifold = functools.partial(
    convolution, inert=f.SUBMANIFOLD | ZEROS_ONLY, numpy=lambda *sizes, backend=None, **given: f.subm_conv(**given)
)
submanifold(
    "SubmConv2D",
    f"2, 2, 3, padding=1, x={f.IMAGE}, weight=f32[3,3,2,2], bias=f32[2]",
    dilated=f"2, 2, 3, padding=2, dilation=2, x={f.IMAGE}, weight=f32[3,3,2,2], bias=f32[2]",
)
submanifold(
    "SubmConv3D",
    f"2, 2, [3,1,3], padding=[1,0,1], x={f.VOLUME}, weight=f32[3,1,3,2,2], bias=f32[2]",
    dilated=f"2, 2, [3,1,3], padding=[2,0,2], dilation=2, x={f.VOLUME}, weight=f32[3,1,3,2,2], bias=f32[2]",
)


def batch_norm(
    channels: int, x: Any, weight: Any, bias: Any, training: bool = False, epsilon: float = 1e-5, **options: Any
) -> Any:
    """Before any training the running mean is 0 and the running variance 1."""
    rows = x[x.stored].reshape(-1, channels)
    mean, variance = (rows.mean(0), rows.var(0)) if training and not options.get("use_global_stats") else (0, 1)
    return np.where(x.stored, (x - mean) / np.sqrt(variance + epsilon) * weight + bias, 0)


SCALED = "weight=f32[2], bias=f32[2]"

layer(
    "BatchNorm",
    f"2, epsilon=0.001, x={f.VOLUME}, {SCALED}, training=True",
    inference=f'2, data_format="NHWC", x={f.IMAGE}, {SCALED}',
    global_statistics=f"2, use_global_stats=True, x={f.VOLUME}, {SCALED}, training=True",
    numpy=batch_norm,
)
layer("SyncBatchNorm", f'2, epsilon=0.001, data_format="NHWC", x={f.IMAGE}, {SCALED}, training=True', numpy=batch_norm)
