"""A trial written down as statements. This runs in a worker, as an op's own code does."""

import builtins
import itertools
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import FunctionType
from typing import TYPE_CHECKING, Any

from .._data import dtypes, tree
from .._data.case import Case, CaseInfo
from .._data.dtypes import Array
from .._data.modes import Mode
from .._data.results import Cell
from .._data.text import Verbatim, keyword_argument
from .._data.trials import Subject, Trial, Variant
from .._judging.findings import DetailedFinding
from .inlining import inlined, local_names
from .literals import HELPERS, array_text
from .quoting import Namespace
from .syntax_trees import Unquotable

if TYPE_CHECKING:
    from .._paddle.runners import ResultPlaces
    from .._paddle.trials import TrialRunner

MAX_STATE = 2**16
_OF_CHECKS = ("absent", "direction", "expected", "got", "on_error", "other", "outline")
_ANY_RESULTS = """\
def results(out):
    found = [it for it in paddle.utils.flatten(out) if hasattr(it, 'stop_gradient') and not absent(it)]
    return {f'out[{index}]': it for index, it in enumerate(found)}"""


@dataclass(frozen=True)
class Recipe:
    imports: list[str]  # modules
    definitions: list[str]
    variables: list[str]  # the statements that set what the steps read
    steps: str
    tensor: str  # an expression for the finding's subject, or for the whole result
    array: str  # and one for its values
    inputs: dict[str, Array]  # by path
    seed: int | None  # for Paddle's generator, if the result may depend on it


@dataclass(frozen=True)
class Reproduction:
    """All that a script is written from."""

    cell: Cell
    fault: DetailedFinding
    case: CaseInfo
    recipe: Recipe
    dry_run: bool
    is_shrunk: bool = False


def recipe_of(
    case: Case, runner: "TrialRunner", mode: str, forward: Trial, variant: Variant, subject: Subject | None, runs: bool
) -> Recipe | str:
    """Or why there can be none. Unless it `runs`, a program is only built."""
    from .._paddle.runners import runner_of
    from .._paddle.runners.setup import setup_of

    request = replace(runner.request(case, mode, forward, variant), dry_run=not runs)
    if case.callee.training:
        return "it is a case that trains"
    if case.callee.program:
        return "it is a saved model, whose files are its own example"
    code, setup = runner_of(request.mode), vars(setup_of(request, variant))
    setup |= dict.fromkeys(("call", "results", "prefix"), object())  # each is a variable of the script
    reserved = [*_OF_CHECKS, *HELPERS, *vars(builtins), *sys.stdlib_module_names]
    namespace = Namespace([*reserved, *setup, "own", *local_names(code.steps)])
    try:
        built = _layer_statements(case, request.mode, variant, namespace) if case.callee.layer else []
        call = _call_text(case, namespace)
        steps, needed = inlined(code.steps, setup, namespace)
    except Unquotable as reason:
        return str(reason)
    results = _results_text(forward, variant, subject)
    variables = list(_variables({name: setup[name] for name in setup if name in needed}, case, request.cotangents))
    steps = "\n".join([*built, steps])
    seed = case.paddle_seed if case.allowed.draw or case.reference is None else None
    tensor, array = _expressions(code.RESULTS, forward, case, request.mode, subject)
    definitions = [*namespace.definitions, call, results]
    return Recipe(namespace.imports, definitions, variables, steps, tensor, array, case.arrays, seed)


def _variables(setup: Mapping[str, Any], case: Case, cotangents: Mapping[str, Array]) -> Iterator[str]:
    """The script makes `place` itself, and `call` and `results` are functions."""
    for name, value in setup.items():
        if arrays := {"arrays": case.inputs, "cotangents": cotangents}.get(name):
            rows = (f"    {path!r}: {array_text(array, indent=4)}," for path, array in arrays.items())
            yield "\n".join([f"{name} = {{", *rows, "}"])
        elif name == "prefix":
            yield "prefix = tempfile.mkdtemp() + '/model'"
        elif name not in ("place", "call", "results", "layer"):
            yield f"{name} = {value!r}"


