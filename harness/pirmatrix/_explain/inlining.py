"""A mode's steps as the statements of a script. `_paddle.runners` says how such code is written."""

import ast
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any

from .quoting import Namespace, Plain
from .syntax_trees import function_node

_SETUP, _WATCH = "setup", "watch"


def local_names(steps: Callable[..., Any]) -> set[str]:
    """All that the statements may assign to, whatever the setup."""
    assert isinstance(steps, FunctionType)
    names: set[str] = set()
    for node in ast.walk(function_node(steps.__code__)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif step := _step_called(node, steps):
            names |= local_names(step)
    return names


def inlined(steps: Callable[..., Any], setup: Mapping[str, Any], namespace: Namespace) -> tuple[str, list[str]]:
    """The statements, and the fields of the setup that they need as variables. Helpers go into `namespace`."""
    assert isinstance(steps, FunctionType)
    needed: dict[str, None] = {}
    body = _Inliner(steps, setup, namespace, needed).body()
    return "\n".join(ast.unparse(ast.fix_missing_locations(statement)) for statement in body), list(needed)


class _Inliner(ast.NodeTransformer):
    def __init__(
        self, function: FunctionType, setup: Mapping[str, Any], namespace: Namespace, needed: dict[str, None]
    ) -> None:
        self.function, self.setup, self.namespace, self.needed = function, setup, namespace, needed

    def body(self) -> list[ast.stmt]:
        """Without the last `return`, since the caller goes on with the same names."""
        statements = Plain().visit(function_node(self.function.__code__)).body
        return self._all([it for it in statements if not isinstance(it, ast.Return)])

    def visit_Expr(self, node: ast.Expr | ast.Assign) -> Any:
        if step := _step_called(node.value, self.function):
            return _Inliner(step, self.setup, self.namespace, self.needed).body()
        return None if _is_watching(node.value) else self.generic_visit(node)

    visit_Assign = visit_Expr

    def visit_With(self, node: ast.With) -> Any:
        node.items = [item for item in node.items if not _is_watching(item.context_expr)]
        return self.generic_visit(node) if node.items else self._all(node.body)

    def visit_If(self, node: ast.If) -> Any:
        holds = self._truth(node.test)
        return self.generic_visit(node) if holds is None else self._all(node.body if holds else node.orelse)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        holds = self._truth(node.test)
        return self.generic_visit(node) if holds is None else self.visit(node.body if holds else node.orelse)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if not _is_of(node, _SETUP):
            return self.generic_visit(node)
        if isinstance(value := self.setup[node.attr], bool | int | str | None):
            return ast.Constant(value)
        self.needed[node.attr] = None
        return ast.Name(node.attr)

    def visit_Name(self, node: ast.Name) -> Any:
        code, outer = self.function.__code__, self.function.__globals__
        if node.id not in outer or node.id in (*code.co_varnames, *code.co_cellvars):
            return node
        return ast.parse(self.namespace.reference(outer[node.id], node.id), mode="eval").body

    def _all(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        def flattened() -> Iterator[ast.stmt]:
            for found in map(self.visit, statements):
                yield from found if isinstance(found, list) else filter(None, [found])

        return list(flattened())

    def _truth(self, test: ast.expr) -> bool | None:
        """None if only running the script can tell."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return None if (holds := self._truth(test.operand)) is None else not holds
        if isinstance(test, ast.Attribute) and _is_of(test, _SETUP):
            return bool(self.setup[test.attr])
        return True if _is_watching(test) else None


def _step_called(node: ast.AST, caller: FunctionType) -> FunctionType | None:
    is_step = isinstance(node, ast.Call) and node.args and ast.unparse(node.args[0]) == _SETUP
    return caller.__globals__.get(ast.unparse(node.func)) if is_step and isinstance(node, ast.Call) else None


def _is_watching(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and _is_of(node.func, _WATCH)


def _is_of(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == name
