"""`paddle.static.nn`: the functions of sequences that lie end to end in one tensor, which only legacy mode has."""

import functools
from typing import Any

import numpy as np
import scipy

from .. import allowances as allow
from ..record import Namespace
from .static_nn import activated, biases, waves, with_known_parameters

api = Namespace("paddle.static.nn")


def of_sequences(paddle: Any, function: Any, *arguments: Any, offsets: list[int], **options: Any) -> Any:
    """The last tensor gets the offsets at which its sequences start."""
    given = list(arguments)
    if not paddle.framework.in_pir_mode():
        last = max(index for index, it in enumerate(given) if hasattr(it, "shape"))
        helper = paddle.base.layer_helper.LayerHelper("lod_reset")
        out = helper.create_variable_for_type_inference(given[last].dtype)
        helper.append_op(
            type="lod_reset", inputs={"X": given[last]}, outputs={"Out": out}, attrs={"target_lod": offsets}
        )
        out.desc.set_shape([-1, *out.shape[1:]])  # as the documentation declares such a tensor
        given[last] = out
    return with_known_parameters(paddle, function, *given, **options)


def _each(x: Any, offsets: list[int]) -> list[Any]:
    return np.split(x, offsets[1:-1])


def _pool(x: Any, pool_type: str, offsets: list[int], pad_value: float = 0.0) -> Any:
    pool: Any = {"sum": lambda it: it.sum(0), "first": lambda it: it[0], "last": lambda it: it[-1]}[pool_type]
    return np.stack([pool(it) if len(it) else np.full(x.shape[1:], pad_value) for it in _each(x, offsets)])


def _conv(x: Any, count: int, offsets: list[int], filter_size: int, padding_start: int, act: str) -> Any:
    padded = [np.pad(it, [(-padding_start, filter_size + padding_start - 1), (0, 0)]) for it in _each(x, offsets)]
    windows = np.stack([it[at : at + filter_size].ravel() for it in padded for at in range(len(it) - filter_size + 1)])
    return activated(windows @ waves(windows.shape[1], count) + biases(count), act)


_FIT = allow.because("The offsets must end at the number of rows", linked_sizes=True)
function = functools.partial(api, usage=of_sequences, allows=[allow.STATIC_ONLY, _FIT])

function(
    "sequence_conv",
    'f32[3,2], 2, offsets=[0,1,3], filter_size=2, padding_start=0, act="tanh"',
    inert={"filter_stride": "It takes no other value", "padding": "It is never read"},
    numpy=_conv,
)
function(
    "sequence_expand",
    "f32[2,2], f32[3,1], offsets=[0,1,3], ref_level=0",
    inputs={"x": None, "y": None},
    allows=[allow.STATIC_ONLY, _FIT, allow.because("Only the offsets of `y` are read", constant=("y",))],
    numpy=lambda x, y, offsets, ref_level: np.repeat(x, np.diff(offsets), 0),
)
function("sequence_first_step", "f32[3,2], offsets=[0,1,3]", numpy=lambda x, offsets: _pool(x, "first", offsets))
function("sequence_last_step", "f32[3,2], offsets=[0,1,3]", numpy=lambda x, offsets: _pool(x, "last", offsets))
function(
    "sequence_pool",
    'f32[3,2], "sum", offsets=[0,1,1,3], pad_value=0.5',
    inert={"is_test": "It only leaves out the indices that a backward pass would need"},
    numpy=_pool,
)
function(
    "sequence_softmax",
    "f32[3,1], offsets=[0,1,3]",
    inert={"use_cudnn": "It only chooses among kernels"},
    numpy=lambda x, offsets: np.concatenate([scipy.special.softmax(it) for it in _each(x, offsets)]),
)
