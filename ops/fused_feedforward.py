"""A transformer's feed-forward block: two linear layers, dropout, a residual, and a layer norm before or after."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from . import _encoder as encoder
from ._maths import gelu, layer_norm, relu

LINEAR = ("x", "linear1_weight", "linear1_bias", "linear2_weight", "linear2_bias")
NORM = ("ln1_scale", "ln1_bias", "ln2_scale", "ln2_bias")
GRAD = LINEAR + NORM
ACTIVATIONS = {"relu": relu, "gelu": gelu}


def inputs(
    rng: Generator,
    dtype: str = "float32",
    batch: int = 2,
    seq_len: int = 3,
    width: int = 8,
    hidden: int = 16,
    bias: bool = True,
    affine: bool = True,
    activation: str = "relu",
    pre_layer_norm: bool = False,
    add_residual: bool = True,
    ln1_epsilon: float = 1e-5,
    ln2_epsilon: float = 1e-5,
    dropout1_rate: float = 0.0,
    dropout2_rate: float = 0.0,
    training: bool = True,
    mode: str = "upscale_in_train",
    offset: float = 0.0,
) -> dict[str, Any]:
    return {
        "x": rng.normal(offset, size=(batch, seq_len, width)),
        "linear1_weight": rng.normal(scale=width**-0.5, size=(width, hidden)),
        "linear2_weight": rng.normal(scale=hidden**-0.5, size=(hidden, width)),
        "linear1_bias": rng.normal(size=hidden) if bias else None,
        "linear2_bias": rng.normal(size=width) if bias else None,
        **encoder.norm_parameters(rng, "ln1", width, dtype, affine and pre_layer_norm),
        **encoder.norm_parameters(rng, "ln2", width, dtype, affine and not pre_layer_norm),
        "activation": activation,
        "pre_layer_norm": pre_layer_norm,
        "add_residual": add_residual,
        "ln1_epsilon": ln1_epsilon,
        "ln2_epsilon": ln2_epsilon,
        "dropout1_rate": dropout1_rate,
        "dropout2_rate": dropout2_rate,
        "training": training,
        "mode": mode,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_feedforward(**arguments)


def stages(x: Any, pre_layer_norm: bool, training: bool, mode: str, **given: Any) -> dict[str, Any]:
    """The result and the intermediates, by the kernel's names for them."""
    normed = layer_norm(x, given["ln1_scale"], given["ln1_bias"], given["ln1_epsilon"]) if pre_layer_norm else x
    product = np.matmul(normed, given["linear1_weight"])
    activated = ACTIVATIONS[given["activation"]](encoder.plus(product, given["linear1_bias"]))
    hidden = encoder.dropout(activated, given["dropout1_rate"], training, mode)
    projected = encoder.plus(np.matmul(hidden, given["linear2_weight"]), given["linear2_bias"])
    dropped = encoder.dropout(projected, given["dropout2_rate"], training, mode)
    summed = x + dropped if given["add_residual"] else dropped
    out = summed if pre_layer_norm else layer_norm(summed, given["ln2_scale"], given["ln2_bias"], given["ln2_epsilon"])
    return {"out": out, "linear1_out": product, "ln1_out": normed, "dropout1_out": hidden, "dropout2_out": summed}


def reference(**arguments: Any) -> Any:
    return stages(**arguments)["out"]


def options_of(kernel: dict[str, Any]) -> dict[str, Any]:
    if kernel["ring_id"] != -1 or kernel["dropout1_implementation"] != kernel["dropout2_implementation"]:
        raise ValueError("a ring_id or two dropout modes, which no case asks for")
    return {name: kernel[name] for name in ("pre_layer_norm", "add_residual", "ln1_epsilon", "ln2_epsilon")} | {
        "activation": kernel["act_method"],
        "dropout1_rate": kernel["dropout1_prob"],
        "dropout2_rate": kernel["dropout2_prob"],
        "training": not kernel["is_test"],
        "mode": encoder.mode_of(kernel["dropout1_implementation"]),
    }


def forward(dtype: str, **kernel: Any) -> tuple[Any, ...]:
    got = stages(**{name: kernel[name] for name in GRAD}, **options_of(kernel))
    pre = kernel["pre_layer_norm"]
    return (
        got["out"],
        encoder.keep_all(got["dropout1_out"]),
        encoder.keep_all(got["out"]),
        *(encoder.statistics(kernel["x"], dtype) if pre else (None, None)),
        *((None, None) if pre else encoder.statistics(got["dropout2_out"], dtype)),
        got["linear1_out"],
        got["ln1_out"] if pre else None,
        got["dropout1_out"],
        got["dropout2_out"],
    )


def backward(dtype: str, out_grad: Any, **kernel: Any) -> tuple[Any, ...]:
    grads = encoder.gradients(
        lambda **operands: stages(**operands, **options_of(kernel))["out"],
        out_grad,
        **{name: kernel[name] for name in GRAD},
    )
    return *(grads[name] for name in LINEAR), *(encoder.widened(grads[name], dtype) for name in NORM)


op = Op(
    "fused_feedforward",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=GRAD,
    api="paddle.incubate.nn.functional.fused_feedforward",
    fused=("fused_feedforward",),
    counterpart="Tested against linear, dropout and layer_norm in Paddle and in PyTorch; it is the second half of "
    "torch.nn.TransformerEncoderLayer, whose weights are transposed and whose norm_first is pre_layer_norm.",
    stand_ins=[
        StandIn("fused_feedforward", forward, encoder.DTYPES),
        StandIn("fused_feedforward_grad", backward, encoder.DTYPES),
    ],
)
