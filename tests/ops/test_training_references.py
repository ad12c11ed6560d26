"""The references of the fused training ops, on each of their cases, against Paddle's unfused ops in float64."""

from collections.abc import Iterator
from typing import Any

import autograd
import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from support import built_in_cases

NORMS = built_in_cases("fast_ln", "fast_rms_norm")


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


def tensor(array: Any) -> Any:
    return paddle.to_tensor(array.astype("float64"), stop_gradient=False)


def widened(arguments: dict[str, Any]) -> dict[str, Any]:
    """As a reference gets them: copies, with every float in float64."""
    return {
        name: value.astype(value.dtype if value.dtype.kind == "i" else "float64") if np.ndim(value) else value
        for name, value in arguments.items()
    }


def normalise(epsilon: float, x: Any, scale: Any, bias: Any = None) -> list[Any]:
    if bias is None:
        invvar = paddle.rsqrt(paddle.mean(x * x, axis=-1) + epsilon)
        return [x * invvar.unsqueeze(-1) * scale, invvar]
    invvar = paddle.rsqrt(paddle.var(x, axis=-1, unbiased=False) + epsilon)
    return [F.layer_norm(x, x.shape[-1], scale, bias, epsilon), paddle.mean(x, axis=-1), invvar]


def assert_agree(arrays: Any, tensors: Any) -> None:
    for got, expected in zip(arrays, tensors, strict=True):
        assert list(got.shape) == list(expected.shape)
        # The statistics are float32, and so is Paddle's epsilon.
        np.testing.assert_allclose(got, expected.numpy(), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("op", "arguments"), NORMS)
def test_norm_and_its_statistics_agree_with_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    a = widened(arguments)
    expected = normalise(a["epsilon"], *(tensor(a[name]) for name in op.grad))
    y, *statistics = op.reference(**a | {"statistics": True})
    assert_agree([y, *statistics], expected)
    assert {it.dtype.name for it in statistics} == {"float32"}


@pytest.mark.parametrize(("op", "arguments"), NORMS)
def test_norm_gradients_agree_with_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    a = widened(arguments)
    operands = [a[name] for name in op.grad]
    leaves = list(map(tensor, operands))
    cotangent = np.random.default_rng(1).normal(size=a["x"].shape)
    y, *statistics = normalise(a["epsilon"], *leaves)
    by_stand_in = op.stand_ins[1].body(*operands[:2], *(it.numpy() for it in statistics), cotangent, a["epsilon"])
    by_reference = autograd.make_vjp(lambda at: op.reference(*at, a["epsilon"], False))(operands)[0](cotangent)
    y.backward(tensor(cotangent))
    for gradients in by_stand_in, by_reference:
        assert_agree(gradients, [leaf.grad for leaf in leaves])


@pytest.mark.parametrize(("op", "arguments"), built_in_cases("cross_entropy_with_softmax_bwd_w_downcast"))
def test_cross_entropy_backward_is_the_gradient_of_the_loss(op: Any, arguments: dict[str, Any]) -> None:
    got = op.reference(**arguments)
    assert (got.dtype.name, got.shape) == ("bfloat16", arguments["softmax"].shape)
    if not got.size:
        return  # there are no values to compare, and older releases' cross_entropy refuses an empty batch
    logits = tensor(np.log(arguments["softmax"]))
    loss = F.cross_entropy(logits, paddle.to_tensor(arguments["label"].astype("int64")), reduction="none")
    loss.backward(tensor(arguments["loss_grad"]))
    np.testing.assert_allclose(got.astype("float64"), logits.grad.numpy(), rtol=2**-8)


@pytest.mark.parametrize(("op", "arguments"), built_in_cases("embedding_grad_add_to_"))
def test_embedding_backward_is_added_in_place(op: Any, arguments: dict[str, Any]) -> None:
    a = widened(arguments)
    table = tensor(a["main_grad_"])
    F.embedding(paddle.to_tensor(a["token_indices"].astype("int64")), table).backward(tensor(a["out_grad"]))
    assert op.reference(**a) is a["main_grad_"]
    np.testing.assert_allclose(a["main_grad_"], arguments["main_grad_"] + table.grad.numpy(), atol=1e-12)
