"""`paddle.nn.functional`: products and convolutions."""

import math
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...record import Namespace
from ...torch_adapters import F, layers
from .windows import channels_first, laid_out, margins_of, padded, per_axis, reaches, taps, window_counts

api = Namespace("paddle.nn.functional")

RENORMS = allow.because(
    "`max_norm` rescales the weight in place, and the gradient is that of the lookup alone",
    only_with="max_norm",
    other_gradient=True,
)


def linear(x: Any, weight: Any, bias: Any = None) -> Any:
    return x @ weight + (0 if bias is None else bias)


def bilinear(x1: Any, x2: Any, weight: Any, bias: Any = None) -> Any:
    return np.einsum("bi,oij,bj->bo", x1, weight, x2, optimize=True) + (0 if bias is None else bias)


api(
    "linear",
    "f32[2,3], f32[3,4], f32[4]",
    no_bias="f32[2,2,3], f32[3,4]",
    numpy=linear,
    torch=layers.linear,  # PyTorch's weight is transposed
)
api(
    "bilinear",
    "f32[2,3], f32[2,4], f32[2,3,4], f32[1,2]",
    no_bias="f32[2,3], f32[2,4], f32[2,3,4]",
    numpy=bilinear,
    torch=lambda x1, x2, weight, bias: F.bilinear(x1, x2, weight, None if bias is None else bias.flatten()),
)


def _mixed(x: Any, matrices: Any) -> Any:
    """Each group of channels times its own matrix, at every position."""
    groups, rows, columns = matrices.shape
    product = matrices @ x.reshape(len(x), groups, columns, math.prod(x.shape[2:]))
    return product.reshape(len(x), groups * rows, *x.shape[2:])


def _biased(x: Any, bias: Any) -> Any:
    return x if bias is None else x + bias.reshape(-1, *[1] * (x.ndim - 2))


