"""What the static modes share: build a program around the call, then run it on a named executor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import paddle

from ..._data import dtypes, tree
from ..._data.dtypes import Array
from ..._data.trials import Tensor, Trial
from .. import compat, fallbacks
from . import Request, WrongExecutor
from ._result import record_result

Gradients = Callable[[Sequence[Any], Sequence[Any], Sequence[Any]], list[Any]]


@dataclass
class Graph:
    main: Any
    startup: Any
    feed: dict[str, Array] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)
    fetches: list[tuple[Tensor, Any]] = field(default_factory=list)

    def data(self, name: str, array: Array, shape: Sequence[int]) -> Any:
        self.feed[name] = compat.to_paddle(array)
        return paddle.static.data(name, list(shape), dtypes.name_of(array))

    def fetch(self, value: Any) -> Tensor:
        tensor = Tensor(declared_shape=tuple(value.shape), declared_dtype=compat.dtype_name(value.dtype))
        self.fetches.append((tensor, value))
        return tensor


@compat.short_call_stacks()
def build(request: Request, trial: Trial, gradients: Gradients) -> Graph:
    problem, trainable = request.problem, trial.variant.trainable
    graph = Graph(paddle.static.Program(), paddle.static.Program())
    with paddle.utils.unique_name.guard(), paddle.static.program_guard(graph.main, graph.startup):
        for index, (path, array) in enumerate(problem.arrays.items()):
            graph.inputs[path] = graph.data(f"input_{index}", array, problem.declared_shape(array))
            graph.inputs[path].stop_gradient = path not in trainable
        try:
            result = problem.op.call(paddle, **tree.substitute(problem.arguments, graph.inputs))
        finally:
            trial.ops = compat.op_names(graph.main)
            if paddle.in_dynamic_mode():
                raise WrongExecutor("the call switched to dynamic mode")
        outputs = record_result(result, compat.is_graph_value, trial)
        trial.outputs.update({path: graph.fetch(value) for path, value in outputs.items()})
        if trainable:
            trial.ops_without_backward = compat.ops_without_backward(graph.main)
            _add_backward(graph, request, trial, outputs, gradients)
            trial.ops = compat.op_names(graph.main)
    return graph


def _add_backward(graph: Graph, request: Request, trial: Trial, outputs: dict[str, Any], gradients: Gradients) -> None:
    trainable = trial.variant.trainable
    used = [path for path in request.cotangents if path in outputs and not outputs[path].stop_gradient]
    # Cotangents are fed, since legacy mode may lack the ops to build a loss, and declared as their outputs are.
    cotangents = [graph.data(f"cotangent_{i}", request.cotangents[p], outputs[p].shape) for i, p in enumerate(used)]
    grads = [None] * len(trainable)
    if used:
        grads = gradients([outputs[path] for path in used], [graph.inputs[path] for path in trainable], cotangents)
    for path, grad in zip(trainable, grads, strict=True):
        trial.grads[path] = None if compat.is_absent(grad) else graph.fetch(grad)


@compat.short_call_stacks()
def execute(graph: Graph, request: Request, trial: Trial, executor_name: str) -> None:
    if not graph.fetches:
        return
    watched = {} if trial.variant.trainable else graph.inputs
    fetch_list = [value for _, value in graph.fetches] + list(watched.values())
    with compat.executors_used() as used, fallbacks.in_program(graph.main, trial):
        values = compat.run_program(paddle.static.Executor(request.place), graph, fetch_list)
    if used != {executor_name}:
        raise WrongExecutor(f"the program ran on {' and '.join(sorted(used)) or 'no'} executor, not {executor_name}")
    for (tensor, _), value in zip(graph.fetches, values, strict=False):
        tensor.value = value
    after = zip(watched, values[len(graph.fetches) :], strict=True)
    trial.changed_inputs = {path: value for path, value in after if value is not None}
    trial.executed = True
