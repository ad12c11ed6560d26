"""`paddle.nn.functional`: pooling."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import layers
from .pools import adaptive_avg_pool, adaptive_max_pool, avg_pool, fractional_max_pool, lp_pool, max_pool, max_unpool

api = Namespace("paddle.nn.functional")

ONE_LAYOUT = {"data_format": "It takes only the default"}
_UNPOOLED: dict[str, m.Maker | None] = {"x": None, "indices": m.unpool_indices} | dict.fromkeys(
    ["kernel_size", "stride", "padding", "data_format", "output_size"]
)

api(
    "avg_pool1d",
    "f32[1,2,5], 2",
    padded="f32[2,2,6], 3, stride=2, padding=1, ceil_mode=True",
    inclusive="f32[1,2,5], 3, padding=1, exclusive=False",
    numpy=avg_pool,
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool1d",
    "f32[1,2,5], 2",
    mask="f32[1,2,5], 2, return_mask=True",
    padded="f32[2,2,6], 3, stride=2, padding=1, ceil_mode=True",
    padded_mask="f32[2,2,6], 3, stride=2, padding=1, return_mask=True, ceil_mode=True",
    allows=[allow.TIED_INDICES],
    numpy=max_pool,
    torch=layers.any_layout(layers.max_pool),
)
api(
    "adaptive_avg_pool1d",
    "f32[1,2,5], 2",
    aliases="paddle.adaptive_avg_pool1d",
    numpy=adaptive_avg_pool,
    torch=layers.any_layout(layers.adaptive_avg_pool),
)
api(
    "adaptive_max_pool1d",
    "f32[1,2,5], 2",
    mask="f32[1,2,5], 2, return_mask=True",
    allows=[allow.TIED_INDICES],
    numpy=adaptive_max_pool,
    torch=layers.adaptive_max_pool,
)
api(
    "avg_pool2d",
    "f32[1,2,5,4], 2",
    ceil_mode="f32[1,1,4,4], 3, stride=2, padding=1, ceil_mode=True",
    same='f32[1,1,5,5], 2, padding="SAME"',
    channels_last='f32[1,4,4,2], 2, data_format="NHWC"',
    inclusive="f32[1,1,4,4], 3, padding=1, exclusive=False",
    divisor="f32[1,1,4,4], 2, divisor_override=3",
    past_the_edge="f32[1,1,5,5], 2, padding=1, ceil_mode=True",
    by_axis="f32[2,2,4,5], [2,3], stride=[1,2], padding=[1,0,0,2]",
    padded_divisor="f32[1,1,3,3], 2, padding=1, divisor_override=3",
    numpy=avg_pool,
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool2d",
    "f32[1,2,5,4], 2",
    mask="f32[1,2,5,4], 2, return_mask=True",
    ceil_mode="f32[1,1,4,4], 3, stride=2, padding=1, ceil_mode=True",
    same='f32[1,1,5,5], 2, padding="SAME"',
    channels_last='f32[1,4,4,2], 2, data_format="NHWC"',
    past_the_edge="f32[1,1,5,5], 2, padding=1, ceil_mode=True",
    by_axis="f32[2,2,4,5], [2,3], stride=[1,2], padding=[1,0,0,2]",
    padded_mask="f32[2,1,4,4], [3,2], stride=[2,1], padding=[1,0], return_mask=True, ceil_mode=True",
    allows=[allow.TIED_INDICES],
    numpy=max_pool,
    torch=layers.any_layout(layers.max_pool),
)
api(
    "adaptive_avg_pool2d",
    "f32[1,2,5,4], 2",
    channels_last='f32[1,4,4,2], 2, data_format="NHWC"',
    global_="f32[1,2,3,3], 1",
    by_axis="f32[2,1,3,2], [None,3]",
    numpy=adaptive_avg_pool,
    torch=layers.any_layout(layers.adaptive_avg_pool),
)
api(
    "adaptive_max_pool2d",
    "f32[1,2,5,4], 2",
    mask="f32[1,2,5,4], 2, return_mask=True",
    by_axis="f32[2,1,3,2], [None,3]",
    allows=[allow.TIED_INDICES],
    numpy=adaptive_max_pool,
    torch=layers.adaptive_max_pool,
)
api(
    "avg_pool3d",
    "f32[1,1,3,4,4], 2",
    channels_last='f32[1,2,4,2,2], 2, data_format="NDHWC"',
    padded="f32[2,1,2,4,3], [2,3,2], stride=[1,2,2], padding=[0,1,0], ceil_mode=True",
    inclusive="f32[1,1,2,2,3], 2, padding=[1,0,0], exclusive=False",
    divisor="f32[1,1,2,2,4], 2, divisor_override=3",
    numpy=avg_pool,
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool3d",
    "f32[1,1,3,4,4], 2",
    mask="f32[1,1,3,4,4], 2, return_mask=True",
    channels_last='f32[1,2,4,2,2], 2, data_format="NDHWC"',
    padded="f32[2,1,2,4,3], [2,3,2], stride=[1,2,2], padding=[0,1,0], ceil_mode=True",
    padded_mask="f32[2,1,2,4,3], [2,3,2], stride=[1,2,2], padding=[0,1,0], return_mask=True, ceil_mode=True",
    allows=[allow.TIED_INDICES],
    numpy=max_pool,
    torch=layers.any_layout(layers.max_pool),
)
api(
    "adaptive_avg_pool3d",
    "f32[1,1,3,4,4], 2",
    channels_last='f32[2,3,2,3,2], [2,None,1], data_format="NDHWC"',
    numpy=adaptive_avg_pool,
    torch=layers.any_layout(layers.adaptive_avg_pool),
)
api(
    "adaptive_max_pool3d",
    "f32[1,1,3,4,4], 2",
    mask="f32[1,1,3,4,4], 2, return_mask=True",
    by_axis="f32[2,1,3,2,3], [2,None,1]",
    allows=[allow.TIED_INDICES],
    numpy=adaptive_max_pool,
    torch=layers.adaptive_max_pool,
)
api(
    "lp_pool1d",
    "f32[1,2,6], 2.0, 2",
    padded='f32[2,6,2], 3.0, 3, stride=2, padding=1, ceil_mode=True, data_format="NLC"',
    inputs={"x": m.POSITIVE},
    numpy=lp_pool,
    torch=layers.any_layout(layers.lp_pool),
)
api(
    "lp_pool2d",
    "f32[1,2,4,4], 3.0, 2",
    padded='f32[1,4,3,2], 1.5, [3,2], stride=[2,1], padding=[1,0], ceil_mode=True, data_format="NHWC"',
    infinite="f32[1,1,2,4], math.inf, 2",
    inputs={"x": m.POSITIVE},
    numpy=lp_pool,
    torch=layers.any_layout(layers.lp_pool),
)
FRACTIONAL = [allow.TIED_INDICES, allow.because("Its input must be as large as its output", linked_sizes=True)]
api(
    "fractional_max_pool2d",
    "f32[1,1,5,5], 2, random_u=0.3",
    mask="f32[1,1,5,5], 2, kernel_size=2, random_u=0.3, return_mask=True",
    by_axis="f32[1,2,2,7], [None,5], random_u=0.3, return_mask=True",
    allows=FRACTIONAL,
    numpy=fractional_max_pool,
)
api(
    "fractional_max_pool3d",
    "f32[1,1,3,5,3], 2, random_u=0.3",
    by_axis="f32[1,1,2,2,7], [2,2,5], random_u=0.3, return_mask=True",
    overlapping="f32[1,1,4,4,5], 2, kernel_size=2, random_u=0.3",
    allows=FRACTIONAL,
    numpy=fractional_max_pool,
)
api(
    "max_unpool1d",
    "f32[1,2,3], i32[1,2,3], 2",
    padded="f32[2,1,3], i64[2,1,3], 3, stride=2, padding=1",
    output_size="f32[1,2,3], i32[1,2,3], 2, output_size=[1,2,7]",
    inputs=_UNPOOLED,
    inert=ONE_LAYOUT,
    numpy=max_unpool,
    torch=layers.max_unpool,
)
api(
    "max_unpool2d",
    "f32[1,2,2,2], i32[1,2,2,2], 2",
    output_size="f32[1,2,2,2], i32[1,2,2,2], 2, output_size=[5,5]",
    padded="f32[2,1,2,2], i64[2,1,2,2], 3, stride=[2,3], padding=[1,0]",
    inputs=_UNPOOLED,
    inert=ONE_LAYOUT,
    numpy=max_unpool,
    torch=layers.max_unpool,
)
api(
    "max_unpool3d",
    "f32[1,1,2,2,2], i32[1,1,2,2,2], 2",
    padded="f32[2,1,1,2,2], i64[2,1,1,2,2], 3, stride=[1,2,2], padding=[0,1,1]",
    output_size="f32[1,1,1,1,2], i32[1,1,1,1,2], 2, output_size=[3,2,5]",
    inputs=_UNPOOLED,
    inert=ONE_LAYOUT,
    numpy=max_unpool,
    torch=layers.max_unpool,
)
