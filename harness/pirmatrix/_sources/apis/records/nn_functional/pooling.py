"""`paddle.nn.functional`: pooling."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import layers

api = Namespace("paddle.nn.functional")

api(
    "avg_pool1d",
    "f32[1,2,5], 2",
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool1d",
    "f32[1,2,5], 2",
    mask="f32[1,2,5], 2, return_mask=True",
    allows=[allow.TIED_INDICES],
    torch=layers.any_layout(layers.max_pool),
)
api(
    "adaptive_avg_pool1d",
    "f32[1,2,5], 2",
    aliases="paddle.adaptive_avg_pool1d",
    torch=layers.any_layout(layers.adaptive_avg_pool),
)
api(
    "adaptive_max_pool1d",
    "f32[1,2,5], 2",
    mask="f32[1,2,5], 2, return_mask=True",
    allows=[allow.TIED_INDICES],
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
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool2d",
    "f32[1,2,5,4], 2",
    mask="f32[1,2,5,4], 2, return_mask=True",
    ceil_mode="f32[1,1,4,4], 3, stride=2, padding=1, ceil_mode=True",
    same='f32[1,1,5,5], 2, padding="SAME"',
    channels_last='f32[1,4,4,2], 2, data_format="NHWC"',
    allows=[allow.TIED_INDICES],
    torch=layers.any_layout(layers.max_pool),
)
api(
    "adaptive_avg_pool2d",
    "f32[1,2,5,4], 2",
    channels_last='f32[1,4,4,2], 2, data_format="NHWC"',
    global_="f32[1,2,3,3], 1",
    torch=layers.any_layout(layers.adaptive_avg_pool),
)
api(
    "adaptive_max_pool2d",
    "f32[1,2,5,4], 2",
    mask="f32[1,2,5,4], 2, return_mask=True",
    allows=[allow.TIED_INDICES],
    torch=layers.adaptive_max_pool,
)
api(
    "avg_pool3d",
    "f32[1,1,3,4,4], 2",
    channels_last='f32[1,2,4,2,2], 2, data_format="NDHWC"',
    torch=layers.any_layout(layers.avg_pool),  # by default Paddle does not count the padding
)
api(
    "max_pool3d",
    "f32[1,1,3,4,4], 2",
    mask="f32[1,1,3,4,4], 2, return_mask=True",
    channels_last='f32[1,2,4,2,2], 2, data_format="NDHWC"',
    allows=[allow.TIED_INDICES],
    torch=layers.any_layout(layers.max_pool),
)
api("adaptive_avg_pool3d", "f32[1,1,3,4,4], 2", torch=layers.any_layout(layers.adaptive_avg_pool))
api(
    "adaptive_max_pool3d",
    "f32[1,1,3,4,4], 2",
    mask="f32[1,1,3,4,4], 2, return_mask=True",
    allows=[allow.TIED_INDICES],
    torch=layers.adaptive_max_pool,
)
api(
    "lp_pool1d",
    "f32[1,2,6], 2.0, 2",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    torch=layers.any_layout(layers.lp_pool),
)
api(
    "lp_pool2d",
    "f32[1,2,4,4], 3.0, 2",
    inputs={"x": m.POSITIVE, "y": m.POSITIVE},
    torch=layers.any_layout(layers.lp_pool),
)
api(
    "fractional_max_pool2d",
    "f32[1,1,5,5], 2, random_u=0.3",
    mask="f32[1,1,5,5], 2, kernel_size=2, random_u=0.3, return_mask=True",
)
api("fractional_max_pool3d", "f32[1,1,3,5,3], 2, random_u=0.3")
api(
    "max_unpool1d",
    "f32[1,2,3], i32[1,2,3], 2",
    inputs={
        "x": None,
        "indices": m.unpool_indices,
        "kernel_size": None,
        "stride": None,
        "padding": None,
        "data_format": None,
        "output_size": None,
    },
    torch=layers.max_unpool,
)
api(
    "max_unpool2d",
    "f32[1,2,2,2], i32[1,2,2,2], 2",
    output_size="f32[1,2,2,2], i32[1,2,2,2], 2, output_size=[5,5]",
    inputs={
        "x": None,
        "indices": m.unpool_indices,
        "kernel_size": None,
        "stride": None,
        "padding": None,
        "data_format": None,
        "output_size": None,
    },
    torch=layers.max_unpool,
)
api(
    "max_unpool3d",
    "f32[1,1,2,2,2], i32[1,1,2,2,2], 2",
    inputs={
        "x": None,
        "indices": m.unpool_indices,
        "kernel_size": None,
        "stride": None,
        "padding": None,
        "data_format": None,
        "output_size": None,
    },
    torch=layers.max_unpool,
)
