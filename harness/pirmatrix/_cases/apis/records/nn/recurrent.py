"""`paddle.nn`: recurrent layers."""

import functools
from typing import Any

import numpy as np
import scipy

from ...counterparts import UNJUDGED
from ...formulas import Function
from ...record import Namespace
from .transformers import State, dropped, part

api = Namespace("paddle.nn")


def _gates(x: Any, hidden: Any, state: State) -> tuple[Any, Any]:
    """What the input and the hidden state each add. No hidden state means zeros."""
    hidden = np.zeros((len(x), state["weight_hh"].shape[1])) if hidden is None else hidden
    return x @ state["weight_ih"].T + state.get("bias_ih", 0), hidden @ state["weight_hh"].T + state.get("bias_hh", 0)


def _simple_cell(x: Any, hidden: Any = None, *, state: State, activation: str = "tanh") -> tuple[Any, Any]:
    total = np.add(*_gates(x, hidden, state))
    hidden = np.tanh(total) if activation == "tanh" else np.maximum(total, 0)
    return hidden, hidden


def _gru_cell(x: Any, hidden: Any = None, *, state: State) -> tuple[Any, Any]:
    (x_reset, x_update, x_new), (reset, update, new) = (np.split(it, 3, -1) for it in _gates(x, hidden, state))
    reset, update = scipy.special.expit([x_reset + reset, x_update + update])
    hidden = update * (0 if hidden is None else hidden) + (1 - update) * np.tanh(x_new + reset * new)
    return hidden, hidden


def _lstm_cell(x: Any, states: Any = (None, 0), *, state: State, proj_size: int = 0) -> tuple[Any, Any]:
    admit, keep, new, emit = np.split(np.add(*_gates(x, states[0], state)), 4, -1)
    admit, keep, emit = scipy.special.expit([admit, keep, emit])
    cell = keep * states[1] + admit * np.tanh(new)
    hidden = emit * np.tanh(cell)
    hidden = hidden @ state["weight_ho"] if proj_size else hidden
    return hidden, (hidden, cell)


api(
    "SimpleRNNCell",
    "(3, 2)(f32[2,3])",
    state="(3, 2)(f32[2,3], f32[2,2])",
    relu='(3, 4, activation="relu", bias_ih_attr=False)(f32[2,3], f32[2,4])',
    numpy=_simple_cell,
)
api("GRUCell", "(3, 2)(f32[2,3])", state="(3, 2)(f32[2,3], f32[2,2])", numpy=_gru_cell)
api(
    "LSTMCell",
    "(3, 2)(f32[2,3])",
    state="(3, 2)(f32[2,3], (f32[2,2], f32[2,2]))",
    projected="(2, 3, proj_size=2)(f32[2,2], (f32[2,2], f32[2,3]))",
    projected_no_state="(2, 3, proj_size=2)(f32[2,2])",
    numpy=_lstm_cell,
)


def _scan(cell: Function, x: Any, hidden: Any, lengths: Any, is_reverse: bool) -> tuple[Any, Any]:
    """Over the first axis. Past its length a sequence keeps its state, and gives zeros."""
    outputs = {}
    for step in range(len(x))[:: -1 if is_reverse else 1]:
        new, _ = cell(x[step], hidden)
        is_live = True if lengths is None else step < lengths[:, None]
        outputs[step], hidden = np.where(is_live, new, 0), np.where(is_live, new, 0 if hidden is None else hidden)
    return np.stack([outputs[step] for step in range(len(x))]), hidden


def _stacked(cell: Function) -> Function:
    def run(
        x: Any, state: State, training: bool, initial_states: Any = None, sequence_length: Any = None,
        num_layers: int = 1, direction: str = "forward", time_major: bool = False, dropout: float = 0.0,
        activation: str | None = None,
    ) -> tuple[Any, Any]:  # fmt: skip
        x, finals = x if time_major else x.swapaxes(0, 1), list[Any]()
        for layer in range(num_layers):
            x, halves = dropped(x, dropout, training and layer > 0), []
            for suffix in [f"_l{layer}", f"_l{layer}_reverse"][: 1 if direction == "forward" else 2]:
                own = {name.removesuffix(suffix): it for name, it in state.items()}
                step = functools.partial(cell, state=own, **({"activation": activation} if activation else {}))
                first = None if initial_states is None else initial_states[len(finals)]
                outputs, final = _scan(step, x, first, sequence_length, suffix.endswith("reverse"))
                halves.append(outputs)
                finals.append(final)
            x = np.concatenate(halves, -1)
        return x if time_major else x.swapaxes(0, 1), np.stack(finals)

    return run


api(
    "SimpleRNN",
    "(3, 2)(f32[2,3,3])",
    bidirectional='(3, 2, num_layers=2, direction="bidirect", time_major=True)(f32[3,2,3])',
    options='(2, 3, activation="relu")(f32[2,3,2], initial_states=f32[1,2,3], sequence_length=i64[2]{3,2})',
    dropout="(2, 2, num_layers=2, dropout=1.0).train()(f32[1,2,2])",
    numpy=_stacked(_simple_cell),
)
api(
    "GRU",
    "(3, 2)(f32[2,3,3])",
    bidirectional='(3, 2, num_layers=2, direction="bidirect", time_major=True)(f32[3,2,3])',
    lengths="(3, 2)(f32[2,3,3], sequence_length=i64[2]{3,2})",
    dropout="(2, 2, num_layers=2, dropout=1.0).train()(f32[1,2,2], initial_states=f32[2,1,2])",
    numpy=_stacked(_gru_cell),
)


def _rnn(
    x: Any, state: State, initial_states: Any = None, sequence_length: Any = None, is_reverse: bool = False,
    time_major: bool = False, name: str = "cell",
) -> tuple[Any, Any]:  # fmt: skip
    """With a `SimpleRNNCell`. What it gives past a sequence's length is not documented."""
    cell = functools.partial(_simple_cell, state=part(state, name))
    outputs, final = _scan(cell, x if time_major else x.swapaxes(0, 1), initial_states, sequence_length, is_reverse)
    return (outputs if time_major else outputs.swapaxes(0, 1)) if sequence_length is None else UNJUDGED, final


def _birnn(
    x: Any, state: State, initial_states: Any = (None, None), sequence_length: Any = None, time_major: bool = False
) -> tuple[Any, Any]:
    forth, last = _rnn(x, state, initial_states[0], sequence_length, False, time_major, "cell_fw")
    back, first = _rnn(x, state, initial_states[1], sequence_length, True, time_major, "cell_bw")
    return np.concatenate([forth, back], -1) if sequence_length is None else UNJUDGED, (last, first)


api(
    "RNN",
    "(paddle.nn.SimpleRNNCell(3, 2))(f32[2,2,3])",
    options=(
        "(paddle.nn.SimpleRNNCell(3, 2), is_reverse=True, time_major=True)"
        "(f32[3,2,3], initial_states=f32[2,2], sequence_length=i64[2]{3,2})"
    ),
    numpy=_rnn,
)
api(
    "BiRNN",
    "(paddle.nn.SimpleRNNCell(3, 2), paddle.nn.SimpleRNNCell(3, 2))(f32[2,2,3])",
    options=(
        "(paddle.nn.SimpleRNNCell(3, 2), paddle.nn.SimpleRNNCell(3, 2), time_major=True)"
        "(f32[3,2,3], initial_states=(f32[2,2], f32[2,2]), sequence_length=i64[2]{3,2})"
    ),
    numpy=_birnn,
)
