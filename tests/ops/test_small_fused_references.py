"""Each reference, on each of its cases, against the same maths from Paddle's unfused ops in float64 on the CPU."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import autograd
import autograd.numpy as anp
import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix import Op
from pirmatrix_ops import _fused_norm, _maths
from support import built_in_cases


def linear(x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    return F.linear(x, weight.t() if transpose_weight else weight, bias)


def swiglu(x: Any, y: Any) -> Any:
    gate, value = paddle.chunk(x, 2, axis=-1) if y is None else (x, y)
    return F.silu(gate) * value


def masked_softmax(x: Any, mask: Any) -> Any:
    return F.softmax(x + mask)


def summed_rows(x: Any, bias: Any, residual: Any, begin_norm_axis: int, residual_alpha: float = 1.0, **_: Any) -> Any:
    rows = x.flatten(begin_norm_axis)
    if bias is not None:
        rows = rows + bias
    return rows if residual is None else rows + residual.flatten(begin_norm_axis) * residual_alpha


def to_int8(out: Any, quant: dict[str, Any]) -> Any:
    if not quant:
        return out
    scaled = out * (quant["quant_max_bound"] * quant["quant_scale"])
    # paddle.round treats ties differently from release to release.
    below = scaled.floor()
    tie_goes_up = below % 2 != 0 if quant["quant_round_type"] == 0 else scaled > 0
    rounded = paddle.where(scaled - below == 0.5, below + tie_goes_up.astype("float64"), scaled.round())
    return rounded.clip(quant["quant_min_bound"], quant["quant_max_bound"]).astype("int8")


def layer_norm(x: Any, norm_weight: Any, norm_bias: Any, epsilon: float, quant: Any, **rest: Any) -> Any:
    rows = summed_rows(x, **rest)
    if norm_weight is None and norm_bias is None:
        return (rows.reshape(x.shape),)
    out = to_int8(F.layer_norm(rows, rows.shape[-1:], norm_weight, norm_bias, epsilon), quant).reshape(x.shape)
    return (out,) if rest["residual"] is None else (out, rows.reshape(x.shape))


def rms_norm(x: Any, norm_weight: Any, norm_bias: Any, epsilon: float, quant: Any, **rest: Any) -> Any:
    rows = summed_rows(x, **rest)
    out = rows * paddle.rsqrt(rows.square().mean(-1, keepdim=True) + epsilon) * norm_weight
    out = to_int8(out if norm_bias is None else out + norm_bias, quant).reshape(x.shape)
    return (out,) if rest["residual"] is None else (out, rows.reshape(x.shape))


UNFUSED: dict[str, Callable[..., Any]] = {
    "fused_linear": linear,
    "swiglu": swiglu,
    "softmax_mask_fuse": masked_softmax,
    "fused_layer_norm": layer_norm,
    "fused_rms_norm": rms_norm,
}


def tensor(array: Any, trainable: bool = False) -> Any:
    return paddle.to_tensor(array, place=paddle.CPUPlace(), stop_gradient=not trainable)


def assert_close(got: Any, expected: Any) -> None:
    assert np.isfinite(expected).all()
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    # Paddle rounds epsilon and other scalars to float32.
    np.testing.assert_allclose(got, expected, rtol=1e-7, atol=1e-7)


def as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


@pytest.mark.parametrize(("op", "arguments"), built_in_cases(*UNFUSED))
def test_reference_agrees_with_unfused_ops(op: Op, arguments: dict[str, Any]) -> None:
    assert op.reference is not None
    reference = op.reference
    rng = np.random.default_rng(1)
    arrays = {name: value.astype("float64") for name, value in arguments.items() if isinstance(value, np.ndarray)}
    arguments |= arrays
    # fused_rms_norm leaves `grad` to its cases.
    grad = ("x", "norm_weight") if op.name == "fused_rms_norm" and not arguments["quant"] else op.grad
    tensors = {name: tensor(array, name in grad) for name, array in arrays.items()}

    unfused = as_tuple(UNFUSED[op.name](**arguments | tensors))
    for got, expected in zip(as_tuple(reference(**arguments)), unfused, strict=True):
        assert_close(got, expected.numpy())

    trainable = {name: arrays[name] for name in grad if arguments[name] is not None}
    if trainable:
        out = unfused[0]
        cotangent = rng.normal(size=out.shape)
        out.backward(tensor(cotangent))

        def loss(given: Any) -> Any:
            return anp.sum(as_tuple(reference(**{**arguments, **given}))[0] * cotangent)

        for name, gradient in autograd.grad(loss)(trainable).items():
            assert_close(gradient, tensors[name].grad.numpy())


@pytest.mark.parametrize(
    ("formula", "paddles"),
    [
        pytest.param(_maths.sigmoid, F.sigmoid, id="sigmoid"),
        pytest.param(_maths.silu, F.silu, id="silu"),
        pytest.param(_maths.relu, F.relu, id="relu"),
        pytest.param(_maths.gelu, F.gelu, id="gelu"),
        pytest.param(_maths.gelu_tanh, lambda x: F.gelu(x, approximate=True), id="gelu_tanh"),
    ],
)
def test_activation_agrees_with_paddle(formula: Callable[..., Any], paddles: Callable[..., Any]) -> None:
    x = np.array([-100.0, -5.0, -1.0, -0.1, 0.0, 0.1, 1.0, 5.0, 100.0])
    leaf = tensor(x, trainable=True)
    out = paddles(leaf)
    out.backward()
    assert_close(formula(x), out.numpy())
    assert_close(autograd.elementwise_grad(formula)(x), leaf.grad.numpy())


@pytest.mark.parametrize("name", ["fused_layer_norm", "fused_rms_norm"])
def test_quantised_cases_have_one_right_answer_which_depends_on_the_round_type(name: str) -> None:
    op = import_module(f"pirmatrix_ops.{name}").op
    for seed in range(50):
        arguments = op.inputs(np.random.default_rng(seed), norm_bias=True, quant_round_type=0)
        single = {key: value.astype("float32") for key, value in arguments.items() if isinstance(value, np.ndarray)}
        (to_even,) = op.reference(**arguments)
        (away,) = op.reference(**arguments | {"quant": arguments["quant"] | {"quant_round_type": 1}})
        np.testing.assert_array_equal(op.reference(**arguments | single)[0], to_even)
        assert (to_even != away).any()
        assert (to_even.min(), to_even.max()) == (-48, 127)
    # The kernel multiplies these two in float32, and the ties are exact only if that gives a power of two.
    assert np.float32(arguments["quant"]["quant_max_bound"]) * np.float32(arguments["quant"]["quant_scale"]) == 32


def test_only_documented_norm_outputs_are_kept() -> None:
    assert _fused_norm.documented(["out", "sum", "mean", "variance"], 2, wrap_bare=True) == ("out", "sum")
    assert _fused_norm.documented("out", 1, wrap_bare=True) == ("out",)
    assert _fused_norm.documented("out", 1, wrap_bare=False) == "out"
