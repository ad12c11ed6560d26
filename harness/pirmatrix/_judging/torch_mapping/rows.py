"""How the arguments of Paddle's function become a call of its record's counterpart in PyTorch."""

import functools
import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from ..._cases.apis.counterparts import Unmapped, as_numbers, dtype_name, is_default, only_if
from ..._cases.apis.lookup import api_named
from ..._cases.apis.torch_adapters.deferred import InTorch
from ..._data import dtypes
from ..._data.case import Allowed

# PyTorch's name for each option that means the same in both.
_SAME = (
    "accumulate align_corners alpha approximate assume_unique atol beta bias decimals descending diagonal dim1 dim2 "
    "dtype dx eps equal_nan full hermitian increasing interpolation invert k keepdim largest left log_input "
    "log_target margin max min minlength mode n negative_slope norm offset out_int32 p padding_mode pos_weight "
    "prepend append r reduction right rounding_mode rtol s side sorter stable threshold UPLO upper weight weights "
    "with_replacement x"
)
KEYWORDS = {name: name for name in _SAME.split()}
KEYWORDS |= {"axis": "dim", "axes": "dim", "axis1": "dim1", "axis2": "dim2", "epsilon": "eps"}
KEYWORDS |= {"strides": "stride", "paddings": "padding", "dilations": "dilation"}


@dataclass(frozen=True, eq=False)
class Row:
    """`function` gets the required arguments by position, and the options by name."""

    function: Callable[..., Any]
    allowed: Allowed
    is_inplace: bool

    @property
    def is_direct(self) -> bool:
        """It is PyTorch's own, so options are renamed by `KEYWORDS`. An adapter has Paddle's names."""
        return isinstance(self.function, InTorch)

    def call(self, given: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]) -> Any:
        known = KEYWORDS if self.is_direct else {name: name for name in inspect.signature(self.function).parameters}
        positional, options = [], {}
        for name, original in given.items():
            parameter, value = parameters[name], self._translated(name, original)
            if parameter.kind is parameter.VAR_POSITIONAL:
                positional += value
            elif parameter.kind is parameter.VAR_KEYWORD:
                only_if(set(value) <= {"name"}, f"the options {', '.join(value)}")
            elif parameter.default is parameter.empty:
                positional.append(value)
            elif name not in known:
                only_if(is_default(original, parameter), f"this value of `{name}`")
            elif value is not None or not self.is_direct:
                options[known[name]] = value
        return self.function(*positional, **options)

    def _translated(self, name: str, value: Any) -> Any:
        if name in self.allowed.constant and torch.is_tensor(value):
            return value.detach()
        return (
            working_dtype(value) if name == "dtype" and value is not None else as_numbers(name, value, torch.is_tensor)
        )


@functools.cache
def row_for(name: str) -> Row:
    """By the name under `paddle`. An operator is Python's own, since PyTorch's functions take no number first."""
    api = api_named(f"paddle.{name}")
    if api is None or (function := api.record.torch) is None:
        raise Unmapped(f"no mapping for paddle.{name}")
    if api.is_form and name.endswith("__"):
        symbol = name.removeprefix("Tensor.").strip("_")[api.form != "operator" :]
        function = _operator(
            getattr(operator, f"__{'truediv' if symbol == 'div' else symbol}__"), api.form == "reflected"
        )
    is_inplace = api.form == "in-place" or (name.endswith("_") and not name.endswith("__"))
    return Row(function, api.record.allowed, is_inplace or name == "Tensor.__setitem__")


def _operator(function: Callable[..., Any], is_reflected: bool) -> Callable[..., Any]:
    return lambda *operands: function(*operands[:: -1 if is_reflected else 1])


def working_dtype(dtype: Any) -> Any:
    """All floats are of one precision."""
    name, real = dtype_name(dtype), torch.get_default_dtype()
    return {"float": real, "complex": real.to_complex()}.get(dtypes.family(name), getattr(torch, name))