def conv(
    x: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1,
    data_format: str | None = None,
) -> Any:  # fmt: skip
    x, kernel = channels_first(x, data_format), weight.shape[2:]
    stride, reach = per_axis(stride, len(kernel)), reaches(kernel, dilation)
    x = padded(x, margins_of(padding, x.shape[2:], reach, stride, data_format))
    grouped = weight.reshape(groups, len(weight) // groups, *weight.shape[1:])
    counts = window_counts(x.shape[2:], reach, stride)
    result = np.zeros((len(x), len(weight), *counts))
    for place, met in taps(kernel, counts, stride, dilation):
        result += _mixed(x[met], grouped[place])
    return laid_out(_biased(result, bias), data_format)


def conv_transpose(
    x: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, output_padding: Any = 0,
    dilation: Any = 1, groups: int = 1, output_size: Any = None, data_format: str | None = None,
) -> Any:  # fmt: skip
    """Each position adds a copy of the kernel to the result, and the padding is then cut off."""
    x, kernel = channels_first(x, data_format), weight.shape[2:]
    stride, reach = per_axis(stride, len(kernel)), reaches(kernel, dilation)
    only_if(str(padding).upper() != "SAME" or max(stride) == 1, "SAME padding with a stride")
    only_if(min(x.shape[2:]) > 0, "an empty image")
    before, after = np.transpose(margins_of(padding, x.shape[2:], reach, stride, data_format))
    whole = np.subtract(x.shape[2:], 1) * stride + reach
    sizes = whole - before - after + output_padding if output_size is None else per_axis(output_size, len(kernel))
    grouped = weight.reshape(groups, len(weight) // groups, *weight.shape[1:]).swapaxes(1, 2)
    result = np.zeros((len(x), groups * weight.shape[1], *np.maximum(whole, before + sizes)))
    for place, met in taps(kernel, x.shape[2:], stride, dilation):
        result[met] += _mixed(x, grouped[place])
    kept: Any = (..., *map(slice, before, before + sizes))
    return laid_out(_biased(result[kept], bias), data_format)


api(
    "conv1d",
    "f32[1,2,5], f32[2,2,3], f32[2]",
    channels_last='f32[1,5,2], f32[2,2,2], stride=2, padding=1, data_format="NLC"',
    groups="f32[2,4,6], f32[2,2,2], padding=[2,1], dilation=2, groups=2",
    depthwise='f32[2,2,5], f32[4,1,2], stride=2, padding="SAME", groups=2',
    aliases="paddle.conv1d",
    numpy=conv,
    torch=layers.any_layout(layers.conv),
)
api(
    "conv1d_transpose",
    "f32[1,2,5], f32[2,2,3], f32[2]",
    channels_last='f32[1,5,2], f32[2,2,2], stride=2, padding=1, data_format="NLC"',
    groups="f32[2,4,3], f32[4,2,2], stride=2, padding=[1,0], output_padding=1, groups=2, dilation=2",
    output_size="f32[1,2,3], f32[2,1,2], stride=2, output_size=[7]",
    numpy=conv_transpose,
    torch=layers.any_layout(layers.conv_transpose),
)
api(
    "conv2d",
    "f32[1,2,4,4], f32[2,2,3,3], f32[2]",
    channels_last='f32[1,4,4,2], f32[2,2,2,2], stride=2, padding=1, data_format="NHWC"',
    depthwise="f32[1,2,4,4], f32[2,1,2,2], groups=2",
    same='f32[1,2,4,4], f32[2,2,2,2], padding="SAME"',
    dilated="f32[1,2,4,4], f32[2,2,2,2], padding=[1,0,0,1], dilation=2",
    groups="f32[1,4,3,3], f32[2,2,2,2], groups=2",
    same_dilated='f32[1,1,4,4], f32[1,1,2,2], padding="SAME", dilation=2',
    by_axis=(
        "f32[2,4,5,2], f32[3,2,2,3], f32[3], stride=[2,1], padding=[[0,0],[1,0],[2,1],[0,0]], "
        'dilation=[1,2], data_format="NHWC"'
    ),
    pointwise='f32[2,2,2,3], f32[3,2,1,1], padding="VALID"',
    aliases="paddle.conv2d",
    numpy=conv,
    torch=layers.any_layout(layers.conv),
)
api(
    "conv2d_transpose",
    "f32[1,2,4,4], f32[2,2,3,3], f32[2]",
    channels_last='f32[1,4,4,2], f32[2,2,2,2], stride=2, padding=1, data_format="NHWC"',
    depthwise="f32[1,2,4,4], f32[2,1,2,2], groups=2",
    same='f32[1,2,4,4], f32[2,2,2,2], padding="SAME"',
    dilated="f32[1,2,4,4], f32[2,2,2,2], padding=[1,0,0,1], dilation=2",
    output_size="f32[1,2,3,3], f32[2,1,2,2], stride=2, output_size=[7,7]",
    output_padding="f32[2,4,2,3], f32[4,2,3,2], f32[4], stride=[2,3], padding=[1,0], output_padding=[1,2], groups=2",
    tensor_size="f32[1,2,2,2], f32[2,1,2,2], stride=2, output_size=i32[2]",
    inputs={
        "x": None,
        "weight": None,
        "bias": None,
        "stride": None,
        "padding": None,
        "output_padding": None,
        "dilation": None,
        "groups": None,
        "output_size": m.transposed_size,
        "data_format": None,
    },
    numpy=conv_transpose,
    torch=layers.any_layout(layers.conv_transpose),
)
api(
    "conv3d",
    "f32[1,2,3,3,3], f32[2,2,2,2,2], f32[2]",
    channels_last='f32[1,3,3,3,2], f32[2,1,2,2,2], stride=2, padding=1, groups=2, data_format="NDHWC"',
    by_axis="f32[2,1,3,3,4], f32[2,1,1,2,2], stride=[2,1,1], padding=[0,1,1,0,0,0], dilation=[1,1,2]",
    aliases="paddle.conv3d",
    numpy=conv,
    torch=layers.any_layout(layers.conv),
)
api(
    "conv3d_transpose",
    "f32[1,2,3,3,3], f32[2,2,2,2,2], f32[2]",
    channels_last='f32[1,3,3,3,2], f32[2,1,2,2,2], stride=2, padding=1, groups=2, data_format="NDHWC"',
    by_axis=(
        "f32[2,1,2,2,2], f32[1,2,1,2,2], stride=[2,1,1], padding=[0,0,1,0,0,0], output_padding=[1,0,0], "
        "dilation=[1,1,2]"
    ),
    output_size="f32[1,1,2,2,2], f32[1,1,2,2,2], stride=2, output_size=[5,4,5]",
    numpy=conv_transpose,
    torch=layers.any_layout(layers.conv_transpose),
)


def embedding(
    x: Any, weight: Any, padding_idx: int | None = None, max_norm: float | None = None, norm_type: float = 2.0,
    sparse: bool = False, scale_grad_by_freq: bool = False,
) -> Any:  # fmt: skip
    """The last two options only bear on the gradient."""
    only_if((x >= 0).all(), "a negative index")
    rows = weight[x]
    if max_norm:
        rows = rows * np.minimum(max_norm / np.linalg.norm(rows, norm_type, axis=-1, keepdims=True), 1)
    return rows if padding_idx is None else np.where((x == padding_idx % len(weight))[..., None], 0, rows)


def _one_hot(x: Any, num_classes: int = -1) -> Typed:
    classes = np.arange(x.max() + 1 if num_classes == -1 else num_classes)
    only_if(np.isin(x, classes).all(), "a class that is out of range")
    return Typed(1.0 * (x[..., None] == classes), "float32")


api(
    "embedding",
    padding="i64[2,4], f32[3,2], padding_idx=1",
    default="i64[2,3], f32[5,2]",
    by_frequency="i64[2,4], f32[3,2], scale_grad_by_freq=True",
    sparse="i32[4]{0,2,2,1}, f32[3,2], padding_idx=-2, sparse=True",
    max_norm="i64[3]{0,2,2}, f32[3,3], max_norm=0.25, norm_type=1.0",
    inputs={"x": m.below(m.dim("weight")), "weight": None},
    allows=[
        allow.because("`scale_grad_by_freq` scales the gradient", not_derivatives=("embedding_with_scaled_gradient",)),
        RENORMS,
    ],
    numpy=embedding,
    torch=layers.embedding,  # Paddle returns zeros for the padding index
)
api(
    "one_hot",
    "i64[2,3], 4",
    inferred="i64[3]{0,3,1}",
    inputs={"x": m.below(m.given("num_classes")), "num_classes": m.between(4, 9)},
    numpy=_one_hot,
    torch=lambda x, num_classes: F.one_hot(x.long(), num_classes).double(),  # Paddle's result is a float
)
api("embedding_renorm_", inputs={"x": m.below(m.dim("weight")), "weight": None})
