"""Finding the syntax tree of a function or a class."""

import ast
import copy
import dis
import functools
import inspect
import linecache
import textwrap
from collections.abc import Iterator
from types import CodeType


class Unquotable(Exception):
    """Something that a script with only Paddle and NumPy cannot hold."""


def function_node(code: CodeType) -> ast.FunctionDef:
    """A private copy. A lambda comes back as a `def`."""
    found = [node for node in _functions(code.co_filename) if _is_source(node, code)]
    if len(found) > 1:  # lambdas that share a line
        found = _narrowed(found, code)
    if len({ast.dump(node) for node in found}) != 1:
        raise Unquotable(f"the source of {code.co_name} cannot be found in {code.co_filename}")
    node = copy.deepcopy(found[0])
    if isinstance(node, ast.FunctionDef):
        return node
    definition = ast.parse("def function(): pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.args, definition.body = node.args, [ast.Return(node.body)]
    return definition


def class_node(kind: type) -> ast.ClassDef:
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(kind))).body[0]
    except (OSError, TypeError, SyntaxError):
        node = None
    if not isinstance(node, ast.ClassDef):
        raise Unquotable(f"the source of the class {kind.__name__} cannot be found")
    return node


def outer_names(node: ast.stmt) -> list[str]:
    """The names that a definition reads from outside itself."""

    def read(code: CodeType, kinds: tuple[str, ...]) -> Iterator[str]:
        instructions = list(dis.get_instructions(code))
        own = {it.argval for it in instructions if it.opname == "STORE_NAME"}
        yield from (it.argval for it in instructions if it.opname in kinds and it.argval not in own)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from read(constant, kinds)

    module = compile(ast.unparse(node), "<call>", "exec", dont_inherit=True)
    return [name for name in dict.fromkeys(read(module, ("LOAD_GLOBAL", "LOAD_NAME"))) if not name.startswith("__")]


@functools.cache
def _functions(file: str) -> list[ast.FunctionDef | ast.Lambda]:
    tree = ast.parse("".join(linecache.getlines(file)))
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def _is_source(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    arguments = tuple(argument.arg for argument in (*node.args.posonlyargs, *node.args.args))
    wanted = (code.co_firstlineno, code.co_name, code.co_varnames[: code.co_argcount])
    return (first, getattr(node, "name", "<lambda>"), arguments) == wanted


def _narrowed(nodes: list[ast.FunctionDef | ast.Lambda], code: CodeType) -> list[ast.FunctionDef | ast.Lambda]:
    """Those that compile to the same instructions, among the same free variables."""

    def inner(outer: CodeType) -> CodeType:
        return [constant for constant in outer.co_consts if isinstance(constant, CodeType)][-1]

    def essence(it: CodeType) -> object:
        steps = [step for step in dis.get_instructions(it) if step.opname not in ("PUSH_NULL", "EXTENDED_ARG")]
        return [
            essence(step.argval)
            if isinstance(step.argval, CodeType)
            else repr(step.argval)
            if step.opname.startswith(("LOAD", "BINARY", "COMPARE", "KW_"))
            else step.opname.partition("_")[0]
            for step in steps
        ], [repr(constant) for constant in it.co_consts if isinstance(constant, tuple)]

    def compiled(node: ast.AST) -> CodeType:
        return inner(inner(compile(f"lambda {', '.join(code.co_freevars)}: {ast.unparse(node)}", "<call>", "eval")))

    return [node for node in nodes if essence(compiled(node)) == essence(code)]
