"""Backward passes that the user's own code takes part in."""

from typing import Any

import paddle
from paddle import Tensor
from paddle.autograd import PyLayer
from paddle.distributed.fleet.utils import recompute


class Cube(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return x * x * x

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensor()
        return 3 * x * x * grad


class Product(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(x, y)
        return x * y, x + y

    @staticmethod
    def backward(ctx: Any, of_product: Tensor, of_sum: Tensor) -> tuple[Tensor, Tensor]:
        x, y = ctx.saved_tensor()
        return of_product * y + of_sum, of_product * x + of_sum


class Reversal(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return x.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return -0.5 * grad


class Ranked(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> tuple[Tensor, Tensor]:
        rank = paddle.argsort(x)
        ctx.mark_non_differentiable(rank)
        return x * 3, rank

    @staticmethod
    def backward(ctx: Any, grad: Tensor, unused: Tensor) -> Tensor:
        return grad * 3


def py_layer(x: Tensor) -> Tensor:
    return paddle.sin(Cube.apply(x * 2))


def py_layer_with_two_results(x: Tensor, y: Tensor) -> Any:
    return Product.apply(x * 2, paddle.sin(y))


def py_layer_with_unused_result(x: Tensor) -> Tensor:
    return Product.apply(x * 2, paddle.sin(x))[0]


def py_layer_reverses_gradient(x: Tensor) -> Tensor:
    return paddle.exp(Reversal.apply(x * 2)) + x


def py_layer_in_branch(x: Tensor) -> Tensor:
    y = x * 2
    if x.sum() > 0:
        y = Cube.apply(y)
    return y


def py_layer_partial_grad(x: Tensor) -> Tensor:
    leaf = x.detach()
    leaf.stop_gradient = False
    return paddle.grad(Ranked.apply(leaf)[0].sum(), leaf)[0] * x


def gradient_hook(x: Tensor) -> Tensor:
    def halved(grad: Tensor) -> Tensor:
        return grad * 0.5

    y = paddle.exp(x)
    if not x.stop_gradient:
        y.register_hook(halved)
    return y * x


def _double_input(layer: Any, inputs: tuple[Tensor]) -> tuple[Tensor]:
    return (inputs[0] * 2,)


def _squash_output(layer: Any, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return paddle.tanh(output)


def layer_hooks(layer: Any, x: Tensor) -> Tensor:
    before, after = layer.register_forward_pre_hook(_double_input), layer.register_forward_post_hook(_squash_output)
    y = layer(x)
    before.remove()
    after.remove()
    return y


def recomputed(block: Any, x: Tensor) -> Tensor:
    return paddle.tanh(recompute(block, paddle.sin(x), use_reentrant=False)) + x


def tied_weights(table: Any, ids: Tensor) -> Tensor:
    return paddle.matmul(paddle.tanh(table(ids)), table.weight, transpose_y=True)


def layer_used_twice(layer: Any, x: Tensor) -> Tensor:
    return layer(paddle.tanh(layer(x)))


def norm_used_twice(norm: Any, x: Tensor) -> Tensor:
    return norm(x) + norm(paddle.exp(x))


def thawed_parameter(layer: Any, x: Tensor) -> Tensor:
    return paddle.tanh(layer(x))


def fine_tuned(layer: Any, x: Tensor) -> Tensor:
    return paddle.tanh(layer(x))
