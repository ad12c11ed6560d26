"""What a row of the table says, and how it turns the arguments of Paddle's function into a call of PyTorch."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..._data import dtypes, tree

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
# Paddle takes a tensor for these, and PyTorch plain numbers.
_NUMBERS = (
    "axis axes shape out_shape perm k n num num_classes num_rows num_columns minlength maxlen offsets starts ends "
    "strides repeat_times shifts size scale_factor output_size out_size pad num_or_sections chunks"
)
_SINGLE = ("axis", "k", "n", "num", "num_classes", "num_rows", "num_columns", "minlength", "maxlen", "chunks")


class Unmapped(Exception):
    """Why PyTorch cannot judge this call."""


def only_if(condition: Any, what: str) -> None:
    if not condition:
        raise Unmapped(f"no mapping for {what}")


@dataclass(frozen=True)
class Row:
    """`function` gets the required arguments by position, and the options by name."""

    function: Callable[..., Any]
    is_direct: bool = False  # it is PyTorch's own, so options are renamed by `KEYWORDS`. An adapter has Paddle's names
    why: str = ""  # how the two libraries differ by design
    constant: tuple[str, ...] = ()  # arguments that have no gradient by design
    has_indices: bool = False  # at a tie or a NaN, its integer results are a convention
    needs_finite: bool = False  # how far a NaN or an infinity spreads depends on the algorithm
    tolerance: float = 0.0  # the least that it needs
    roughness: float = 1.0  # how many times the usual tolerance a sound algorithm may need

    def call(self, given: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]) -> Any:
        known = KEYWORDS if self.is_direct else {name: name for name in inspect.signature(self.function).parameters}
        positional, options = [], {}
        for name, original in given.items():
            parameter, value = parameters[name], self._translated(name, original)
            is_default = type(original) is type(parameter.default) and original == parameter.default
            if parameter.kind is parameter.VAR_POSITIONAL:
                positional += value
            elif parameter.kind is parameter.VAR_KEYWORD:
                only_if(set(value) <= {"name"}, f"the options {', '.join(value)}")
            elif parameter.default is parameter.empty:
                positional.append(value)
            elif name not in known:
                only_if(is_default or (name == "name" and isinstance(value, str)), f"this value of `{name}`")
            elif value is not None or not self.is_direct:
                options[known[name]] = value
        return self.function(*positional, **options)

    def _translated(self, name: str, value: Any) -> Any:
        if name in self.constant and torch.is_tensor(value):
            return value.detach()
        if name == "dtype" and value is not None:
            return working_dtype(value)
        if name not in _NUMBERS.split():
            return value
        if torch.is_tensor(value):
            return value.item() if name in _SINGLE and value.numel() == 1 else value.tolist()
        return tree.map_leaves(lambda _, leaf: leaf.item() if torch.is_tensor(leaf) else leaf, value, "")


def dtype_name(dtype: Any) -> str:
    """Paddle reads uint16 as bfloat16."""
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    name = "bfloat16" if name == "uint16" else name
    only_if(name in dtypes.NAMES, f"the dtype {name}")
    return name


def working_dtype(dtype: Any) -> Any:
    """All floats are of one precision."""
    name, real = dtype_name(dtype), torch.get_default_dtype()
    return {"float": real, "complex": real.to_complex()}.get(dtypes.family(name), getattr(torch, name))
