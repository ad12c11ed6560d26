"""`paddle.nn.functional`: images and sequences."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import F, layers, torch

api = Namespace("paddle.nn.functional")

api(
    "pad",
    "f32[2,3], [1,0,0,2], value=0.5",
    spatial="f32[1,1,3,3], [1,0,2,1]",
    reflect='f32[1,1,3,3], [1,0,2,1], mode="reflect"',
    replicate='f32[1,3,2], [1,2], mode="replicate", data_format="NLC"',
    circular='f32[1,1,2,2,2], [1,0,0,1,1,1], mode="circular", data_format="NCDHW"',
    tensor_sizes="f32[1,1,3,3], i32[4]",
    inputs={"x": None, "pad": m.ONE, "padding": m.ONE},
    torch=layers.pad,
)
api("zeropad2d", "f32[1,1,3,3], [1,0,2,1]", inputs={"x": None, "pad": m.ONE, "padding": m.ONE})
api(
    "interpolate",
    "f32[1,1,3,3], size=[4,5]",
    linear='f32[1,2,3], size=[5], mode="linear", data_format="NCW"',
    bilinear='f32[1,1,3,3], scale_factor=2, mode="bilinear"',
    aligned_corners='f32[1,3,3,2], size=[4,5], mode="bilinear", align_corners=True, data_format="NHWC"',
    bicubic='f32[1,1,3,3], size=[4,5], mode="bicubic"',
    trilinear='f32[1,1,2,2,2], size=[3,3,3], mode="trilinear", align_mode=1, data_format="NCDHW"',
    area='f32[1,1,4,4], size=[2,3], mode="area"',
    antialias='f32[1,1,5,5], size=[2,3], mode="bilinear", antialias=True',
    tensor_size="f32[1,1,3,3], size=i32[2]",
    inputs={"x": None, "shape": m.between(2, 6), "scale_factor": m.between(1, 2)},
    torch=layers.any_layout(layers.interpolate),
)
api(
    "upsample",
    "f32[1,1,3,3], size=[4,5]",
    inputs={"x": None, "shape": m.between(2, 6), "scale_factor": m.between(1, 2)},
    torch=layers.any_layout(layers.interpolate),
)
api(
    "grid_sample",
    "f32[1,2,3,3], f32[1,2,2,2]",
    nearest='f32[1,2,3,3], f32[1,2,2,2], mode="nearest", padding_mode="border"',
    reflection='f32[1,2,3,3], f32[1,2,2,2], padding_mode="reflection", align_corners=False',
    volume="f32[1,1,3,3,3], f32[1,1,2,2,3]",
    torch=F.grid_sample,
)
api(
    "affine_grid",
    "f32[1,2,3], [1,1,2,3]",
    volume="f32[1,3,4], [1,1,2,2,3], align_corners=False",
    inputs={"theta": None, "out_shape": m.grid_shape},
    torch=F.affine_grid,
)
api(
    "channel_shuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    torch=layers.any_layout(lambda x, groups: F.channel_shuffle(x, groups)),
)
api(
    "pixel_shuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    torch=layers.any_layout(lambda x, factor: F.pixel_shuffle(x, factor)),
)
api(
    "pixel_unshuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    torch=layers.any_layout(layers.pixel_unshuffle),
)
api("temporal_shift", "f32[2,4,2,2], 2", channels_last='f32[2,2,2,4], 2, data_format="NHWC"')
api("unfold", "f32[1,2,3,3], 2", strided="f32[1,1,4,4], 2, strides=2, paddings=1, dilations=2", torch=F.unfold)
api("fold", "f32[1,4,4], [3,3], 2", torch=F.fold)
api(
    "sequence_mask",
    "i64[3]",
    maxlen='i64[3], maxlen=10, dtype="float32"',
    inputs={"x": m.digits, "maxlen": m.digits},
    torch=lambda x, maxlen, dtype: (torch.arange(maxlen or x.max()) < x[..., None]).to(dtype),
)
api("gather_tree", "i64[3,2,2], i64[3,2,2]", inputs={"ids": None, "parents": m.below(m.dim("ids", -1))})
api(
    "label_smooth",
    "f32[2,4]",
    prior="f32[2,4], f32[1,4], 0.2",
    torch=lambda x, prior_dist, epsilon: (
        (1 - epsilon) * x + epsilon * (1 / x.shape[-1] if prior_dist is None else prior_dist)
    ),
)
api(
    "class_center_sample",
    "i64[4], 1000, 20",
    inputs={"label": m.below(m.given("num_classes")), "num_classes": None},
    allows=[allow.because("It draws the negative classes without Paddle's seed", unseeded=("out[1]",))],
)
