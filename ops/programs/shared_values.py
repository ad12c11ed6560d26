"""Views, writes in place, and values that have several readers. A pass may overwrite or free one too early."""

from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor


def loss_and_logits(head: Any, x: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    logits = head(x)
    return F.cross_entropy(logits.reshape([-1, 3]), labels.reshape([-1])), logits


def returned_and_reused(x: Tensor, activation: str) -> tuple[Tensor, Tensor]:
    hidden = x * x - 0.5
    return hidden, getattr(F, activation)(hidden)


def returned_view_reused(x: Tensor, view: str) -> tuple[Tensor, Tensor]:
    hidden = paddle.sin(x)
    if view == "reshape":
        seen = hidden.reshape([-1])
    elif view == "flatten":
        seen = hidden.flatten()
    else:
        seen = hidden.unsqueeze(0)
    return hidden, paddle.tanh(seen)


def input_returned(x: Tensor) -> tuple[Tensor, Tensor]:
    return x, paddle.exp(x)


def returned_twice(x: Tensor) -> tuple[Tensor, Tensor]:
    y = paddle.exp(x)
    return y, y


def parameter_returned(layer: Any, x: Tensor) -> tuple[Tensor, Tensor]:
    return layer(x), layer.weight


def unused_input(x: Tensor, ignored: Tensor) -> Tensor:
    return paddle.tanh(x)


def constant_returned(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = paddle.full([3], 2.0, x.dtype) + 1
    return x * scale, scale


def dead_code(x: Tensor) -> Tensor:
    y = paddle.exp(x)
    F.relu(y.reshape([-1]) - 1)
    return y * x


def same_expression_twice(x: Tensor) -> tuple[Tensor, Tensor]:
    return F.sigmoid(paddle.sin(x)), paddle.sin(x) * 2


def cast_to_own_dtype(x: Tensor) -> tuple[Tensor, Tensor]:
    y = paddle.sin(x)
    return paddle.exp(paddle.cast(y, y.dtype)), y


def cast_there_and_back(x: Tensor) -> Tensor:
    return (x * 4).astype("int32").astype(x.dtype) * x


def neutral_arithmetic(x: Tensor) -> tuple[Tensor, Tensor]:
    y = paddle.sin(x)
    return (y * 1.0 + 0.0) / 1.0, y + paddle.zeros([2, 2, 3], x.dtype)


def adds_one(x: Tensor) -> Tensor:
    return x + 1.0


def split_half_used(x: Tensor) -> Tensor:
    gate, _ = paddle.split(paddle.sin(x), 2, axis=-1)
    return gate * gate


def broadcast_then_reuse(small: Tensor, large: Tensor) -> tuple[Tensor, Tensor]:
    shift = paddle.exp(small)
    return shift + large, shift * 2


def straight_through(x: Tensor) -> Tensor:
    soft = F.softmax(x)
    hard = (soft == soft.max(axis=-1, keepdim=True)).astype(x.dtype)
    return hard - soft.detach() + soft


def detach_then_reuse(x: Tensor) -> Tensor:
    y = paddle.exp(x)
    return y.detach() + 2 * (y - y.detach())


def stop_gradient_in_the_middle(x: Tensor) -> Tensor:
    target = paddle.tanh(x)
    target.stop_gradient = True
    return target * x


def no_grad_block(x: Tensor) -> Tensor:
    with paddle.no_grad():
        scale = x.abs().mean()
    return x / scale


def in_place_chain(x: Tensor) -> Tensor:
    y = x * 2
    return F.relu_(y.add_(x).scale_(0.5))


def in_place_after_clone(x: Tensor) -> tuple[Tensor, Tensor]:
    y = x * 2
    before = y.clone()
    y.tanh_()
    return before, y


def augmented_assignment(x: Tensor) -> tuple[Tensor, Tensor]:
    y = paddle.sin(x)
    residual = y * 1.5
    y += residual
    y *= 2
    return y, residual


def slice_assignment(x: Tensor) -> Tensor:
    y = x * 2
    y[:, 1:] = paddle.sin(x[:, :2])
    return y


def masked_assignment(x: Tensor) -> Tensor:
    y = x * 2
    y[x < 0] = 0.5
    return y * x


def index_assignment(x: Tensor, columns: Tensor) -> Tensor:
    y = x * 2
    y[:, columns] = x[:, :2] * 3
    return y


def slice_update(x: Tensor) -> Tensor:
    y = x * 2
    y[0] += x[1] * x[1]
    return y


def fill_buffer(x: Tensor) -> Tensor:
    padded = paddle.zeros([3, 4], x.dtype)
    for row in range(2):
        padded[row, :3] = paddle.exp(x[row])
    return padded


def view_then_scatter(x: Tensor, index: Tensor, update: Tensor) -> Tensor:
    flat = x.tile([1, 2]).flatten()
    flat.scatter_(index, update)
    return flat


def transposed_twice(x: Tensor) -> tuple[Tensor, Tensor]:
    once = x.transpose([1, 2, 0])
    return once.transpose([1, 2, 0]), paddle.exp(once)
