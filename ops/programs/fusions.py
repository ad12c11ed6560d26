"""The patterns that the Predictor's passes fuse, with the options that a pass may forget."""

from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor


def conv_norm(conv: Any, norm: Any, x: Tensor) -> Tensor:
    return norm(conv(x))


def conv_also_returned(conv: Any, norm: Any, x: Tensor) -> tuple[Tensor, Tensor]:
    features = conv(x)
    return F.relu(norm(features)), features


def conv_bias(conv: Any, x: Tensor) -> Tensor:
    return conv(x)


def activated(layer: Any, activation: Any, x: Tensor) -> Tensor:
    return activation(layer(x))


def conv_clip(conv: Any, x: Tensor) -> Tensor:
    return paddle.clip(conv(x), -0.25, 0.5)


def conv_residual(conv: Any, x: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    shortcut = paddle.sin(other)
    return F.relu(conv(x) + shortcut), shortcut


def conv_concat(left: Any, right: Any, x: Tensor) -> Tensor:
    return F.relu(paddle.concat([left(x), right(x)], axis=1))


def shuffle_channels(x: Tensor, groups: int) -> Tensor:
    batch, channels, height, width = x.shape
    grouped = x.reshape([batch, groups, channels // groups, height, width])
    return grouped.transpose([0, 2, 1, 3, 4]).reshape([batch, channels, height, width])


def matmul_bias(layer: Any, x: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    return F.relu(paddle.matmul(x, layer.weight, transpose_x, transpose_y) + layer.bias)


def matmul_add(x: Tensor, y: Tensor, other: Tensor) -> Tensor:
    return other + paddle.matmul(x, y)


def matmul_activation(activation: Any, x: Tensor, y: Tensor) -> Tensor:
    return activation(paddle.matmul(x, y))


def scale_then_matmul(x: Tensor, y: Tensor, bias: float) -> Tensor:
    return paddle.matmul(paddle.scale(x, 0.5, bias), y)


def scaled(layer: Any, x: Tensor, bias: float, after: bool) -> Tensor:
    return paddle.scale(layer(x), 0.5, bias, bias_after_scale=after)


def linear_then_reshape(layer: Any, x: Tensor, shape: list[int]) -> Tensor:
    return layer(x).reshape(shape)


def heads_then_matmul(x: Tensor, y: Tensor, order: list[int]) -> Tensor:
    return paddle.matmul(x.reshape([0, 0, 2, 2]).transpose(order), y)


def matmul_then_heads(x: Tensor, y: Tensor, order: list[int]) -> Tensor:
    return paddle.matmul(x, y).transpose(order).reshape([0, 0, -1])


def attention(project: Any, x: Tensor, mask: Tensor = None) -> Tensor:
    packed = project(x).reshape([0, 0, 3, 2, 2]).transpose([2, 0, 3, 1, 4])
    query, key, value = packed[0], packed[1], packed[2]
    scores = paddle.matmul(query * 0.5, key.transpose([0, 1, 3, 2]))
    weights = F.softmax(scores if mask is None else scores + mask)
    return paddle.matmul(weights, value).transpose([0, 2, 1, 3]).reshape([0, 0, 4])


def arithmetic_activation(activation: Any, x: Tensor, y: Tensor, operation: str) -> Tensor:
    return activation(getattr(paddle, operation)(x, y))


def squeeze_then_transpose(x: Tensor, axis: int) -> Tensor:
    return x.squeeze(axis).transpose([1, 0, 2])


def product_then_unsqueeze(x: Tensor, y: Tensor, axis: int) -> Tensor:
    return paddle.multiply(x, y).unsqueeze(axis)


def residual_norm(norm: Any, x: Tensor, y: Tensor) -> Tensor:
    return norm(x + y)
