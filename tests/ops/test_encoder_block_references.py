"""The references of the fused encoder blocks, on each of their cases, against Paddle's unfused ops in float64."""

from types import SimpleNamespace
from typing import Any

import autograd
import autograd.numpy as anp
import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from support import built_in_cases


def norm(x: Any, scale: Any, bias: Any, epsilon: float) -> Any:
    return F.layer_norm(x, x.shape[-1], scale, bias, epsilon)


def drop(x: Any, rate: float, a: Any) -> Any:
    return F.dropout(x, rate, training=a.training, mode=a.mode)


def residual_norm(a: Any) -> list[Any]:
    biased = a.x if a.bias is None else a.x + a.bias
    return [norm(a.residual + drop(biased, a.dropout_rate, a), a.ln_scale, a.ln_bias, a.ln_epsilon)]


def feedforward(a: Any) -> list[Any]:
    out = norm(a.x, a.ln1_scale, a.ln1_bias, a.ln1_epsilon) if a.pre_layer_norm else a.x
    out = drop(getattr(F, a.activation)(F.linear(out, a.linear1_weight, a.linear1_bias)), a.dropout1_rate, a)
    out = drop(F.linear(out, a.linear2_weight, a.linear2_bias), a.dropout2_rate, a)
    out = out + a.x if a.add_residual else out
    return [out if a.pre_layer_norm else norm(out, a.ln2_scale, a.ln2_bias, a.ln2_epsilon)]


def attention(a: Any) -> list[Any]:
    out = norm(a.x, a.pre_ln_scale, a.pre_ln_bias, a.pre_ln_epsilon) if a.pre_layer_norm else a.x
    heads = a.num_heads if a.transpose_qkv_wb else a.qkv_weight.shape[1]
    weight = a.qkv_weight if a.transpose_qkv_wb else a.qkv_weight.flatten(0, 2).t()
    qkv = F.linear(out, weight, None if a.qkv_bias is None else a.qkv_bias.flatten())
    q, k, v = (part.reshape([0, 0, heads, -1]).transpose([0, 2, 1, 3]) for part in qkv.chunk(3, axis=-1))
    if a.cache_kv is not None:
        k, v = paddle.concat([a.cache_kv[0], k], 2), paddle.concat([a.cache_kv[1], v], 2)
    scores = paddle.matmul(q, k, transpose_y=True) / q.shape[-1] ** 0.5
    weights = drop(F.softmax(scores if a.attn_mask is None else scores + a.attn_mask), a.attn_dropout_rate, a)
    out = paddle.matmul(weights, v).transpose([0, 2, 1, 3]).flatten(2)
    out = drop(F.linear(out, a.linear_weight, a.linear_bias), a.dropout_rate, a)
    out = out + a.x if a.add_residual else out
    out = out if a.pre_layer_norm else norm(out, a.ln_scale, a.ln_bias, a.ln_epsilon)
    return [out] if a.cache_kv is None else [out, paddle.stack([k, v])]


UNFUSED = {
    "fused_bias_dropout_residual_layer_norm": residual_norm,
    "fused_feedforward": feedforward,
    "fused_multi_head_attention": attention,
}


@pytest.mark.parametrize(("op", "arguments"), built_in_cases(*UNFUSED, dtype="float64"))
def test_reference_agrees_with_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    rng = np.random.default_rng(1)
    tensors = {
        key: paddle.to_tensor(value, place="cpu", stop_gradient=False) if isinstance(value, np.ndarray) else value
        for key, value in arguments.items()
    }
    unfused = UNFUSED[op.name](SimpleNamespace(**tensors))
    result = op.reference(**arguments)
    for got, expected in zip(result if isinstance(result, tuple) else [result], unfused, strict=True):
        np.testing.assert_allclose(got, expected.numpy(), rtol=1e-6, atol=1e-6)

    if arguments["training"]:
        trainable = {key: arguments[key] for key in op.grad if arguments[key] is not None}
        cotangent = rng.normal(size=result.shape)
        unfused[0].backward(paddle.to_tensor(cotangent, place="cpu"))
        gradients = autograd.grad(lambda given: anp.sum(op.reference(**{**arguments, **given}) * cotangent))(trainable)
        for key, gradient in gradients.items():
            np.testing.assert_allclose(gradient, tensors[key].grad.numpy(), rtol=1e-6, atol=1e-6)
