"""A call in dynamic mode of which only the outputs are wanted. Differences make hundreds of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import paddle
from paddle.base import core

from .._data import dtypes, tree
from .._data.case import Case
from .._data.dtypes import Array
from . import compat


def is_plain(case: Case, place: Any) -> bool:
    """Whether there is nothing to watch or to convert: no fallback, no stand-in, no strides and no float8."""
    is_converted = case.form.strided or any(map(dtypes.is_float8, case.arrays.values()))
    return isinstance(place, compat.CPUPlace) and not case.callee.stand_ins and not is_converted


@dataclass
class PlainCall:
    case: Case
    place: Any
    made: dict[str, Any] = field(default_factory=dict)  # a tensor for each array, which the call is never given

    def outputs(self, changed: Mapping[str, Array]) -> dict[str, Array]:
        """The tensors that the call returns, with the `changed` arrays in place of the case's own."""
        case = self.case
        core.default_cpu_generator().manual_seed(case.paddle_seed)
        tensors = {path: self._tensor(path, compat.to_paddle(it)) for path, it in {**case.arrays, **changed}.items()}
        tensors |= {path: compat.refilled(own, tensors[path], True) for path, own in case.state.items()}
        leaves = tree.leaves(case.callee.function(paddle, **tree.substitute(case.arguments, tensors)), tree.OUT)
        found = ((path, it) for path, it in leaves if compat.is_eager_tensor(it) and not compat.is_absent(it))
        return {path: compat.eager_array(it) for path, it in found}

    def _tensor(self, path: str, array: Array) -> Any:
        """To copy a tensor and fill the copy takes a fifth of the time of `to_tensor`."""
        if not array.size:
            return paddle.to_tensor(array, place=self.place)
        if path not in self.made:
            self.made[path] = paddle.to_tensor(array, place=self.place)
        tensor = self.made[path].clone()
        tensor.get_tensor().set(array, self.place)
        return tensor
