"""`paddle.nn`: pooling."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ..nn_functional import pools
from ..nn_functional.pooling import FRACTIONAL, ONE_LAYOUT

api = Namespace("paddle.nn")


api(
    "AvgPool1D",
    "(2)(f32[1,2,5])",
    options="(3, stride=2, padding=1, ceil_mode=True, exclusive=False)(f32[1,2,6])",
    numpy=pools.avg_pool,
)
api(
    "MaxPool1D",
    "(2)(f32[1,2,5])",
    options="(3, stride=2, padding=1, return_mask=True, ceil_mode=True)(f32[1,2,6])",
    allows=[allow.TIED_INDICES],
    numpy=pools.max_pool,
)
api("AdaptiveAvgPool1D", "(2)(f32[1,2,5])", numpy=pools.adaptive_avg_pool)
api(
    "AdaptiveMaxPool1D",
    "(2)(f32[1,2,5])",
    mask="(2, return_mask=True)(f32[1,2,6])",
    aliases="AdaptiveMaxPool1d",
    allows=[allow.TIED_INDICES],
    numpy=pools.adaptive_max_pool,
)
api(
    "AvgPool2D",
    "(2)(f32[1,2,5,4])",
    options='([3,2], stride=[2,1], padding=[1,0], ceil_mode=True, exclusive=False, data_format="NHWC")(f32[1,4,3,2])',
    divisor="(2, divisor_override=3)(f32[1,1,4,3])",
    numpy=pools.avg_pool,
)
api(
    "MaxPool2D",
    "(2)(f32[1,2,5,4])",
    options="([3,2], stride=[2,1], padding=[1,0], return_mask=True, ceil_mode=True)(f32[1,1,4,3])",
    channels_last='(2, data_format="NHWC")(f32[1,4,3,2])',
    allows=[allow.TIED_INDICES],
    numpy=pools.max_pool,
)
api(
    "AdaptiveAvgPool2D",
    "(2)(f32[1,2,5,4])",
    channels_last='(2, data_format="NHWC")(f32[1,4,3,2])',
    numpy=pools.adaptive_avg_pool,
)
api(
    "AdaptiveMaxPool2D",
    "(2)(f32[1,2,5,4])",
    mask="(2, return_mask=True)(f32[1,1,4,3])",
    aliases="AdaptiveMaxPool2d",
    allows=[allow.TIED_INDICES],
    numpy=pools.adaptive_max_pool,
)
api(
    "AvgPool3D",
    "(2)(f32[1,1,3,4,4])",
    options=(
        '([1,3,2], stride=[1,2,1], padding=[0,1,0], ceil_mode=True, exclusive=False, data_format="NDHWC")'
        "(f32[1,1,4,3,2])"
    ),
    divisor="(2, divisor_override=3)(f32[1,1,2,4,3])",
    numpy=pools.avg_pool,
)
api(
    "MaxPool3D",
    "(2)(f32[1,1,3,4,4])",
    options="([1,3,2], stride=[1,2,1], padding=[0,1,0], return_mask=True, ceil_mode=True)(f32[1,1,1,4,3])",
    channels_last='(2, data_format="NDHWC")(f32[1,2,4,3,2])',
    allows=[allow.TIED_INDICES],
    numpy=pools.max_pool,
)
api(
    "AdaptiveAvgPool3D",
    "(2)(f32[1,1,3,4,4])",
    channels_last='(2, data_format="NDHWC")(f32[1,2,4,3,3])',
    numpy=pools.adaptive_avg_pool,
)
api(
    "AdaptiveMaxPool3D",
    "(2)(f32[1,1,3,4,4])",
    mask="(2, return_mask=True)(f32[1,1,2,4,3])",
    aliases="AdaptiveMaxPool3d",
    allows=[allow.TIED_INDICES],
    numpy=pools.adaptive_max_pool,
)
api(
    "LPPool1D",
    "(2.0, 2)(f32[1,2,6])",
    options='(3.0, 3, stride=2, padding=1, ceil_mode=True, data_format="NLC")(f32[1,6,2])',
    aliases="LPPool1d",
    inputs={"x": m.POSITIVE},
    numpy=pools.lp_pool,
)
api(
    "LPPool2D",
    "(2.0, 2)(f32[1,2,4,4])",
    options='(3.0, [3,2], stride=[2,1], padding=[1,0], ceil_mode=True, data_format="NHWC")(f32[1,4,3,2])',
    aliases="LPPool2d",
    inputs={"x": m.POSITIVE},
    numpy=pools.lp_pool,
)
api(
    "FractionalMaxPool2D",
    "(2, random_u=0.3)(f32[1,1,5,5])",
    mask="([2,5], random_u=0.3, return_mask=True)(f32[1,1,2,7])",
    overlapping="(2, kernel_size=2, random_u=0.3)(f32[1,1,5,5])",
    allows=FRACTIONAL,
    numpy=pools.fractional_max_pool,
)
api(
    "FractionalMaxPool3D",
    "(2, random_u=0.3)(f32[1,1,3,5,3])",
    mask="([2,2,5], random_u=0.3, return_mask=True)(f32[1,1,2,2,7])",
    overlapping="(2, kernel_size=2, random_u=0.3)(f32[1,1,4,4,5])",
    allows=FRACTIONAL,
    numpy=pools.fractional_max_pool,
)
api(
    "MaxUnPool1D",
    "(2)(f32[1,2,3], i32[1,2,3])",
    padded="(3, stride=2, padding=1)(f32[1,1,2], i32[1,1,2]{2,0})",
    output_size="(2, output_size=[1,1,5])(f32[1,1,2], i32[1,1,2]{2,0})",
    size_in_call="(2)(f32[1,1,2], i32[1,1,2]{2,0}, output_size=[1,1,5])",
    inputs={"x": None, "indices": m.unique_below(m.size("x"))},
    inert=ONE_LAYOUT,
    numpy=pools.max_unpool,
)
api(
    "MaxUnPool2D",
    "(2)(f32[1,2,2,2], i32[1,2,2,2])",
    padded="(3, stride=2, padding=1)(f32[1,1,1,2], i32[1,1,1,2]{2,0})",
    output_size="(2, output_size=[2,5])(f32[1,1,1,2], i32[1,1,1,2]{2,0})",
    size_in_call="(2)(f32[1,1,1,2], i32[1,1,1,2]{2,0}, output_size=[1,1,2,5])",
    inputs={"x": None, "indices": m.unique_below(m.size("x"))},
    inert=ONE_LAYOUT,
    numpy=pools.max_unpool,
)
api(
    "MaxUnPool3D",
    "(2)(f32[1,1,2,2,2], i32[1,1,2,2,2])",
    padded="(3, stride=2, padding=1)(f32[1,1,1,1,2], i32[1,1,1,1,2]{2,0})",
    output_size="(2, output_size=[2,2,5])(f32[1,1,1,1,2], i32[1,1,1,1,2]{2,0})",
    size_in_call="(2)(f32[1,1,1,1,2], i32[1,1,1,1,2]{2,0}, output_size=[1,1,2,2,5])",
    inputs={"x": None, "indices": m.unique_below(m.size("x"))},
    inert=ONE_LAYOUT,
    numpy=pools.max_unpool,
)
