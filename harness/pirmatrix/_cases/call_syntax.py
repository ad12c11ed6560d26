"""One line of a call list, parsed. No part of it is ever evaluated."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.errors import suggestion
from .._data.text import counted, shortened

MAX_NESTING = 16
MAX_RANK = 16
OPTIMIZERS = "paddle.optimizer"  # a line of this namespace trains a small model

_TOKEN = re.compile(
    r"""\s*(?:(?P<string>"[^"]*"|'[^']*')|(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?j?)"""
    r"|(?P<name>-?[a-z_][\w.]*)|(?P<mark>\.\.\.|\S))",
    re.ASCII | re.IGNORECASE,
)
_IMAGINARY = re.compile(r"[-+]((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)j", re.ASCII)
_CONSTANTS: dict[str, Any] = {"none": None, "true": True, "false": False, "ellipsis": ..., "...": ...}
_CONSTANTS |= {
    f"{sign}{module}{name}": float(sign + name)
    for sign in ("", "-")
    for module in ("", "math.")
    for name in ("inf", "nan")
}
_CLOSING = {"(": ")", "[": "]"}
_PYTHON_TYPES = {"int": int, "float": float, "complex": complex}  # `bool` is a dtype's name too, and means the same
_DTYPE_ALIASES = {"fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16", "bool_": "bool"}
_TENSOR_OPTIONS = {"values", "range", "stop_gradient"} | {"place", "is_contiguous", "strides"}  # the last are ignored
PLACE_MARK = "  # at "  # between a call, and where a script made it


class BadCall(Exception):
    """Why a line is refused."""


@dataclass(frozen=True)
class TensorSpec:
    shape: tuple[int, ...]
    dtype: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class StatedTensor(TensorSpec):
    """A class of its own, since a case is named by the `repr` of its call and baselines hold those names."""

    values: tuple[Any, ...]  # flat


@dataclass(frozen=True)
class RangedTensor(TensorSpec):
    """As a script had it. A class of its own for the same reason."""

    range: tuple[float, float] | None
    stop_gradient: bool


@dataclass(frozen=True)
class DtypeSpec:
    """`paddle.float32`, which is another object in each IR, or `numpy.float32`."""

    name: str
    is_numpy: bool = False


@dataclass(frozen=True)
class Call:
    api: str
    positional: tuple[Any, ...]
    keywords: dict[str, Any]

    @property
    def namespace(self) -> str:
        return self.api.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.api.rpartition(".")[2]

    @property
    def is_method(self) -> bool:
        return self.namespace == "paddle.Tensor"

    @property
    def tensors(self) -> list[TensorSpec]:
        return [leaf for _, leaf in tree.leaves(self.arguments, "") if isinstance(leaf, TensorSpec)]

    @property
    def arguments(self) -> dict[str, Any]:
        """By keyword, or as `arg0`, `arg1` and so on."""
        return {f"arg{index}": value for index, value in enumerate(self.positional)} | self.keywords


def parse(line: str) -> Call:
    return Parser(line).call()


def place_in(line: str) -> str:
    """Where a traced script made the call, if the line says."""
    return line.rpartition(f"){PLACE_MARK}")[2] if f"){PLACE_MARK}" in line else ""


