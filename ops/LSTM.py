"""A stack of LSTM layers, in one direction or both, over sequences that may be padded."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from pirmatrix import Op

from ._layers import built, replace_parameters
from ._maths import sigmoid

# Each is a list with one array for each cell: layer by layer, and forward before reverse.
PARAMETERS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_ho")


def inputs(
    rng: Generator,
    batch: int = 2,
    steps: int = 4,
    input_size: int = 6,
    hidden_size: int = 4,
    layers: int = 1,
    bidirectional: bool = False,
    time_major: bool = False,
    initial_states: bool = True,
    lengths: Sequence[int] | None = None,
    bias: bool = True,
    proj_size: int = 0,
    offset: float = 0.0,
) -> dict[str, Any]:
    directions, out_size = 1 + bidirectional, proj_size or hidden_size
    cells, gates = layers * directions, 4 * hidden_size
    widths = [input_size] * directions + [directions * out_size] * (cells - directions)

    def per_cell(*shape: int) -> list[Any]:
        return [rng.normal(scale=hidden_size**-0.5, size=shape) for _ in range(cells)]

    return {
        "x": rng.normal(offset, size=(steps, batch, input_size) if time_major else (batch, steps, input_size)),
        "h0": rng.normal(size=(cells, batch, out_size)) if initial_states else None,
        "c0": rng.normal(size=(cells, batch, hidden_size)) if initial_states else None,
        "lengths": None if lengths is None else np.array(lengths, "int32"),
        "weight_ih": [rng.normal(scale=width**-0.5, size=(gates, width)) for width in widths],
        "weight_hh": per_cell(gates, out_size),
        "bias_ih": per_cell(gates) if bias else None,
        "bias_hh": per_cell(gates) if bias else None,
        "weight_ho": per_cell(hidden_size, proj_size) if proj_size else None,
        "bidirectional": bidirectional,
        "time_major": time_major,
    }


def call(
    paddle: Any, x: Any, h0: Any, c0: Any, lengths: Any, bidirectional: bool, time_major: bool, **parameters: Any
) -> Any:
    gates, input_size = parameters["weight_ih"][0].shape
    options = {f"{name}_attr": False for name in ("bias_ih", "bias_hh") if parameters[name] is None}
    if parameters["weight_ho"] is not None:
        options["proj_size"] = parameters["weight_ho"][0].shape[1]
    layers = len(parameters["weight_ih"]) // (1 + bidirectional)
    direction = "bidirect" if bidirectional else "forward"
    lstm = built(paddle, lambda: paddle.nn.LSTM(input_size, gates // 4, layers, direction, time_major, **options))
    cells = [cell for layer in lstm for cell in ((layer.cell_fw, layer.cell_bw) if bidirectional else (layer.cell,))]
    for name, tensors in parameters.items():
        if tensors is not None:
            replace_parameters(lstm, [getattr(cell, name) for cell in cells], tensors)
    out, (h, c) = lstm(x, None if h0 is None else (h0, c0), lengths)
    return out, h, c


def _scan(x: Any, h: Any, c: Any, live: Any, reverse: bool, cell: dict[str, Any]) -> tuple[Any, Any, Any]:
    """One cell over time-major x. At a padded step the state is kept and the output is zero."""
    outs: list[Any] = [None] * len(x)
    for step in reversed(range(len(x))) if reverse else range(len(x)):
        gates = np.dot(x[step], cell["weight_ih"].T) + np.dot(h, cell["weight_hh"].T)
        enter, forget, candidate, leave = np.split(gates + cell.get("bias_ih", 0.0) + cell.get("bias_hh", 0.0), 4, 1)
        # tanh by way of sigmoid, whose gradient does not overflow.
        new_c = sigmoid(forget) * c + sigmoid(enter) * (2 * sigmoid(2 * candidate) - 1)
        new_h = sigmoid(leave) * np.tanh(new_c)
        if "weight_ho" in cell:
            new_h = np.dot(new_h, cell["weight_ho"])
        outs[step] = live[step] * new_h
        h, c = outs[step] + (1 - live[step]) * h, live[step] * new_c + (1 - live[step]) * c
    return np.stack(outs), h, c


def reference(x: Any, h0: Any, c0: Any, lengths: Any, bidirectional: bool, time_major: bool, **parameters: Any) -> Any:
    x = x if time_major else np.swapaxes(x, 0, 1)
    steps, batch, _ = x.shape
    live = (np.arange(steps)[:, None] < (np.full(batch, steps) if lengths is None else lengths))[..., None] * 1.0
    cells, directions = len(parameters["weight_hh"]), 1 + bidirectional
    if h0 is None:
        gates, out_size = parameters["weight_hh"][0].shape
        h0, c0 = np.zeros((cells, batch, out_size)), np.zeros((cells, batch, gates // 4))
    results = []
    for first in range(0, cells, directions):
        for index in range(first, first + directions):
            cell = {name: arrays[index] for name, arrays in parameters.items() if arrays is not None}
            results.append(_scan(x, h0[index], c0[index], live, index > first, cell))
        x = np.concatenate([out for out, _, _ in results[first:]], axis=-1)
    _, hs, cs = zip(*results, strict=True)
    return x if time_major else np.swapaxes(x, 0, 1), np.stack(hs), np.stack(cs)


op = Op(
    "LSTM",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "h0", "c0", *PARAMETERS),
    api="paddle.nn.LSTM",
    fused=("rnn",),
    counterpart="Tested against paddle.nn.LSTMCell stepped over each unpadded sequence, and against torch.nn.LSTM, "
    "which is time-major by default, takes lengths as a PackedSequence and stores the projection transposed.",
)
