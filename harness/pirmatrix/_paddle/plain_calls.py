"""A call in dynamic mode of which only the outputs are wanted. Differences make hundreds of them."""

from collections.abc import Mapping
from typing import Any

import paddle

from .._data import dtypes, tree
from .._data.case import Case
from .._data.dtypes import Array
from . import compat


def is_plain(case: Case, place: Any) -> bool:
    """Whether there is nothing to watch or to convert: no fallback, no stand-in, no strides and no float8."""
    is_converted = case.form.strided or any(map(dtypes.is_float8, case.arrays.values()))
    return isinstance(place, compat.CPUPlace) and not case.callee.stand_ins and not is_converted


def outputs_of(case: Case, place: Any, changed: Mapping[str, Array]) -> dict[str, Array]:
    """The tensors that the call returns, with the `changed` arrays in place of the case's own."""
    paddle.seed(case.paddle_seed)
    arrays = {**case.arrays, **changed}
    tensors = {path: paddle.to_tensor(compat.to_paddle(array), place=place) for path, array in arrays.items()}
    tensors |= {path: compat.refilled(own, tensors[path], True) for path, own in case.state.items()}
    leaves = tree.leaves(case.callee.function(paddle, **tree.substitute(case.arguments, tensors)), tree.OUT)
    return {
        path: compat.eager_array(it) for path, it in leaves if compat.is_eager_tensor(it) and not compat.is_absent(it)
    }