class Parser:
    def __init__(self, line: str) -> None:
        self.tokens = [(m.lastgroup, m[m.lastgroup or 0], m.end()) for m in _TOKEN.finditer(line.rstrip())]
        self.tokens += [("end", "", len(line))] * 2
        self.position = 0

    def call(self) -> Call:
        if self.tokens[0][0] != "name" or self.tokens[1][1] != "(":
            raise BadCall('expected a call, such as paddle.abs(Tensor([2, 3],"float32"), )')
        api = self.take()
        call = Call(api, *self.items(0))
        if self.tokens[self.position][0] != "end" and self.tokens[self.position][1] != "#":
            raise self.unexpected("the end of the line")
        if len(call.arguments) < len(call.positional) + len(call.keywords):
            raise BadCall("a keyword may not be named as a positional argument is, such as arg0")
        return call

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1][1]

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead][1]

    def unexpected(self, wanted: str) -> BadCall:
        kind, text, end = self.tokens[self.position]
        found = "the line ends" if kind == "end" else f"found {shortened(text, 40)!r} at column {end - len(text) + 1}"
        return BadCall(f"expected {wanted}, but {found}")

    def items(self, depth: int) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """What stands between the next bracket and its partner."""
        if depth > MAX_NESTING:
            raise BadCall(f"nested deeper than the limit of {MAX_NESTING}")
        closing = _CLOSING[self.take()]
        values: list[Any] = []
        keywords: dict[str, Any] = {}
        while self.peek() != closing:
            if self.peek(1) == "=" and self.peek().isidentifier():
                name = self.take()
                self.take()
                if name in keywords:
                    raise BadCall(f"{name} is given twice")
                keywords[name] = self.value(depth)
            elif keywords:
                raise self.unexpected("a keyword, as in axis=1")
            else:
                values.append(self.value(depth))
            if self.peek() == ",":
                self.take()
            elif self.peek() != closing:
                raise self.unexpected(f"',' or '{closing}'")
        self.take()
        return tuple(values), keywords

    def plain_items(self, depth: int) -> tuple[Any, ...]:
        values, keywords = self.items(depth + 1)
        if keywords:
            raise BadCall(f"unexpected keyword {next(iter(keywords))}")
        return values

    def value(self, depth: int) -> Any:
        kind, text, _ = self.tokens[self.position]
        name = text.lower()
        if text in _CLOSING:
            values = self.plain_items(depth)
            is_bracketed = len(values) == 1 and self.peek(-2) != ","
            return list(values) if text == "[" else values[0] if is_bracketed else values
        if kind == "name" and self.peek(1) in _CLOSING:
            self.take()
            return self.constructed(name, depth)
        if kind not in ("string", "number") and name not in _CONSTANTS:
            raise self.unexpected("a value")
        self.take()
        value = text[1:-1] if kind == "string" else _number(name) if kind == "number" else _CONSTANTS[name]
        return self.with_imaginary_part(value) if type(value) in (int, float) else value

    def with_imaginary_part(self, real: Any) -> Any:
        """As in 1+2j or 1 - 2j, if one follows."""
        count = 2 if self.peek() in ("+", "-") else 1
        text = "".join(map(self.peek, range(count))).lower()
        if not _IMAGINARY.fullmatch(text):
            return real
        self.position += count
        return complex(real, float(text[:-1]))

    def constructed(self, name: str, depth: int) -> Any:
        if name in ("dtype", "vartype", "type", "place"):
            return _named(name, self.words())
        if name == "tensor":
            return _tensor(*self.items(depth + 1))
        if name not in ("list", "tuple", "paddle.size", "slice", "complex"):
            raise BadCall(f"{shortened(name, 40)}(...) is not part of the format")
        values = self.plain_items(depth)
        if name == "list":
            return list(values)
        if name == "tuple":
            return values
        if name == "paddle.size" and len(values) == 1 and isinstance(values[0], list):
            return values[0]
        if name == "slice" and 1 <= len(values) <= 3 and all(isinstance(value, int | None) for value in values):
            return slice(*values)
        if name == "complex" and len(values) == 2 and all(isinstance(value, int | float) for value in values):
            return complex(*values)
        raise BadCall(f"{name}(...) has the wrong arguments")

    def words(self) -> str:
        """The bare text in a bracket, as in Dtype(float16) or Place(gpu:0)."""
        self.take()
        words = []
        while self.peek() != ")":
            if self.peek() in ("", "(", "["):
                raise self.unexpected("')'")
            words.append(self.take())
        self.take()
        return "".join(words).strip("\"'")


def _number(text: str) -> int | float | complex:
    if text.lstrip("+-").isdigit():
        if len(text) > 21:
            raise BadCall(f"{shortened(text, 40)} does not fit in 64 bits")
        return int(text)
    return complex(text) if text.endswith("j") else float(text)


