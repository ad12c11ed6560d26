"""`paddle.nn.functional`: normalisation."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import UNJUDGED, only_if
from ...formulas import listed
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

EPSILON = 2**-10  # some of the operators take at most 0.001


def _standardised(x: Any, axes: Any, epsilon: float) -> Any:
    return (x - x.mean(tuple(axes), keepdims=True)) / np.sqrt(x.var(tuple(axes), keepdims=True) + epsilon)


def _affine(x: Any, weight: Any, bias: Any, shape: Any) -> Any:
    return x * (1 if weight is None else weight.reshape(shape)) + (0 if bias is None else bias.reshape(shape))


def _channel_axis(data_format: str) -> int:
    return 1 if data_format[1] == "C" else -1


def batch_norm(
    x: Any,
    mean: Any,
    variance: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.9,  # it moves only the running statistics, which are compared between the modes
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
) -> Any:
    x = np.moveaxis(x, _channel_axis(data_format), -1)
    is_global = not training if use_global_stats is None else use_global_stats
    x = (x - mean) / np.sqrt(variance + epsilon) if is_global else _standardised(x, range(x.ndim - 1), epsilon)
    return np.moveaxis(_affine(x, weight, bias, x.shape[-1]), -1, _channel_axis(data_format))


api(
    "batch_norm",
    inference="f32[2,3,2,2], f32[3], f32[3], f32[3], f32[3]",
    channels_last='f32[2,2,2,3], f32[3], f32[3], f32[3], f32[3], data_format="NHWC"',
    training=f"f32[3,2,2], f32[2], f32[2], f32[2], f32[2], training=True, momentum=0.75, epsilon={EPSILON}",
    global_statistics="f32[3,2], f32[2], f32[2], f32[2], f32[2], training=True, use_global_stats=True",
    batch_statistics="f32[4,2], f32[2], f32[2], f32[2], f32[2], use_global_stats=False",
    no_parameters="f32[3,2], f32[2], f32[2]",
    inputs={"x": None, "running_mean": None, "running_var": m.POSITIVE},
    allows=[allow.because("The running statistics are not trained", constant=("running_mean", "running_var"))],
    numpy=batch_norm,
    torch=layers.any_layout(layers.batch_norm),
)


def group_norm(
    x: Any, num_groups: int, epsilon: Any = 1e-5, weight: Any = None, bias: Any = None, data_format: str = "NCHW"
) -> Any:
    if not isinstance(epsilon, float):  # PyTorch's order, which Paddle 3.3 takes too
        epsilon, weight, bias = 1e-5 if bias is None else bias, epsilon, weight
    x = np.moveaxis(x, _channel_axis(data_format), 1)
    groups = x.reshape(len(x), num_groups, -1) if x.size else x
    result = _standardised(groups, [-1], epsilon).reshape(x.shape)
    return np.moveaxis(_affine(result, weight, bias, (-1,) + (1,) * (x.ndim - 2)), 1, _channel_axis(data_format))


def instance_norm(
    x: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Any:
    only_if(data_format[1] == "C", "the channels last, which Paddle does not document")
    return _affine(_standardised(x, range(2, x.ndim), eps), weight, bias, (x.shape[1],) + (1,) * (x.ndim - 2))


INSTANCE_NORM_INERT = {
    "momentum": "It keeps no running statistics",
    "data_format": "Every layout that it takes has the channels first",
}
api(
    "instance_norm",
    "f32[2,2,2,3]",
    affine="f32[2,2,2,3], weight=f32[2], bias=f32[2]",
    epsilon=f"f32[2,2,3], weight=f32[2], bias=f32[2], eps={EPSILON}",
    inputs={"x": None, "running_mean": None, "running_var": m.POSITIVE},
    inert=INSTANCE_NORM_INERT
    | dict.fromkeys(("running_mean", "running_var", "use_input_stats"), "Paddle documents it as obsolete"),
    numpy=instance_norm,
    torch=layers.any_layout(layers.instance_norm),
)
api(
    "group_norm",
    "f32[2,4,2,2], 2, weight=f32[4], bias=f32[4]",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    epsilon='f32[2,3,4], 2, epsilon=0.25, weight=f32[4], bias=f32[4], data_format="NLC"',
    pytorch_order="f32[2,4,2], 2, f32[4], f32[4], 0.25",
    aliases="paddle.group_norm",
    numpy=group_norm,
    torch=layers.any_layout(lambda x, groups, epsilon, weight, bias: F.group_norm(x, groups, weight, bias, epsilon)),
)


def layer_norm(x: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, epsilon: float = 1e-5) -> Any:
    shape = listed(normalized_shape)
    return _affine(_standardised(x, range(-len(shape), 0), epsilon), weight, bias, shape)


api(
    "layer_norm",
    "f32[2,2,3], [2,3]",
    affine="f32[2,4], [4], f32[4], f32[4]",
    epsilon=f"f32[2,2,3], 3, bias=f32[3], epsilon={EPSILON}",
    aliases="paddle.layer_norm",
    numpy=layer_norm,
    torch=layers.layer_norm,
)


def _rms_norm(x: Any, normalized_shape: Any, weight: Any = None, eps: float = 1e-5) -> Any:
    shape = listed(normalized_shape)
    inverse = 1 / np.sqrt((x**2).mean(tuple(range(-len(shape), 0)), keepdims=True) + eps)
    return _affine(x * inverse, weight, None, shape), UNJUDGED


api("rms_norm", "f32[2,4], [4], f32[4]", epsilon="f32[2,2,3], [2,3], f32[2,3], eps=0.25", numpy=_rms_norm)


def _local_response_norm(
    x: Any, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0, data_format: str = "NCHW"
) -> Any:
    only_if(size % 2, "a window that has no middle")
    x = np.moveaxis(x, _channel_axis(data_format), -1)
    channels = np.arange(x.shape[-1])
    is_near = abs(channels[:, None] - channels) <= size // 2
    sums = np.where(is_near, x[..., None, :] ** 2, 0).sum(-1)
    return np.moveaxis(x / (k + alpha * sums) ** beta, -1, _channel_axis(data_format))


api(
    "local_response_norm",
    "f32[1,4,2,2], 3, alpha=0.5",
    channels_last='f32[1,3,4], 3, alpha=0.5, data_format="NLC"',
    one_channel="f32[1,3,2], 1, alpha=0.5, beta=1.5, k=2.0",
    numpy=_local_response_norm,
    torch=layers.any_layout(lambda x, size, alpha, beta, k: F.local_response_norm(x, size, alpha, beta, k)),
)


def cosine_similarity(x: Any, y: Any, axis: int = 1, eps: float = 1e-8) -> Any:
    only_if(np.ndim(x) == np.ndim(y), "operands of different ranks")
    x, y = np.broadcast_arrays(x, y)
    return (x * y).sum(axis) / np.maximum(np.linalg.norm(x, axis=axis) * np.linalg.norm(y, axis=axis), eps)


api(
    "cosine_similarity",
    "f32[2,4], f32[2,4]",
    epsilon="f32[2,2]{0.1,0.9,-0.2,0.8}, f32[2,2]{0.3,0.9,0.1,-0.7}, axis=0, eps=0.5",
    broadcast="f32[2,4], f32[2,1]",
    numpy=cosine_similarity,
    torch=F.cosine_similarity,
)


def pairwise_distance(x: Any, y: Any, p: float = 2.0, epsilon: float = 1e-6, keepdim: bool = False) -> Any:
    return np.linalg.norm(x - y + epsilon, p, -1, keepdim)


api(
    "pairwise_distance",
    "f32[2,4], f32[2,4]",
    options="f32[2,4], f32[2,4], p=3.0, epsilon=0.25, keepdim=True",
    largest="f32[4], f32[4], p=math.inf",
    numpy=pairwise_distance,
    torch=F.pairwise_distance,
)
