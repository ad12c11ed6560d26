"""`paddle.nn.functional`: normalisation."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

api(
    "batch_norm",
    inference="f32[2,3,2,2], f32[3], f32[3], f32[3], f32[3]",
    channels_last='f32[2,2,2,3], f32[3], f32[3], f32[3], f32[3], data_format="NHWC"',
    inputs={"x": None, "running_mean": None, "running_var": m.POSITIVE},
    torch=layers.any_layout(layers.batch_norm),
)
api(
    "instance_norm",
    "f32[2,2,2,3]",
    affine="f32[2,2,2,3], weight=f32[2], bias=f32[2]",
    inputs={"x": None, "running_mean": None, "running_var": m.POSITIVE},
    torch=layers.any_layout(layers.instance_norm),
)
api(
    "group_norm",
    "f32[2,4,2,2], 2, weight=f32[4], bias=f32[4]",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    aliases="paddle.group_norm",
    torch=layers.any_layout(lambda x, groups, epsilon, weight, bias: F.group_norm(x, groups, weight, bias, epsilon)),
)
api(
    "layer_norm",
    "f32[2,2,3], [2,3]",
    affine="f32[2,4], [4], f32[4], f32[4]",
    aliases="paddle.layer_norm",
    torch=layers.layer_norm,
)
api("rms_norm", "f32[2,4], [4], f32[4]")
api(
    "local_response_norm",
    "f32[1,4,2,2], 3, alpha=0.5",
    channels_last='f32[1,3,4], 3, alpha=0.5, data_format="NLC"',
    torch=layers.any_layout(lambda x, size, alpha, beta, k: F.local_response_norm(x, size, alpha, beta, k)),
)
api("cosine_similarity", "f32[2,4], f32[2,4]", torch=F.cosine_similarity)
api("pairwise_distance", "f32[2,4], f32[2,4]", torch=F.pairwise_distance)
