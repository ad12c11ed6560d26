"""`paddle.nn.functional`: products and convolutions."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

api(
    "linear",
    "f32[2,3], f32[3,4], f32[4]",
    no_bias="f32[2,2,3], f32[3,4]",
    torch=layers.linear,  # PyTorch's weight is transposed
)
api(
    "bilinear",
    "f32[2,3], f32[2,4], f32[2,3,4], f32[1,2]",
    torch=lambda x1, x2, weight, bias: F.bilinear(x1, x2, weight, None if bias is None else bias.flatten()),
)
api(
    "conv1d",
    "f32[1,2,5], f32[2,2,3], f32[2]",
    channels_last='f32[1,5,2], f32[2,2,2], stride=2, padding=1, data_format="NLC"',
    aliases="paddle.conv1d",
    torch=layers.any_layout(layers.conv),
)
api(
    "conv1d_transpose",
    "f32[1,2,5], f32[2,2,3], f32[2]",
    channels_last='f32[1,5,2], f32[2,2,2], stride=2, padding=1, data_format="NLC"',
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
    aliases="paddle.conv2d",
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
    torch=layers.any_layout(layers.conv_transpose),
)
api(
    "conv3d",
    "f32[1,2,3,3,3], f32[2,2,2,2,2], f32[2]",
    channels_last='f32[1,3,3,3,2], f32[2,1,2,2,2], stride=2, padding=1, groups=2, data_format="NDHWC"',
    aliases="paddle.conv3d",
    torch=layers.any_layout(layers.conv),
)
api(
    "conv3d_transpose",
    "f32[1,2,3,3,3], f32[2,2,2,2,2], f32[2]",
    channels_last='f32[1,3,3,3,2], f32[2,1,2,2,2], stride=2, padding=1, groups=2, data_format="NDHWC"',
    torch=layers.any_layout(layers.conv_transpose),
)
api(
    "embedding",
    "i64[2,3], f32[5,2]",
    padding="i64[2,4], f32[3,2], padding_idx=1",
    by_frequency="i64[2,4], f32[3,2], scale_grad_by_freq=True",
    inputs={"x": m.below(m.dim("weight")), "weight": None},
    allows=[
        allow.because("`scale_grad_by_freq` scales the gradient", not_derivatives=("embedding_with_scaled_gradient",))
    ],
    torch=layers.embedding,  # Paddle returns zeros for the padding index
)
api(
    "one_hot",
    "i64[2,3], 4",
    inputs={"x": m.below(m.given("num_classes")), "num_classes": m.between(4, 9)},
    torch=lambda x, num_classes: F.one_hot(x.long(), num_classes).double(),  # Paddle's result is a float
)
api("embedding_renorm_", inputs={"x": m.below(m.dim("weight")), "weight": None})
