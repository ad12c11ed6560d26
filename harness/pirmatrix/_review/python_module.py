"""One file of Paddle's Python package, read with `ast`."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NAME_LISTS = ("__all__", "tensor_method_func", "__METHODS")
_OPERATOR = re.compile(r"(?:\w+\.)*(_C_ops|_legacy_C_ops|_pir_ops)\.(\w+)")
_PIR_TESTS = frozenset({"in_dynamic_or_pir_mode", "in_pir_mode", "in_dygraph_or_pir_mode", "use_pir_api"})
_DYNAMIC_TESTS = frozenset({"in_dynamic_mode", "in_dygraph_mode"})
_DYNAMIC_ONLY = frozenset({"dygraph_only", "inplace_apis_in_dygraph_only"})


@dataclass
class Definition:
    """A function, a class or a variable."""

    file: str
    nodes: list[ast.stmt]

    @property
    def line(self) -> int:
        return self.nodes[-1].lineno

    @cached_property
    def code(self) -> str:
        return "".join(map(ast.dump, filter(None, map(_WithoutProse().visit, self.nodes))))

    @cached_property
    def names(self) -> set[str]:
        """The dotted names that it reads."""
        return {name for node in self.nodes for name in _dotted_names(node)}

    @cached_property
    def operators(self) -> list[str]:
        """Those that it calls in dynamic mode, or under PIR."""
        return sorted({match[2].rstrip("_") for name in self.names if (match := _OPERATOR.fullmatch(name))})

    @cached_property
    def legacy_operators(self) -> list[str]:
        calls = (it for node in self.nodes for it in ast.walk(node) if isinstance(it, ast.Call))
        appending = (it for it in calls if _dotted(it.func).endswith("append_op"))
        kinds = (word.value for it in appending for word in it.keywords if word.arg == "type")
        return sorted({it.value for it in kinds if isinstance(it, ast.Constant) and isinstance(it.value, str)})

    @property
    def asks_for_pir(self) -> bool:
        return self._reads(_PIR_TESTS)

    @property
    def leaves_out_pir(self) -> bool:
        """It calls its operators only in dynamic mode."""
        is_guarded = self._reads(_DYNAMIC_TESTS) and not self.asks_for_pir
        return self._reads(_DYNAMIC_ONLY) or (bool(self.operators) and is_guarded)

    def _reads(self, names: frozenset[str]) -> bool:
        return any(name.rpartition(".")[2] in names for name in self.names)


@dataclass
class Module:
    name: str
    file: str
    definitions: dict[str, Definition] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)  # what each name stands for
    star_imports: list[str] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)  # of public names
    statements: list[ast.stmt] = field(default_factory=list)  # the others, which run when it is imported

    @property
    def public_functions(self) -> list[str]:
        """For a namespace that lists none."""
        own = self.definitions.items()
        return [name for name, it in own if isinstance(it.nodes[-1], _FUNCTIONS) and not name.startswith("_")]

    @property
    def listed(self) -> set[tuple[str, str]]:
        return {(kind, name) for kind, names in self.lists.items() for name in names}

    @property
    def other_code(self) -> str:
        return Definition(self.file, self.statements).code


def read_module(file: str, text: str) -> Module:
    """Raises `SyntaxError`."""
    name = file.removeprefix("python/").removesuffix(".py").replace("/", ".")
    module, tree = Module(name.removesuffix(".__init__"), file), ast.parse(text)
    for node in _top_level(tree.body):
        targets = (
            node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
        )
        own = node.name if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) else _dotted(targets[0]) if targets else ""
        if own in _NAME_LISTS:
            words = (it.value for it in ast.walk(node) if isinstance(it, ast.Constant))
            module.lists.setdefault(own, []).extend(it for it in words if isinstance(it, str))
        elif own.isidentifier():
            module.definitions.setdefault(own, Definition(file, [])).nodes.append(node)
        elif not isinstance(node, ast.Import | ast.ImportFrom) and not _is_prose(node):
            module.statements.append(node)
    for node in _imports(tree.body):
        _note_import(module, node, name.split("."))
    return module


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If):
            yield from () if _dotted(node.test).endswith("TYPE_CHECKING") else _top_level(node.body)
            yield from _top_level(node.orelse)
        else:
            yield node


def _imports(body: list[ast.stmt]) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those inside functions too."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        yield from _imports([*getattr(node, "body", ()), *getattr(node, "orelse", ())])


def _note_import(module: Module, node: ast.Import | ast.ImportFrom, parts: list[str]) -> None:
    if isinstance(node, ast.Import):
        module.imports.update({it.asname: it.name for it in node.names if it.asname})
        return
    source = ".".join([*(parts[: -node.level] if node.level else ()), *filter(None, [node.module])])
    for alias in node.names:
        if alias.name == "*":
            module.star_imports.append(source)
        else:
            module.imports.setdefault(alias.asname or alias.name, f"{source}.{alias.name}")


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _dotted_names(node: ast.AST) -> Iterator[str]:
    """Without a function's own variables, of which many have the name of an API."""
    own: set[str] = set()
    found, waiting = [], [node]
    while waiting:
        if isinstance(part := waiting.pop(), ast.arg):
            own.add(part.arg)
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            own.add(part.id)
        elif name := _dotted(part):
            found.append(name)
        else:
            waiting += (it for it in ast.iter_child_nodes(part) if it is not getattr(part, "returns", None))
    return (name for name in found if name.partition(".")[0] not in own)


def _is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class _WithoutProse(ast.NodeTransformer):
    """Docstrings, annotations and imports change no result."""

    def visit(self, node: ast.AST) -> ast.AST | None:
        if _is_prose(node) or isinstance(node, ast.Import | ast.ImportFrom):
            return None
        if isinstance(node, ast.AnnAssign):
            return node.value and self.visit(ast.Assign([node.target], node.value))
        if isinstance(node, _FUNCTIONS):
            node.returns = None
            if any(_dotted(it).endswith("overload") for it in node.decorator_list):
                return None
        if isinstance(node, ast.arg):
            node.annotation = None
        return self.generic_visit(node)
