"""The references of the matrix products and of LSTM, on each case, against Paddle's unfused ops in float64."""

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix_ops._layers import replace_parameters
from support import built_in_cases


def tensor(value: Any) -> Any:
    return paddle.to_tensor(value, place="cpu") if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize(
    ("op", "arguments"), [*built_in_cases("fused_matmul_bias"), *built_in_cases("fused_linear_activation")]
)
def test_product(op: Any, arguments: dict[str, Any]) -> None:
    x, y, bias, trans_x, trans_y = map(tensor, list(arguments.values())[:5])
    out = paddle.matmul(x, y, trans_x, trans_y) + (0.0 if bias is None else bias)
    activate = {None: lambda x: x, "relu": F.relu, "gelu": lambda x: F.gelu(x, True)}[arguments.get("activation")]
    np.testing.assert_allclose(op.reference(**arguments), activate(out).numpy(), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(("op", "arguments"), list(built_in_cases("FusedLinear")))
def test_linear(op: Any, arguments: dict[str, Any]) -> None:
    x, weight, bias, transpose = map(tensor, arguments.values())
    out = F.linear(x, weight.t() if transpose else weight, bias)
    np.testing.assert_allclose(op.reference(**arguments), out.numpy(), atol=1e-9)


def step_through(arguments: dict[str, Any], index: int, row: int, sequence: Any) -> tuple[Any, Any, Any]:
    gates, out_size = arguments["weight_hh"][index].shape
    cell = paddle.nn.LSTMCell(sequence.shape[1], gates // 4)
    for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
        cell._parameters[name] = tensor(arguments[name][index] if arguments[name] else np.zeros(gates))
    h, c = np.zeros((1, out_size)), np.zeros((1, gates // 4))
    if arguments["h0"] is not None:
        h, c = arguments["h0"][index, [row]], arguments["c0"][index, [row]]
    outs = np.zeros((len(sequence), out_size))
    for step, token in enumerate(sequence):
        h, c = (state.numpy() for state in cell(tensor(token[None]), (tensor(h), tensor(c)))[1])
        outs[step] = h = h @ arguments["weight_ho"][index] if arguments["weight_ho"] else h
    return outs, h[0], c[0]


@pytest.mark.parametrize(("op", "arguments"), list(built_in_cases("LSTM")))
def test_lstm(op: Any, arguments: dict[str, Any]) -> None:
    out, final_h, final_c = op.reference(**arguments)
    x, out = (array.swapaxes(0, 1) if arguments["time_major"] else array for array in (arguments["x"], out))
    orders = (1, -1) if arguments["bidirectional"] else (1,)
    for row, sequence in enumerate(x):
        length = len(sequence) if arguments["lengths"] is None else arguments["lengths"][row]
        sequence = sequence[:length]
        for first in range(0, len(final_h), len(orders)):
            halves = []
            for index, order in enumerate(orders, first):
                outs, h, c = step_through(arguments, index, row, sequence[::order].copy())
                np.testing.assert_allclose(final_h[index, row], h, atol=1e-9)
                np.testing.assert_allclose(final_c[index, row], c, atol=1e-9)
                halves.append(outs[::order])
            sequence = np.concatenate(halves, axis=1)
        np.testing.assert_allclose(out[row, :length], sequence, atol=1e-9)
        assert not out[row, length:].any()


def test_a_replaced_parameter_gets_the_gradient() -> None:
    layer, weight = paddle.nn.Linear(2, 3), paddle.ones([2, 3])
    weight.stop_gradient = False
    replace_parameters(layer, [layer.weight, layer.bias], [weight, None])
    layer(paddle.ones([4, 2])).sum().backward()
    np.testing.assert_array_equal(weight.grad.numpy(), np.full((2, 3), 4))


def test_a_parameter_of_another_shape_is_refused() -> None:
    layer = paddle.nn.Linear(2, 3)
    with pytest.raises(ValueError, match=r"shape \[2, 3\], not \[3, 2\]"):
        replace_parameters(layer, [layer.weight], [paddle.ones([3, 2])])
