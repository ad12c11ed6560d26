"""How a record's counterparts are called, and what they may say beside their values.

A counterpart takes the required arguments by position, and the options under Paddle's names. If it does not name an
option, it does not judge a call that changes that option. A NumPy counterpart has the documented defaults, gets its
floats as float64 or complex128 and its integers as they are, and gets `precision` if it names that.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._data import dtypes, tree

# Paddle takes a tensor for these, and other libraries plain numbers.
_NUMBERS = (
    "axis axes shape out_shape perm k n num num_classes num_rows num_columns minlength maxlen offsets starts ends "
    "strides repeat_times shifts size scale_factor output_size out_size pad num_or_sections chunks"
)
_SINGLE = ("axis", "k", "n", "num", "num_classes", "num_rows", "num_columns", "minlength", "maxlen", "chunks")


class Unmapped(Exception):
    """Why a counterpart cannot judge this call."""


@dataclass(frozen=True)
class Typed:
    """A result with its dtype. Otherwise integers have NumPy's, and floats that of `dtype` or of the inputs."""

    value: Any
    dtype: str | None  # None: the API leaves it open


UNJUDGED = Typed(None, None)  # in place of a part of the result that the counterpart says nothing of


def only_if(condition: Any, what: str) -> None:
    if not condition:
        raise Unmapped(f"no mapping for {what}")


def dtype_name(dtype: Any) -> str:
    """Paddle reads uint16 as bfloat16."""
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    name = "bfloat16" if name == "uint16" else name
    only_if(name in dtypes.NAMES, f"the dtype {name}")
    return name


def takes_numbers(parameter: str) -> bool:
    return parameter in _NUMBERS.split()


def as_numbers(name: str, value: Any, is_tensor: Callable[[Any], bool]) -> Any:
    if not takes_numbers(name):
        return value
    if is_tensor(value):
        return value.item() if name in _SINGLE and np.prod(value.shape) == 1 else value.tolist()
    return tree.map_leaves(lambda _, leaf: leaf.item() if is_tensor(leaf) else leaf, value, "")


def in_paddle(name: str) -> Any:
    """None if this build lacks it. This runs in a worker, and a counterpart never calls what it finds."""
    import paddle

    return functools.reduce(lambda found, part: getattr(found, part, None), name.split(".")[1:], paddle)


@functools.cache
def signature_of(function: Any) -> inspect.Signature | None:
    """One that is written in C++ has none."""
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def is_default(value: Any, parameter: inspect.Parameter) -> bool:
    is_label = parameter.name == "name" and isinstance(value, str)
    return is_label or (type(value) is type(parameter.default) and bool(value == parameter.default))


def call_numpy(
    function: Callable[..., Any],
    api: str,
    positional: Sequence[Any],
    keywords: Mapping[str, Any],
    precision: str | None,
) -> Any:
    """With the arguments of a call to `api`."""
    own = signature_of(function)
    known = own.parameters if own else {}
    if (signature := signature_of(in_paddle(api)) or own) is None:
        return function(*positional, **keywords)
    try:
        given = signature.bind(*positional, **keywords).arguments
    except TypeError:
        raise Unmapped(f"no mapping for this way to pass arguments to {api}") from None
    required: list[Any] = []
    options: dict[str, Any] = {"precision": precision} if "precision" in known else {}
    for name, value in given.items():
        parameter, value = signature.parameters[name], as_numbers(name, value, lambda it: isinstance(it, np.ndarray))
        if parameter.kind is parameter.VAR_POSITIONAL:
            required += value
        elif parameter.kind is parameter.VAR_KEYWORD:
            only_if(set(value) <= set(known), f"the options {', '.join(value)}")
            options |= value
        elif parameter.default is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY:
            required.append(value)
        elif name in known and name != "out":
            options[name] = dtype_name(value) if name == "dtype" and value is not None else value
        else:
            only_if(is_default(value, parameter), f"this value of `{name}`")
    return _in_dtype(function(*required, **options), given.get("dtype"))


def _in_dtype(result: Any, dtype: Any) -> Any:
    """The option `dtype` is that of the results of its own kind, such as the indices of `cummax`."""
    if dtype is None:
        return result

    def typed(_: str, leaf: Any) -> Any:
        is_array = isinstance(leaf, np.ndarray | np.generic)
        return Typed(leaf, name) if is_array and dtypes.family(leaf.dtype.name) == dtypes.family(name) else leaf

    name = dtype_name(dtype)
    return tree.map_leaves(typed, result, "")