def _named(constructor: str, text: str) -> DtypeSpec | type | None:
    if constructor == "place":
        return None  # the default, which is the run's device
    if constructor == "type" and text in _PYTHON_TYPES:
        return _PYTHON_TYPES[text]
    return DtypeSpec(_dtype(text.rpartition(".")[2]), is_numpy=constructor == "type")


def _tensor(values: tuple[Any, ...], options: dict[str, Any]) -> TensorSpec:
    shape, dtype = values if len(values) == 2 else (None, None)
    if not isinstance(shape, list | tuple) or not isinstance(dtype, str) or options.keys() - _TENSOR_OPTIONS:
        raise BadCall('a tensor is written Tensor([2, 3],"float32") or Tensor([2],"int64", values=list[4,5,])')
    if not all(type(size) is int and size >= 0 for size in shape):
        raise BadCall(f"a tensor's sizes are whole numbers from 0 up, not {shortened(str(shape), 60)}")
    if len(shape) > MAX_RANK:
        raise BadCall(f"a tensor has more dimensions than the limit of {MAX_RANK}")
    spec = TensorSpec(tuple(shape), _dtype(dtype))
    if options.keys().isdisjoint({"range", "stop_gradient"}):
        return _with_values(spec, options["values"]) if "values" in options else spec
    if "values" in options:
        raise BadCall("a tensor with values takes neither range nor stop_gradient")
    return _with_range(spec, options.get("range"), options.get("stop_gradient", False))


def _with_range(spec: TensorSpec, ends: Any, stop_gradient: Any) -> RangedTensor:
    if not isinstance(stop_gradient, bool):
        raise BadCall("stop_gradient is True or False")
    if ends is not None:
        is_pair = isinstance(ends, list | tuple) and len(ends) == 2 and all(type(it) in (int, float) for it in ends)
        if not (is_pair and math.isfinite(ends[1] - ends[0]) and ends[0] <= ends[1]):
            raise BadCall("a range is two finite numbers, the smaller first, as in range=list[-1,1,]")
        ends = _held(ends[0], spec.dtype).real, _held(ends[1], spec.dtype).real
    return RangedTensor(spec.shape, spec.dtype, ends, stop_gradient)


def _with_values(spec: TensorSpec, given: Any) -> StatedTensor:
    flat = [leaf for _, leaf in tree.leaves(given, "")]
    if len(flat) != spec.size:
        raise BadCall(f"a tensor of shape {list(spec.shape)} takes {counted(spec.size, 'value')}, not {len(flat):,}")
    if not (_has_shape(given, (spec.size,)) or _has_shape(given, spec.shape)):
        raise BadCall(f"the values are neither one flat list nor nested in the shape {list(spec.shape)}")
    return StatedTensor(spec.shape, spec.dtype, tuple(_held(value, spec.dtype) for value in flat))


def _has_shape(value: Any, shape: tuple[int, ...]) -> bool:
    if not isinstance(value, list | tuple):
        return not shape
    return shape[:1] == (len(value),) and all(_has_shape(item, shape[1:]) for item in value)


def _held(value: Any, dtype: str) -> Any:
    """The value in the dtype. It may be rounded, but not to zero or out of range."""
    refusal = BadCall(f"{dtype} cannot hold the value {shortened(repr(value), 40)}")
    if not isinstance(value, int | float | complex) or (value.imag and dtype not in dtypes.COMPLEX):
        raise refusal
    if dtypes.family(dtype) in ("bool", "integer"):
        low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if not low <= value.real <= high or value.real % 1:
            raise refusal
        return int(value.real)
    wide = np.array(complex(value) if dtype in dtypes.COMPLEX else float(value.real))
    with np.errstate(all="ignore"):
        held = wide.astype(dtypes.numpy_dtype(dtype)).astype(wide.dtype)
    if any(test(held) != test(wide) for test in (np.isnan, np.isinf, np.count_nonzero)):
        raise refusal
    return held.item()


def _dtype(text: str) -> str:
    name = _DTYPE_ALIASES.get(text.strip().lower(), text.strip().lower())
    if name not in dtypes.NAMES:
        raise BadCall(f"unsupported dtype {shortened(text, 40)!r}.{suggestion(name[:40], dtypes.NAMES)}")
    return name
