"""Python values as source text that needs only Paddle, NumPy and the standard library."""

import ast
import builtins
import cmath
import contextlib
import functools
import inspect
import itertools
import keyword
import math
import re
import sys
from collections.abc import Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .._data.text import Verbatim
from .literals import array_text
from .syntax_trees import Unquotable, class_node, function_node, outer_names

MAX_DEFINITIONS = 100
_AUTOGRAD_NUMPY = re.compile(r"^autograd\.numpy(\.numpy_wrapper)?")  # the same functions, where nothing is traced


class Namespace:
    """A script's top level. Helpers from any module or closure are copied into it, and renamed where they clash."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.imports: list[str] = []
        self.definitions: list[str] = []
        self._taken = {*reserved, "np", "paddle"}
        self._names: dict[tuple[int, str], tuple[str, Any]] = {}  # holds each value, so that its id stays its own

    def fresh(self, wanted: str) -> str:
        stem = re.sub(r"\W+", "_", wanted).rstrip("_") or "value"
        names = (stem if count == 1 else f"{stem}_{count}" for count in itertools.count(1))
        name = next(name for name in names if name not in self._taken and not keyword.iskeyword(name))
        self._taken.add(name)
        return name

    def expression(self, value: Any, hint: str = "helper") -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float({str(value)!r})"
        if kind is complex and not cmath.isfinite(value):
            return f"complex({str(value)!r})"
        if value is None or value is ... or kind in (bool, int, float, complex, str, bytes, range, slice, Verbatim):
            return repr(value)
        if isinstance(value, np.ndarray):
            return array_text(value)
        if isinstance(value, np.generic):
            return f"{array_text(np.asarray(value))}[()]"
        if isinstance(value, np.dtype) and value.name != "bfloat16":
            return f"np.dtype({value.name!r})"
        if kind in (list, tuple, set, frozenset):
            items = ", ".join(self.expression(item, hint) for item in value)
            if kind is tuple:
                return f"({items}{',' if len(value) == 1 else ''})"
            return f"[{items}]" if kind is list else f"{kind.__name__}([{items}])"
        if kind is dict:
            return f"{{{', '.join(f'{self.expression(k)}: {self.expression(v, hint)}' for k, v in value.items())}}}"
        if kind is functools.partial:
            parts = [self.expression(part, hint) for part in (value.func, *value.args)]
            parts += [f"{name}={self.expression(part, name)}" for name, part in value.keywords.items()]
            return f"{self.expression(functools)}.partial({', '.join(parts)})"
        if isinstance(value, ModuleType):
            return self._module(value.__name__)
        if (public := self._public_name(value)) is not None:
            return public
        if isinstance(value, type) or (isinstance(inspect.unwrap(value), FunctionType) and not inspect.ismethod(value)):
            name = getattr(value, "__name__", "")
            return self._named(value, name if name.isidentifier() else hint)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return f"{self.expression(kind)}({', '.join(self.expression(item, hint) for item in value)})"
        raise Unquotable(f"it uses {hint}, a {kind.__name__}, which has no source text")

    def define(self, function: FunctionType, name: str, *, without_first: bool = False) -> None:
        """Copy a function, whose decorators have done their work already."""
        node = function_node(function.__code__)
        node.decorator_list = []
        if without_first:
            (node.args.posonlyargs or node.args.args).pop(0)
        self._add_function(node, name, function)

    def _module(self, name: str) -> str:
        name = _AUTOGRAD_NUMPY.sub("numpy", name)
        if not is_available(name):
            raise Unquotable(f"it uses the module {name.rpartition('.')[2]} as a whole")
        if name not in ("numpy", "paddle"):
            self.imports.append(name)
        self._taken.add(name.partition(".")[0])
        return re.sub(r"^numpy\b", "np", name)

    def _public_name(self, value: Any) -> str | None:
        name = getattr(value, "__name__", None)
        home = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", None)
        if not isinstance(name, str) or not isinstance(home, str):
            return None
        if getattr(builtins, name, None) is value:
            return name
        if home.startswith("autograd.") and hasattr(np, name):
            return f"np.{name}"
        parts = home.lstrip("_").split(".") if home.lstrip("_") in sys.modules else home.split(".")
        for module in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
            if is_available(module) and getattr(sys.modules.get(module), name, None) is value:
                return f"{self._module(module)}.{name}"
        return None

    def _named(self, value: Any, wanted: str) -> str:
        """A top-level name for the value."""
        if (id(value), wanted) in self._names:
            return self._names[id(value), wanted][0]
        if len(self._names) > MAX_DEFINITIONS:
            raise Unquotable(f"it needs more than {MAX_DEFINITIONS} helpers")
        name = self.fresh(wanted)
        self._names[id(value), wanted] = name, value
        if isinstance(value, type):
            methods = [member for member in vars(value).values() if isinstance(member, FunctionType)]
            scope = dict(vars(sys.modules[value.__module__]))
            for method in methods:
                scope |= _closure(method)
            self._add(class_node(value), name, scope)
        elif isinstance(value, FunctionType) and not _is_library_wrapper(value):
            self.define(value, name)
        elif callable(value) and isinstance(inner := inspect.unwrap(value), FunctionType):
            node = function_node(inner.__code__)
            if not node.decorator_list:
                raise Unquotable(f"it uses {wanted}, which is wrapped at run time")
            self._add_function(node, name, inner)
        else:
            self.definitions.append(f"{name} = {self.expression(value, wanted)}")
        return name

    def _add_function(self, node: ast.FunctionDef, name: str, function: FunctionType) -> None:
        # Defaults were evaluated long ago, perhaps in a loop, so their values are written and not their source.
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        scope = function.__globals__ | _closure(function)
        defaults, by_keyword = function.__defaults__ or (), function.__kwdefaults__ or {}
        self._resolve(node, name, scope)
        node.args.defaults = [_parsed(self.expression(value, "default")) for value in defaults]
        node.args.kw_defaults = [
            _parsed(self.expression(by_keyword[it.arg], it.arg)) if it.arg in by_keyword else None
            for it in node.args.kwonlyargs
        ]
        self.definitions.append(ast.unparse(node))

    def _add(self, node: ast.ClassDef, name: str, scope: Mapping[str, Any]) -> None:
        self._resolve(node, name, scope)
        self.definitions.append(ast.unparse(node))

    def _resolve(self, node: ast.FunctionDef | ast.ClassDef, name: str, scope: Mapping[str, Any]) -> None:
        node.name = "_quoted_"  # so that a use of its own name is looked up like any other
        Plain().visit(node)
        outer = {used: scope[used] for used in outer_names(node) if used in scope}
        _Rewriter(self, outer).visit(node)
        node.name = name

    def reference(self, value: Any, name: str) -> str:
        """What a copied function says in place of the outer name `name`."""
        if isinstance(value, ModuleType) or (callable(value) and not isinstance(value, functools.partial)):
            return self.expression(value, name)
        return self._named(value, name)


class Plain(ast.NodeTransformer):
    """Drops annotations and docstrings, and refuses imports that a script cannot make."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) is not None and len(node.body) > 1:
            del node.body[0]
        node.body = [
            ast.copy_location(ast.Assign([it.target], it.value), it)
            if isinstance(it, ast.AnnAssign) and it.value
            else it
            for it in node.body
        ]
        return self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        is_plain = isinstance(node, ast.Import)
        names = [it.name for it in node.names] if is_plain else ["." * node.level + (node.module or "")]  # type: ignore[union-attr]
        if not all(map(is_available, names)):
            raise Unquotable(f"it runs `{ast.unparse(node)}`")
        return node

    visit_ImportFrom = visit_Import

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        raise Unquotable(f"it keeps state in `{ast.unparse(node)}`")


class _Rewriter(ast.NodeTransformer):
    """Points each outer name at its copy in the script."""

    def __init__(self, namespace: Namespace, outer: dict[str, Any]) -> None:
        self.namespace, self.outer = namespace, outer

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        module = self.outer.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if isinstance(module, ModuleType) and not is_available(_AUTOGRAD_NUMPY.sub("numpy", module.__name__)):
            return _parsed(self.namespace.reference(getattr(module, node.attr), node.attr))
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _parsed(self.namespace.reference(self.outer[node.id], node.id)) if node.id in self.outer else node


def is_available(module: str) -> bool:
    return module.partition(".")[0] in (*sys.stdlib_module_names, "numpy", "paddle")


def _is_library_wrapper(function: FunctionType) -> bool:
    home = function.__globals__.get("__name__", "")
    return hasattr(function, "__wrapped__") and (is_available(home) or function.__code__.co_filename.startswith("<"))


def _closure(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # never assigned
            values[name] = cell.cell_contents
    return values


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
