"""A case written down: its call as text, and its arrays. This runs in a worker, as an op's own code does."""

import builtins
import keyword
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .._data import tree
from .._data.case import Case, CaseInfo
from .._data.dtypes import Array
from .._data.results import Cell
from .._data.text import Verbatim
from .._data.trials import Trial, Variant
from .._judging.compare import Fault
from .._sources.variations import strided
from .literals import HELPERS
from .quoting import Namespace
from .syntax_trees import Unquotable

# What the rest of a script calls its own.
_RESERVED = (
    "absent arrays cotangents direction executor expected got function given grad grads "
    "name out outline parameters parts place predictor prefix program specs startup trainable used values"
)


@dataclass(frozen=True)
class Operand:
    """An input or a cotangent."""

    name: str  # of its variable in a script
    value: Array
    declared_shape: tuple[int, ...]
    is_overwritten: bool = False
    strided_by: str = ""  # the script's function that makes it a tensor, if it is not contiguous


@dataclass(frozen=True)
class Recipe:
    imports: list[str]  # modules
    definitions: list[str]
    call: str  # an expression in the inputs' names
    inputs: dict[str, Operand]  # by path
    cotangents: dict[str, Operand]  # by output
    seed: int | None  # for Paddle's generator, if the result may depend on it


@dataclass(frozen=True)
class Reproduction:
    """All that a script is written from."""

    cell: Cell
    fault: Fault
    forward: Trial
    case: CaseInfo
    recipe: Recipe
    dry_run: bool
    has_startup: bool
    is_shrunk: bool = False


def recipe_of(case: Case, _: object, forward: Trial, variant: Variant, is_eager: bool) -> Recipe | str:
    """Or why there can be none."""
    from .._paddle.trials import cotangents_for

    namespace = Namespace([*_RESERVED.split(), *HELPERS, *vars(builtins), *sys.stdlib_module_names])
    makers = {case.strided: namespace.expression(strided)} if case.strided and is_eager else {}
    inputs = {
        path: Operand(
            namespace.fresh(path),
            it,
            case.declared_shape(it),
            tree.argument_of(path) in case.allowed.overwrite,
            makers.get("inputs", ""),
        )
        for path, it in case.arrays.items()
    }
    cotangents = {
        path: Operand(namespace.fresh(f"d_{path}"), value, value.shape, strided_by=makers.get("cotangents", ""))
        for path, value in cotangents_for(case, forward, variant).items()
    }
    arguments = tree.substitute(case.arguments, {path: Verbatim(it.name) for path, it in inputs.items()})
    try:
        call = _call_text(case, arguments, namespace)
    except Unquotable as reason:
        return str(reason)
    seed = case.paddle_seed if case.allowed.draw or case.reference is None else None
    return Recipe(namespace.imports, namespace.definitions, call, inputs, cotangents, seed)


def _call_text(case: Case, arguments: Mapping[str, Any], namespace: Namespace) -> str:
    """The expression that makes the call. What it needs goes into `namespace`."""
    if case.call_text:
        return case.call_text(arguments, namespace.expression, _keyword)
    call, passed = case.call, [_keyword(name, namespace.expression(value, name)) for name, value in arguments.items()]
    if isinstance(call, FunctionType) and call.__code__.co_varnames[:1] == ("paddle",) and not vars(call):
        name = namespace.fresh("call")
        namespace.define(call, name, without_first=True)  # the script has `paddle` already
    else:
        name, passed = namespace.expression(call, "call"), ["paddle", *passed]
    return f"{name}({', '.join(passed)})"


def _keyword(name: str, text: str) -> str:
    return f"{name}={text}" if name.isidentifier() and not keyword.iskeyword(name) else f"**{{{name!r}: {text}}}"
