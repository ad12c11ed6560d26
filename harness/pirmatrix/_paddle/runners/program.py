"""Build a program around the call, in the mode's IR, and run it on the mode's executor."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import paddle

from ..._data import dtypes, tree
from ..._data.dtypes import Array
from ..._data.programs import Node
from ..._data.trials import Tensor, Trial
from .. import compat, fallbacks, programs
from . import Request, WrongExecutor
from .result import record_result


@dataclass
class Graph:
    main: Any
    startup: Any
    feed: dict[str, Array] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # the user's name for each fed value
    inputs: dict[str, Any] = field(default_factory=dict)
    fetches: dict[str, tuple[Tensor, Any]] = field(default_factory=dict)  # by the user's name

    def data(self, label: str, array: Array, shape: Sequence[int]) -> Any:
        name = f"fed_{len(self.feed)}"
        self.feed[name], self.labels[name] = compat.to_paddle(array), label
        dtype = "float32" if dtypes.is_float8(array) else dtypes.name_of(array)
        return compat.restored(paddle.static.data(name, list(shape), dtype), array)

    def fetch(self, label: str, value: Any) -> Tensor:
        tensor = Tensor(declared_shape=tuple(value.shape), declared_dtype=compat.dtype_name(value.dtype))
        self.fetches[label] = tensor, compat.fetchable(value)
        return tensor

    def nodes(self) -> list[Node]:
        return programs.read(self.main, self.labels, {label: value for label, (_, value) in self.fetches.items()})


def run(request: Request, trial: Trial) -> None:
    with built(request, trial) as graph:
        if not request.dry_run:
            execute(graph, request, trial)
        else:
            trial.nodes = graph.nodes()
            trial.translated = programs.translated(graph.main, graph.labels) if request.mode.ir == "legacy" else None


@contextlib.contextmanager
def built(request: Request, trial: Trial) -> Iterator[Graph]:
    """The program can be read and run only while its IR is the current one."""
    mode = request.mode
    with compat.pir() if mode.ir == "pir" else compat.legacy_ir(pir_executor=mode.executor == "pir"):
        graph = Graph(paddle.static.Program(), paddle.static.Program())
        with compat.short_call_stacks(), compat.decomposing() if mode.decomposes else contextlib.nullcontext():
            with paddle.utils.unique_name.guard(), paddle.static.program_guard(graph.main, graph.startup):
                _build(graph, request, trial)
            yield graph


def _build(graph: Graph, request: Request, trial: Trial) -> None:
    case, trainable = request.case, trial.variant.trainable
    for path, array in case.arrays.items():
        graph.inputs[path] = graph.data(path, array, case.declared_shape(array))
        graph.inputs[path].stop_gradient = path not in trainable
    try:
        result = case.call(paddle, **tree.substitute(case.arguments, graph.inputs))
    finally:
        trial.ops = compat.op_names(graph.main)
        if paddle.in_dynamic_mode():
            raise WrongExecutor("the call switched to dynamic mode")
    outputs = record_result(result, compat.is_graph_value, trial)
    if request.mode.decomposes:
        outputs = dict(zip(outputs, compat.decompose(graph.main, list(outputs.values())), strict=True))
        trial.decomposed_ops = list(Counter(trial.ops) - Counter(left := compat.op_names(graph.main)))
        trial.ops = left
    trial.outputs.update({path: graph.fetch(path, value) for path, value in outputs.items()})
    if not trainable:
        graph.inputs = {path: compat.fetchable(graph.inputs[path]) for path in case.watched}
        return
    wanted = {path: outputs[path] for path in request.cotangents if path in outputs}
    trial.ops_without_backward = compat.ops_without_backward(graph.main, wanted.values())
    used = {path: value for path, value in wanted.items() if not value.stop_gradient}
    inputs = [graph.inputs[path] for path in trainable]
    # Cotangents are fed, since legacy mode may lack the ops to build a loss, and declared as their outputs are.
    cotangents = [graph.data(f"d({path})", request.cotangents[path], value.shape) for path, value in used.items()]
    gradients = compat.pir_gradients if request.mode.ir == "pir" else compat.legacy_gradients
    trial.copied_outputs = list(_repeated(used, inputs if request.mode.ir == "legacy" else ()))
    roots = [paddle.assign(value) if path in trial.copied_outputs else value for path, value in used.items()]
    grads = gradients(roots, inputs, cotangents) if used else [None] * len(inputs)
    for path, grad in zip(trainable, grads, strict=True):
        trial.grads[path] = None if compat.is_absent(grad) else graph.fetch(f"d({path})", grad)
    if request.mode.decomposes and any(trial.grads.values()):  # a gradient may be decomposed where its forward is not
        left = compat.op_names(graph.main)
        trial.decomposed_ops += [] if any(name.endswith("_grad") for name in left) else ["the backward"]
    trial.ops = compat.op_names(graph.main)


def _repeated(outputs: Mapping[str, Any], inputs: Iterable[Any]) -> Iterator[str]:
    """A value that is returned twice would keep one cotangent, and a legacy input that is returned as it is, none."""
    taken = set(map(compat.value_name, inputs))
    for path, value in outputs.items():
        if compat.value_name(value) in taken:
            yield path
        taken.add(compat.value_name(value))


def execute(graph: Graph, request: Request, trial: Trial) -> None:
    watched = {} if trial.variant.trainable else graph.inputs
    if not graph.fetches and not (watched and trial.ops):  # a call that returns nothing may still overwrite an input
        return
    fetch_list = [value for _, value in graph.fetches.values()] + list(watched.values())
    with compat.executors_used() as used, fallbacks.in_program(graph.main, trial):
        values = compat.run_program(paddle.static.Executor(request.place), graph, fetch_list)
    if used != {request.mode.executor}:
        ran_on = " and ".join(sorted(used)) or "no"
        raise WrongExecutor(f"the program ran on {ran_on} executor, not {request.mode.executor}")
    for (tensor, _), value in zip(graph.fetches.values(), values, strict=False):
        tensor.value = _as_declared(value, tensor.declared_dtype)
    after = zip(watched, values[len(graph.fetches) :], strict=True)
    trial.changed_inputs = {
        path: _as_declared(value, dtypes.name_of(request.case.arrays[path]))
        for path, value in after
        if value is not None
    }
    trial.executed = True


def _as_declared(fetched: Any, dtype: str | None) -> Any:
    """Undoes `compat.fetchable`."""
    return fetched.astype(dtypes.numpy_dtype(dtype)) if dtype in dtypes.FLOAT8 and fetched is not None else fetched
