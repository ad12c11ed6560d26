"""`paddle.nn`: products and convolutions."""

from typing import Any

import numpy as np

from ...record import Namespace
from ..nn_functional.convolutions import RENORMS, bilinear, conv, conv_transpose, embedding, linear
from ..nn_functional.images import pad
from ..nn_functional.windows import per_axis

api = Namespace("paddle.nn")

_OWN_DTYPE = {"dtype": "The case gives the parameters its own dtype"}


api("Linear", "(3, 4)(f32[2,3])", no_bias="(3, 4, bias_attr=False)(f32[2,2,3])", numpy=linear)
api(
    "Bilinear",
    "(3, 4, 2)(f32[2,3], f32[2,4])",
    no_bias="(3, 4, 2, bias_attr=False)(f32[2,3], f32[2,4])",
    numpy=bilinear,
)
api(
    "Embedding",
    "(10, 2)(i64[2,3])",
    padding="(10, 2, padding_idx=-1)(i64[3]{9,0,4})",
    by_frequency="(3, 2, scale_grad_by_freq=True)(i64[3]{0,2,2})",
    max_norm="(3, 3, max_norm=0.25, norm_type=1.0)(i64[3]{0,2,2})",
    sparse="(3, 2, sparse=True)(i64[3]{0,2,2})",
    allows=[RENORMS],
    inert=_OWN_DTYPE
    | dict.fromkeys(["_weight", "_freeze"], "A run draws the parameters, and chooses what is trainable"),
    numpy=embedding,
)
api(
    "Sequential",
    "(paddle.nn.Linear(3, 4), paddle.nn.Tanh())(f32[2,3])",
    numpy=lambda x, state: np.tanh(linear(x, state["0.weight"], state["0.bias"])),
)


def _conv(
    x: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1,
    padding_mode: str = "zeros", data_format: str | None = None,
) -> Any:  # fmt: skip
    if padding_mode != "zeros":
        x, padding = pad(x, np.repeat(per_axis(padding, x.ndim - 2)[::-1], 2), padding_mode, 0, data_format), 0
    return conv(x, weight, None if bias is False else bias, stride, padding, dilation, groups, data_format)


api(
    "Conv1D",
    "(2, 3, 2)(f32[1,2,5])",
    circular='(2, 3, 3, padding=1, padding_mode="circular")(f32[1,2,5])',
    options=(
        '(4, 2, 2, stride=2, padding=1, dilation=2, groups=2, padding_mode="replicate", bias_attr=False, '
        'data_format="NLC")(f32[1,5,4])'
    ),
    no_bias="(1, 2, 2, bias=False)(f32[1,1,3])",
    aliases="Conv1d",
    inert=_OWN_DTYPE,
    numpy=_conv,
)
api(
    "Conv1DTranspose",
    "(2, 3, 2)(f32[1,2,5])",
    options=(
        '(4, 2, 2, stride=2, padding=1, output_padding=1, groups=2, dilation=2, bias_attr=False, data_format="NLC")'
        "(f32[1,3,4])"
    ),
    output_size="(1, 1, 2, stride=2)(f32[1,1,3], output_size=[7])",
    numpy=conv_transpose,
)
api(
    "Conv2D",
    "(2, 3, 2)(f32[1,2,3,3])",
    reflect='(2, 3, 3, padding=1, padding_mode="reflect")(f32[1,2,3,3])',
    depthwise='(2, 2, 2, stride=2, groups=2, data_format="NHWC")(f32[1,4,4,2])',
    options="(1, 2, 2, padding=[1,0], dilation=[1,2], bias=False)(f32[1,1,3,4])",
    aliases="Conv2d",
    inert=_OWN_DTYPE,
    numpy=_conv,
)
api(
    "Conv2DTranspose",
    "(2, 3, 2)(f32[1,2,3,3])",
    depthwise='(2, 2, 2, stride=2, groups=2, data_format="NHWC")(f32[1,4,4,2])',
    options="(1, 2, 2, stride=2, padding=[1,0], output_padding=[0,1], dilation=[2,1], bias_attr=False)(f32[1,1,2,2])",
    output_size="(1, 1, 2, stride=2)(f32[1,1,2,2], output_size=[5,4])",
    numpy=conv_transpose,
)
api(
    "Conv3D",
    "(2, 2, 2)(f32[1,2,2,3,3])",
    options=(
        '(2, 2, 2, stride=[2,1,1], padding=1, dilation=[1,1,2], groups=2, padding_mode="replicate", '
        'bias_attr=False, data_format="NDHWC")(f32[1,2,2,2,2])'
    ),
    no_bias="(1, 1, 2, bias=False)(f32[1,1,2,2,3])",
    aliases="Conv3d",
    inert=_OWN_DTYPE,
    numpy=_conv,
)
api(
    "Conv3DTranspose",
    "(2, 2, 2)(f32[1,2,2,3,3])",
    options=(
        "(2, 2, 2, stride=[2,1,1], padding=[0,1,0], output_padding=[1,0,0], dilation=[1,2,1], groups=2, "
        'bias_attr=False, data_format="NDHWC")(f32[1,1,2,2,2])'
    ),
    output_size="(1, 1, 2, stride=2)(f32[1,1,1,1,2], output_size=[3,2,5])",
    numpy=conv_transpose,
)
