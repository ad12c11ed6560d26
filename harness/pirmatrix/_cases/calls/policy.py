"""Which calls may be made: public tensor APIs, on tensors of a bounded size."""

import math
import re
from typing import Any

from ..._data.dtypes import FLOAT8
from ..._data.text import shortened
from ..call_syntax import BadCall, Call, StatedTensor, TensorSpec
from .sparse import sparse_operands

MAX_ELEMENTS = 2**24  # in a call's inputs together, and likewise in its results

FUNCTION_NAMESPACES = (
    *("paddle", "paddle.nn.functional", "paddle.nn.functional.flash_attention", "paddle.nn.utils", "paddle.nn.quant"),
    *(f"paddle.{name}" for name in ("linalg", "fft", "signal", "special", "geometric", "autograd", "text")),
    *("paddle.vision.ops", "paddle.audio.functional"),
    *(f"paddle.{name}{part}" for name in ("incubate", "sparse", "compat") for part in ("", ".nn.functional")),
)
_OPERATOR = re.compile(
    r"__([ri]?(add|sub|mul|div|truediv|floordiv|mod|pow|matmul|and|or|xor|lshift|rshift)"
    r"|eq|ne|lt|le|gt|ge|neg|pos|abs|invert|getitem|setitem|len|bool|nonzero|int|float|complex|index)__"
)
# What those namespaces hold besides tensor functions: files, devices, global state, hooks and classes.
_NOT_A_TENSOR_API = re.compile(
    r"[A-Z_].*|.*(save|load|file|dlpack|seed|rng_state|autocast|hook|pin_memory|share_memory|compat|proxy|device).*"
    r"|(get|enable|disable|monkey_patch|is_compiled|check|clear)_.*|set_(?!value$).+"
    r"|batch|summary|flops|inference|no_grad|cuda|xpu|data_ptr|apply_?|backward"
)
_TENSOR_MODULES = (
    *("paddle.tensor.", "paddle.nn.functional.", "paddle.nn.quant.", "paddle.nn.utils.", "paddle.fft", "paddle.signal"),
    *("paddle.sparse.", "paddle.geometric.", "paddle.vision.ops", "paddle.audio.functional.", "paddle.compat"),
    *("paddle.incubate.nn.", "paddle.incubate.operators.", "paddle.incubate.tensor.", "paddle.autograd.autograd"),
    *("paddle.base.dygraph.generated_tensor_methods_patch", "paddle.base.libpaddle.pir.ops"),
    *("paddle.base.libpaddle.eager.ops", "paddle.text.viterbi_decode"),
)
# These take the size of their result as numbers. Any other that asks for too much meets the worker's memory limit.
_SIZED_BY_SHAPE = re.compile(
    r"(new_)?(zeros|ones|full|empty)|rand(n|int)?|uniform|(standard_|log_)?normal|expand|broadcast_to"
)


class NotCalled(Exception):
    """In this build the name is not that of a tensor function."""


def admit(call: Call) -> None:
    """Raises `BadCall` unless the line may be run."""
    if not is_admitted(call.api):
        raise BadCall(
            f"{shortened(call.api, 80)} is not among the public tensor APIs under paddle, so it is not called"
        )
    if call.is_method and not isinstance(next(iter(call.arguments.values()), None), TensorSpec):
        raise BadCall(f"the first argument of {call.api} must be a tensor")
    for operand in map(call.arguments.__getitem__, sparse_operands(call)):
        if isinstance(operand, StatedTensor) or operand.dtype in FLOAT8:
            raise BadCall("a sparse tensor can neither state its values nor be float8")
    if elements_of(call) > MAX_ELEMENTS:
        raise BadCall(f"its tensors have more elements than the limit of {MAX_ELEMENTS:,}")


def is_admitted(api: str) -> bool:
    namespace, _, name = api.rpartition(".")
    if namespace == "paddle.Tensor" and _OPERATOR.fullmatch(name):
        return True
    return namespace in (*FUNCTION_NAMESPACES, "paddle.Tensor") and bool(name) and not _NOT_A_TENSOR_API.fullmatch(name)


def elements_of(call: Call) -> float:
    """In its inputs, or in its result if that is larger and the line says so."""
    # An empty tensor may not hide a size that no array can have.
    elements = sum(math.prod(filter(None, tensor.shape)) for tensor in call.tensors)
    return max(elements, _elements_asked_for(call.name, list(call.arguments.values()), elements))


def is_public_method(name: str) -> bool:
    return not name.startswith("_") or bool(_OPERATOR.fullmatch(name))


def is_tensor_function(function: Any) -> bool:
    """The second check, on what the name leads to in this build: later releases have names that `admit` cannot know."""
    module = getattr(function, "__module__", None) or ""
    return callable(function) and not isinstance(function, type) and module.startswith(_TENSOR_MODULES)


def _elements_asked_for(name: str, arguments: list[Any], given: int) -> float:
    numbers = [abs(value) for value in arguments if isinstance(value, int | float)]
    lists = [value for value in arguments if isinstance(value, list | tuple)]
    product = math.prod(abs(size) for size in lists[0][:64] if isinstance(size, int)) if lists else 0
    if _SIZED_BY_SHAPE.fullmatch(name):
        return product
    if name in ("tile", "repeat"):
        return product * given
    if name == "eye" and numbers:
        return numbers[0] * numbers[:2][-1]
    if name in ("linspace", "logspace"):
        return sum(numbers[2:3])
    if name in ("arange", "range", "randperm") and numbers:
        start, stop, step = [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]
        return abs(stop - start) / (step or 1)
    return 0
