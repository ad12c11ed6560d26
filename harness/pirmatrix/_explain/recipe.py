"""A job written down: its call as text, and its arrays. This runs in a worker, as an op's own code does."""

from __future__ import annotations

import builtins
import keyword
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .._data import dtypes, tree
from .._data.case import Problem
from .._data.dtypes import Array
from .._sources.calls.caller import Caller
from .._sources.calls.syntax import DtypeSpec
from .._sources.op import Op
from .literals import HELPERS
from .quoting import Namespace
from .syntax_trees import Unquotable

# What the rest of a script calls its own.
_RESERVED = (
    "absent arrays cotangents direction executor expected got "
    "function grad grads out outline place startup trainable used values"
)


@dataclass(frozen=True)
class Operand:
    """An input or a cotangent."""

    name: str  # of its variable in a script
    value: Array
    declared_shape: tuple[int, ...]
    is_overwritten: bool = False


@dataclass(frozen=True)
class Recipe:
    imports: list[str]  # modules
    definitions: list[str]
    call: str  # an expression in the inputs' names
    inputs: dict[str, Operand]  # by path
    cotangents: dict[str, Operand]  # by output
    seed: int | None  # for Paddle's generator, if the result may depend on it


def call_text(op: Op, arguments: Mapping[str, str], namespace: Namespace) -> str:
    """The expression that makes the op's call, given each argument's text. What it needs goes into `namespace`."""
    call, passed = op.call, [_keyword(name, text) for name, text in arguments.items()]
    if isinstance(call, Caller):
        return call.text(arguments, _keyword)
    if isinstance(call, FunctionType) and call.__code__.co_varnames[:1] == ("paddle",) and not vars(call):
        name = namespace.fresh("call")
        namespace.define(call, name, without_first=True)  # the script has `paddle` already
    else:
        name, passed = namespace.expression(call, "call"), ["paddle", *passed]
    return f"{name}({', '.join(passed)})"


def recipe_of(problem: Problem, outputs: Mapping[str, tuple[tuple[int, ...], str]]) -> Recipe | str:
    op, namespace = problem.op, Namespace([*_RESERVED.split(), *HELPERS, *vars(builtins), *sys.stdlib_module_names])
    inputs = {
        path: Operand(namespace.fresh(path), array, problem.declared_shape(array), tree.argument_of(path) in op.inplace)
        for path, array in problem.arrays.items()
    }
    cotangents = {}
    for path, (shape, dtype) in outputs.items():
        value = problem.cotangent(path, shape, dtype in dtypes.COMPLEX).astype(dtypes.numpy_dtype(dtype))
        cotangents[path] = Operand(namespace.fresh(f"d_{path}"), value, shape)

    def leaf(path: str, value: Any) -> _Verbatim:
        if isinstance(value, DtypeSpec):
            return _Verbatim(f"np.dtype({value.name!r}).type" if value.is_numpy else f"paddle.{value.name}")
        return _Verbatim(inputs[path].name if path in inputs else namespace.expression(value, tree.argument_of(path)))

    try:
        arguments = {name: repr(tree.map_leaves(leaf, value, name)) for name, value in problem.arguments.items()}
        call = call_text(op, arguments, namespace)
    except Unquotable as reason:
        return str(reason)
    seed = problem.paddle_seed if op.random or op.reference is None else None
    return Recipe(namespace.imports, namespace.definitions, call, inputs, cotangents, seed)


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def _keyword(name: str, text: str) -> str:
    return f"{name}={text}" if name.isidentifier() and not keyword.iskeyword(name) else f"**{{{name!r}: {text}}}"
