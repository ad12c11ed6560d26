"""Rope's reference against complex multiplication built from Paddle's unfused ops."""

from typing import Any

import numpy as np
import paddle
import pytest
from autograd import make_vjp

from pirmatrix_ops.fused_rotary_position_embedding import op
from support import built_in_cases


def unfused(x: Any, arguments: dict[str, Any]) -> Any:
    order = [1, 0, 2, 3] if arguments.get("time_major") else [0, 1, 2, 3]
    x = x.transpose(order)
    batch, seq_len, _, head_dim = x.shape
    adjacent, half = arguments["use_neox_rotary_style"], head_dim // 2
    first, second = (np.s_[0::2], np.s_[1::2]) if adjacent else (np.s_[:half], np.s_[half:])

    if arguments["sin"] is None:
        frequencies = [arguments.get("rotary_emb_base", 10000.0) ** (-pair / half) for pair in range(half)]
        angles = paddle.outer(paddle.arange(seq_len, dtype="float64"), paddle.to_tensor(np.array(frequencies)))
        sin, cos = angles.sin(), angles.cos()
    else:
        sin, cos = (paddle.to_tensor(arguments[name]).reshape([-1, head_dim])[:, first] for name in ("sin", "cos"))
    if arguments["position_ids"] is not None:
        rows = paddle.to_tensor(arguments["position_ids"]).reshape([batch * seq_len])
        sin, cos = paddle.gather(sin, rows), paddle.gather(cos, rows)
    sin, cos = sin.reshape([-1, seq_len, 1, half]), cos.reshape([-1, seq_len, 1, half])

    real, imaginary = x[..., first], x[..., second]
    product = [real * cos - imaginary * sin, real * sin + imaginary * cos]
    return paddle.stack(product, axis=-1 if adjacent else -2).reshape(x.shape).transpose(order)


@pytest.mark.parametrize(("op", "arguments"), built_in_cases(op.name))
def test_values_and_gradients_match_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    for index, name in enumerate("qkv"):
        if arguments[name] is None:
            assert op.reference(**arguments)[index] is None
            continue
        backward, got = make_vjp(lambda x, name=name, index=index: op.reference(**arguments | {name: x})[index])(
            arguments[name]
        )
        x = paddle.to_tensor(arguments[name], stop_gradient=False)
        expected = unfused(x, arguments)
        cotangent = np.random.default_rng(1).normal(size=expected.shape)
        (gradient,) = paddle.grad(expected, x, paddle.to_tensor(cotangent))

        np.testing.assert_allclose(got, expected.numpy(), rtol=0, atol=1e-12)
        np.testing.assert_allclose(backward(cotangent), gradient.numpy(), rtol=0, atol=1e-12)


@pytest.mark.parametrize(("neox", "expected"), [(True, [-2, 1, -4, 3]), (False, [-3, -4, 1, 2])])
def test_neox_style_pairs_adjacent_features(neox: bool, expected: list[int]) -> None:
    q = np.array([[[[1.0, 2.0, 3.0, 4.0]]]])
    quarter_turn = {"sin": np.ones((1, 4)), "cos": np.zeros((1, 4))}
    got, _, _ = op.reference(q, None, None, **quarter_turn, position_ids=None, use_neox_rotary_style=neox)
    assert got.ravel().tolist() == expected
