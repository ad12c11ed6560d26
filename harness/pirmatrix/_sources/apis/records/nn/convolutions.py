"""`paddle.nn`: products and convolutions."""

from ...record import Namespace

api = Namespace("paddle.nn")

api(
    "Linear",
    "(3, 4)(f32[2,3])",
    no_bias="(3, 4, bias_attr=False)(f32[2,2,3])",
    numpy=lambda x, weight, bias=0: x @ weight + bias,
)
api("Bilinear", "(3, 4, 2)(f32[2,3], f32[2,4])")
api("Embedding", "(10, 2)(i64[2,3])", padding="(10, 2, padding_idx=-1)(i64[3]{9,0,4})")
api("Sequential", "(paddle.nn.Linear(3, 4), paddle.nn.Tanh())(f32[2,3])")
api(
    "Conv1D",
    "(2, 3, 2)(f32[1,2,5])",
    circular='(2, 3, 3, padding=1, padding_mode="circular")(f32[1,2,5])',
    aliases="Conv1d",
)
api("Conv1DTranspose", "(2, 3, 2)(f32[1,2,5])")
api(
    "Conv2D",
    "(2, 3, 2)(f32[1,2,3,3])",
    reflect='(2, 3, 3, padding=1, padding_mode="reflect")(f32[1,2,3,3])',
    depthwise='(2, 2, 2, stride=2, groups=2, data_format="NHWC")(f32[1,4,4,2])',
    aliases="Conv2d",
)
api(
    "Conv2DTranspose",
    "(2, 3, 2)(f32[1,2,3,3])",
    depthwise='(2, 2, 2, stride=2, groups=2, data_format="NHWC")(f32[1,4,4,2])',
)
api("Conv3D", "(2, 2, 2)(f32[1,2,2,3,3])", aliases="Conv3d")
api("Conv3DTranspose", "(2, 2, 2)(f32[1,2,2,3,3])")