def _layer_statements(case: Case, mode: Mode, variant: Variant, namespace: Namespace) -> list[str]:
    """They make `layer`, with the case's parameters and buffers in `own`."""
    assert case.callee.layer is not None
    if case.state and mode.executor:
        raise Unquotable("the layer's parameters are inputs of the program in this mode")
    if sum(case.arrays[path].size for path in case.state) > MAX_STATE or case.precision != "float32":
        raise Unquotable(f"the layer is not in float32, or its state has over {MAX_STATE:,} elements")
    statements = [f"layer = {namespace.expression(case.callee.layer.build, 'build')}(paddle)"]
    statements.append("layer.train()" if case.callee.layer.training else "layer.eval()")
    statements += ["own = dict([*layer.named_parameters(), *layer.named_buffers()])"] * bool(case.state)
    for path in case.state:
        statements.append(f"{_own(path)}.set_value({array_text(case.arrays[path])})")
        statements.append(f"{_own(path)}.stop_gradient = {path not in variant.trainable}")
    return statements


def _own(path: str) -> str:
    return f"own[{path.removeprefix('self.')!r}]"


def _call_text(case: Case, namespace: Namespace) -> str:
    """A function that takes a tensor for each array. What it needs goes into `namespace`."""
    names = {path: Verbatim(namespace.fresh(path)) for path in case.inputs}
    arguments, function = tree.substitute(case.arguments, names), case.callee.function
    if case.callee.layer:
        given = {name: namespace.expression(it, name) for name, it in arguments.items() if name not in case.state}
        expression = f"layer({', '.join(itertools.starmap(keyword_argument, given.items()))})"
    elif case.callee.text:
        expression = case.callee.text(arguments, namespace.expression, keyword_argument)
    else:
        passed = [keyword_argument(name, namespace.expression(value, name)) for name, value in arguments.items()]
        if (
            isinstance(function, FunctionType)
            and function.__code__.co_varnames[:1] == ("paddle",)
            and not vars(function)
        ):
            name = namespace.fresh("op")
            namespace.define(function, name, without_first=True)  # the script has `paddle` already
        else:
            name, passed = namespace.expression(function, "op"), ["paddle", *passed]
        expression = f"{name}({', '.join(passed)})"
    return f"def call({', '.join(names.values())}):\n    return {expression}"


def _results_text(forward: Trial, variant: Variant, subject: Subject | None) -> str:
    """By their paths, unless the form of the result is unknown or may be the very fault."""
    if subject is None and not variant.trainable:
        return _ANY_RESULTS
    items = (
        f"{path!r}: paddle.cast({path}, 'float32')" if _is_float8(tensor.value) else f"{path!r}: {path}"
        for path, tensor in forward.outputs.items()
        if not tensor.is_python
    )
    return f"def results(out):\n    return {{{', '.join(items)}}}"


def _expressions(
    results: "ResultPlaces", forward: Trial, case: Case, mode: Mode, subject: Subject | None
) -> tuple[str, str]:
    if subject is None:
        return ("out" if results.gradient else "values"), ""
    role, path = subject
    if role == "output" and forward.outputs[path].is_python:
        return path, f"np.asarray({path})"
    if role != "output" and path in case.state and not mode.is_deployed:
        tensor = _own(path) + ".grad" * (role == "gradient")
        return tensor, f"{tensor}.numpy()"
    tensors = [name for name, tensor in forward.outputs.items() if not tensor.is_python]
    names = {"path": path, "gradient": f"d({path})", "input": f"input {path}"}
    if role == "output":
        return path, results.output.format(index=tensors.index(path), **names)
    if role == "gradient":
        return results.gradient_tensor.format(**names), results.gradient.format(**names)
    array = results.input.format(**names)
    return "", array.replace(".numpy()", ".astype('float32').numpy()") if _is_float8(case.arrays[path]) else array


def _is_float8(array: Array | None) -> bool:
    return array is not None and dtypes.is_float8(array)
