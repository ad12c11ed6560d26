"""`paddle.nn.dynamic_decode`."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ...counterparts import only_if
from ...record import Namespace

api = Namespace("paddle.nn")


def doubling(paddle: Any, decode: Any, state: Any, last_steps: Any, with_state: bool = False, **options: Any) -> Any:
    """Each step gives its state and doubles it. A row is finished by the step that `last_steps` has for it."""
    decoder = paddle.nn.decode.Decoder()
    decoder.initialize = lambda inits: (inits * 1, inits * 1, last_steps < 0)
    decoder.step = lambda time, inputs, states: (states * 1, states * 2, inputs * 1, last_steps <= time)
    outputs, final_state, *lengths = decode(decoder, inits=state, **options)
    return [outputs, *[final_state] * with_state, *lengths]


def _doubling(
    state: Any, last_steps: Any, max_step_num: int | None = None, output_time_major: bool = False,
    impute_finished: bool = False, return_length: bool = False, with_state: bool = False,
) -> Any:  # fmt: skip
    """The documentation does not say whether `max_step_num` counts from 0, nor whether a row's last step counts."""
    only_if(max_step_num is None and not impute_finished and not return_length, "a length that is not documented")
    only_if(state.size and last_steps.shape == state.shape[:1], "rows that do not fit")
    count = last_steps.max() + 1
    outputs = np.stack([state * 2**step for step in range(count)], 0 if output_time_major else 1)
    return [outputs, *[state * 2**count] * with_state]


_ROWS = "f32[2,2], i64[2]{0,2}"

api(
    "dynamic_decode",
    _ROWS,
    time_major=f"{_ROWS}, output_time_major=True",
    options=f"{_ROWS}, max_step_num=1, impute_finished=True, return_length=True",
    final_state=f"{_ROWS}, with_state=True",
    usage=doubling,
    allows=[allow.because("Each row has its last step", linked_sizes=True)],
    inert={"is_test": "It only lets legacy mode free what a backward pass would need"},
    numpy=_doubling,
)
