"""A transformer's self-attention block: projections, attention, a residual, and a layer norm before or after."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op, StandIn

from . import _encoder as encoder
from ._maths import layer_norm, softmax

# The kernel's name for each argument that has a gradient. Its `ln_scale` is not the function's.
OPERANDS = {
    "x": "x",
    "qkv_weight": "qkv_weight",
    "qkv_bias": "qkv_bias",
    "linear_weight": "out_linear_weight",
    "linear_bias": "out_linear_bias",
    "pre_ln_scale": "ln_scale",
    "pre_ln_bias": "ln_bias",
    "ln_scale": "ln_scale_2",
    "ln_bias": "ln_bias_2",
}
GRAD = tuple(OPERANDS)
# Enough to hide a key, and small enough that float32 keeps the scores of a fully masked row.
MASKED = -32.0


def inputs(
    rng: Generator,
    dtype: str = "float32",
    batch: int = 2,
    seq_len: int = 3,
    heads: int = 2,
    head_dim: int = 4,
    cached: int = 0,
    mask_heads: int = 1,
    masked_row: bool = False,
    bias: bool = True,
    affine: bool = True,
    transpose_qkv_wb: bool = False,
    pre_layer_norm: bool = False,
    add_residual: bool = True,
    pre_ln_epsilon: float = 1e-5,
    ln_epsilon: float = 1e-5,
    dropout_rate: float = 0.0,
    attn_dropout_rate: float = 0.0,
    training: bool = True,
    mode: str = "upscale_in_train",
    offset: float = 0.0,
) -> dict[str, Any]:
    """`mask_heads` is the mask's second dimension, or 0 for no mask. `cached` is the length of the cache."""
    width = heads * head_dim
    qkv_shape = (3 * width,) if transpose_qkv_wb else (3, heads, head_dim)
    weight_shape = (width, *qkv_shape) if transpose_qkv_wb else (*qkv_shape, width)
    mask = rng.normal(size=(batch, mask_heads, seq_len, cached + seq_len))
    mask += np.triu(np.full(mask.shape[2:], MASKED), cached + 1)
    if masked_row:
        mask[:, :, -1] = MASKED
    return {
        "x": rng.normal(offset, size=(batch, seq_len, width)),
        "qkv_weight": rng.normal(scale=width**-0.5, size=weight_shape),
        "qkv_bias": rng.normal(size=qkv_shape) if bias else None,
        "linear_weight": rng.normal(scale=width**-0.5, size=(width, width)),
        "linear_bias": rng.normal(size=width) if bias else None,
        **encoder.norm_parameters(rng, "pre_ln", width, dtype, affine and pre_layer_norm),
        **encoder.norm_parameters(rng, "ln", width, dtype, affine and not pre_layer_norm),
        "cache_kv": rng.normal(size=(2, batch, heads, cached, head_dim)) if cached else None,
        "attn_mask": mask if mask_heads else None,
        "num_heads": heads if transpose_qkv_wb else -1,
        "transpose_qkv_wb": transpose_qkv_wb,
        "pre_layer_norm": pre_layer_norm,
        "add_residual": add_residual,
        "pre_ln_epsilon": pre_ln_epsilon,
        "ln_epsilon": ln_epsilon,
        "dropout_rate": dropout_rate,
        "attn_dropout_rate": attn_dropout_rate,
        "training": training,
        "mode": mode,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.fused_multi_head_attention(**arguments)


def stages(x: Any, pre_layer_norm: bool, training: bool, mode: str, **given: Any) -> dict[str, Any]:
    """The results and the intermediates, by the kernel's names for them."""
    got: dict[str, Any] = {"cache_kv_out": None, "ln_out": x}
    if pre_layer_norm:
        got["ln_out"] = layer_norm(x, given["pre_ln_scale"], given["pre_ln_bias"], given["pre_ln_epsilon"])
    weight = given["qkv_weight"]
    heads = given["num_heads"] if given["transpose_qkv_wb"] else weight.shape[1]
    got["qkv_out"] = np.tensordot(got["ln_out"], weight, ([2], [0 if given["transpose_qkv_wb"] else 3]))
    got["qkv_bias_out"] = encoder.plus(got["qkv_out"], given["qkv_bias"])
    qkv = np.transpose(np.reshape(got["qkv_bias_out"], (*x.shape[:2], 3, heads, -1)), (2, 0, 3, 1, 4))
    got["transpose_out_2"], q, kv = qkv, qkv[0], qkv[1:]
    if given["cache_kv"] is not None:
        got["cache_kv_out"] = kv = np.concatenate([given["cache_kv"], kv], axis=3)

    got["qk_out"] = np.matmul(q, np.swapaxes(kv[0], -1, -2)) / q.shape[-1] ** 0.5
    got["src_mask_out"] = encoder.plus(got["qk_out"], given["attn_mask"])
    got["softmax_out"] = softmax(got["src_mask_out"])
    got["attn_dropout_out"] = encoder.dropout(got["softmax_out"], given["attn_dropout_rate"], training, mode)
    got["qktv_out"] = np.matmul(got["attn_dropout_out"], kv[1])
    got["fmha_out"] = np.swapaxes(got["qktv_out"], 1, 2)

    got["out_linear_out"] = np.matmul(np.reshape(got["fmha_out"], x.shape), given["linear_weight"])
    projected = encoder.plus(got["out_linear_out"], given["linear_bias"])
    dropped = encoder.dropout(projected, given["dropout_rate"], training, mode)
    got["out"] = got["bias_dropout_residual_out"] = x + dropped if given["add_residual"] else dropped
    if not pre_layer_norm:
        got["out"] = layer_norm(got["out"], given["ln_scale"], given["ln_bias"], given["ln_epsilon"])
    return got


def reference(**arguments: Any) -> Any:
    got = stages(**arguments)
    return got["out"] if got["cache_kv_out"] is None else (got["out"], got["cache_kv_out"])


def split(kernel: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A kernel's arguments as the function's operands and options."""
    if kernel["ring_id"] != -1 or kernel["attn_dropout_implementation"] != kernel["dropout_implementation"]:
        raise ValueError("a ring_id or two dropout modes, which no case asks for")
    same = ("num_heads", "transpose_qkv_wb", "pre_layer_norm", "add_residual", "ln_epsilon")
    options = {name: kernel[name] for name in (*same, "dropout_rate", "attn_dropout_rate")} | {
        "pre_ln_epsilon": kernel["epsilon"],
        "training": not kernel["is_test"],
        "mode": encoder.mode_of(kernel["dropout_implementation"]),
    }
    return {name: kernel[there] for name, there in OPERANDS.items()}, options


def forward(dtype: str, cache_kv: Any, src_mask: Any, **kernel: Any) -> tuple[Any, ...]:
    operands, options = split(kernel)
    got = stages(**operands, **options, cache_kv=cache_kv, attn_mask=src_mask)
    pre, summed = kernel["pre_layer_norm"], got["bias_dropout_residual_out"]
    return (
        *((*encoder.statistics(kernel["x"], dtype), got["ln_out"]) if pre else (None,) * 3),
        got["qkv_out"],
        None if kernel["qkv_bias"] is None else got["qkv_bias_out"],
        *(got[name] for name in ("transpose_out_2", "qk_out", "qktv_out", "softmax_out")),
        encoder.keep_all(got["softmax_out"]),
        got["attn_dropout_out"],
        None if src_mask is None else got["src_mask_out"],
        got["fmha_out"],
        got["out_linear_out"],
        encoder.keep_all(summed),
        *((None,) * 3 if pre else (*encoder.statistics(summed, dtype), summed)),
        got["cache_kv_out"],
        got["out"],
    )


def backward(dtype: str, out_grad: Any, softmax_out: Any, **kernel: Any) -> tuple[Any, ...]:
    operands, options = split(kernel)
    # The backward gets no data for the mask, so find one that gives the saved probabilities.
    mask = np.log(softmax_out) - stages(**operands, **options, cache_kv=None, attn_mask=None)["qk_out"]
    grads = encoder.gradients(
        lambda **given: stages(**given, **options, cache_kv=None, attn_mask=mask)["out"], out_grad, **operands
    )
    # The outputs left out are gradients of intermediates, which are scratch space to the real kernel.
    return (
        grads["qkv_bias"],
        *(None,) * 2,
        grads["linear_bias"],
        *(encoder.widened(grads[name], dtype) for name in ("pre_ln_scale", "pre_ln_bias", "ln_scale", "ln_bias")),
        *(grads[name] for name in ("x", "qkv_weight", "linear_weight")),
        *(None,) * 10,
    )


op = Op(
    "fused_multi_head_attention",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=GRAD,
    api="paddle.incubate.nn.functional.fused_multi_head_attention",
    fused=("fused_attention",),
    counterpart="Tested against Paddle's unfused matmul, softmax and layer_norm, and against PyTorch's "
    "F.multi_head_attention_forward, whose in_proj_weight is qkv_weight as [3 * width, width] and whose "
    "out_proj_weight is linear_weight transposed.",
    stand_ins=[
        StandIn("fused_attention", forward, encoder.DTYPES),
        StandIn("fused_attention_grad", backward, encoder.DTYPES),
    ],
)
