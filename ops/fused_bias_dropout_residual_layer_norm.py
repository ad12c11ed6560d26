"""layer_norm(residual + dropout(x + bias))."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from pirmatrix import Op, StandIn

from . import _encoder as encoder
from ._maths import layer_norm

GRAD = ("x", "residual", "bias", "ln_scale", "ln_bias")


def inputs(
    rng: Generator,
    dtype: str = "float32",
    shape: Sequence[int] = (2, 3, 16),
    bias: bool = True,
    affine: bool = True,
    ln_epsilon: float = 1e-5,
    dropout_rate: float = 0.0,
    training: bool = True,
    mode: str = "upscale_in_train",
    offset: float = 0.0,
) -> dict[str, Any]:
    return {
        "x": rng.normal(size=shape),
        "residual": rng.normal(offset, size=shape),
        "bias": rng.normal(size=shape[-1]) if bias else None,
        **encoder.norm_parameters(rng, "ln", shape[-1], dtype, affine),
        "dropout_rate": dropout_rate,
        "ln_epsilon": ln_epsilon,
        "training": training,
        "mode": mode,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_bias_dropout_residual_layer_norm(**arguments)


def stages(
    x: Any,
    residual: Any,
    bias: Any,
    ln_scale: Any,
    ln_bias: Any,
    dropout_rate: float,
    ln_epsilon: float,
    training: bool,
    mode: str,
) -> tuple[Any, Any]:
    summed = residual + encoder.dropout(encoder.plus(x, bias), dropout_rate, training, mode)
    return layer_norm(summed, ln_scale, ln_bias, ln_epsilon), summed


def reference(**arguments: Any) -> Any:
    return stages(**arguments)[0]


def forward(
    dtype: str, is_test: bool, dropout_fix_seed: bool, dropout_seed: int, dropout_implementation: str, **rest: Any
) -> tuple[Any, ...]:
    out, summed = stages(**rest, training=not is_test, mode=encoder.mode_of(dropout_implementation))
    return out, summed, encoder.keep_all(out), *encoder.statistics(summed, dtype)


def backward(
    dtype: str,
    y_grad: Any,
    bias_dropout_residual_out: Any,
    ln_scale: Any,
    ln_bias: Any,
    ln_epsilon: float,
    dropout_rate: float,
    dropout_implementation: str,
    **_: Any,
) -> tuple[Any, ...]:
    grads = encoder.gradients(
        lambda **operands: layer_norm(**operands, epsilon=ln_epsilon),
        y_grad,
        x=bias_dropout_residual_out,
        weight=ln_scale,
        bias=ln_bias,
    )
    x_grad = encoder.dropout(grads["x"], dropout_rate, True, encoder.mode_of(dropout_implementation))
    bias_grad = x_grad.reshape(-1, x_grad.shape[-1]).sum(0)
    return x_grad, grads["x"], bias_grad, *(encoder.widened(grads[name], dtype) for name in ("weight", "bias"))


op = Op(
    "fused_bias_dropout_residual_layer_norm",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=GRAD,
    api="paddle.incubate.nn.functional.fused_bias_dropout_residual_layer_norm",
    fused=("fused_bias_dropout_residual_layer_norm",),
    counterpart="Tested against the unfused dropout and layer_norm of Paddle and of PyTorch, which has no "
    "downscale_in_infer mode.",
    stand_ins=[
        StandIn("fused_bias_dropout_residual_layer_norm", forward, encoder.DTYPES),
        StandIn("fused_bias_dropout_residual_layer_norm_grad", backward, encoder.DTYPES),
    ],
)
