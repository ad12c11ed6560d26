"""Dygraph: each op runs as it is called."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import paddle

from ..._cases.derivations import strided
from ..._data import tree
from ..._data.case import Case
from ..._data.trials import Tensor, Trial
from .. import compat, fallbacks
from . import Request, ResultPlaces, WrongExecutor
from .result import record_result
from .setup import Setup, setup_of

RESULTS = ResultPlaces(
    "outputs[{path!r}].numpy()", "leaves[{path!r}].grad.numpy()", "inputs[{path!r}].numpy()", "leaves[{path!r}].grad"
)


@dataclass
class Watch:
    case: Case
    trial: Trial
    state: dict[str, Any]  # a layer's own tensors
    leaves: dict[str, Any] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)
    function: Any = None  # what `to_static` made of the call

    def converted(self, function: Any) -> None:
        self.function = function

    def results(self, out: Any) -> dict[str, Any]:
        if not paddle.in_dynamic_mode():
            raise WrongExecutor("the call left dynamic mode")
        return record_result(out, compat.is_eager_tensor, self.trial)

    def returned(self, leaves: dict[str, Any], inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
        self.leaves, self.outputs, after = self.state | leaves, outputs, self.state | inputs
        self.trial.outputs.update({path: Tensor(compat.eager_array(value)) for path, value in outputs.items()})
        self.trial.changed_inputs = {path: compat.eager_array(after[path]) for path in self.case.watched}
        self.trial.executed = True


def steps(setup: Setup, watch: Watch) -> None:
    leaves, inputs = make_tensors(setup)
    out = setup.call(*inputs.values())
    differentiate(setup, watch, leaves, inputs, out)


def make_tensors(setup: Setup) -> tuple[dict[str, Any], dict[str, Any]]:
    leaves = {}
    for name, array in setup.arrays.items():
        leaves[name] = strided(paddle, array) if setup.strided_inputs else paddle.to_tensor(array, place=setup.place)
    if setup.trainable:
        for name in setup.trainable:
            leaves[name].stop_gradient = False
    inputs = leaves
    if setup.overwritten:  # autograd refuses to let a trainable leaf be overwritten
        inputs = inputs | {name: leaves[name].clone() for name in setup.overwritten}
    if setup.float8:
        inputs = inputs | {name: paddle.cast(leaves[name], dtype) for name, dtype in setup.float8.items()}
    return leaves, inputs


def differentiate(setup: Setup, watch: Watch, leaves: dict[str, Any], inputs: dict[str, Any], out: Any) -> None:
    outputs = setup.results(out)
    watch.returned(leaves, inputs, outputs)
    if setup.cotangents:
        backward(setup, outputs)


def backward(setup: Setup, outputs: dict[str, Any]) -> None:
    used = [name for name in setup.cotangents if name in outputs and not outputs[name].stop_gradient]
    # Before 3.3 the engine fails if one root lies upstream of another, so each gets a node of its own.
    roots = [outputs[name].clone() if len(used) > 1 else outputs[name] for name in used]
    if setup.strided_cotangents:  # the engine makes those that it is given contiguous
        for name in used:
            outputs[name].register_hook(lambda cotangent: strided(paddle, cotangent.numpy()))
    if used:
        paddle.autograd.backward(roots, [paddle.to_tensor(setup.cotangents[name]) for name in used])


def run(request: Request, trial: Trial) -> None:
    def attempt(setup: Setup, watch: Watch) -> None:
        def call(*tensors: Any) -> Any:
            with fallbacks.noting_moves():
                return request.case.callee.function(paddle, **bound(request.case, watch.state, tensors))

        setup.call = call
        steps(setup, watch)

    run_eagerly(attempt, request, trial)


@contextlib.contextmanager
def called_again_and_again(case: Case, state: dict[str, Any], trial: Trial) -> Iterator[Callable[[list[Any]], Any]]:
    """For training. The modes that convert have one too."""
    yield lambda tensors: case.callee.function(paddle, **bound(case, state, tensors))


def run_eagerly(
    attempt: Callable[[Setup, Any], None], request: Request, trial: Trial, kind: type[Watch] = Watch
) -> None:
    """`attempt` sets the call, and takes a mode's steps."""

    def watched() -> list[Any]:
        setup, trainable = setup_of(request, trial.variant), trial.variant.trainable
        watch = kind(request.case, trial, filled_state(request.case, request.place, set(trainable)))
        setup.results = watch.results
        attempt(setup, watch)
        trial.grads |= gradients_of({path: watch.leaves[path] for path in trainable})
        return list(watch.outputs.values())

    fallbacks.in_dynamic_mode(watched, trial)


def gradients_of(leaves: dict[str, Any]) -> dict[str, Tensor | None]:
    grads = {path: it.grad for path, it in leaves.items()}
    return {path: None if compat.is_absent(it) else Tensor(compat.eager_array(it)) for path, it in grads.items()}


def filled_state(case: Case, place: Any, trainable: Collection[str]) -> dict[str, Any]:
    """A layer's own parameters and buffers, with the case's values."""
    return {
        path: compat.refilled(
            own, paddle.to_tensor(compat.to_paddle(case.arrays[path]), place=place), path not in trainable
        )
        for path, own in case.state.items()
    }


def bound(case: Case, state: dict[str, Any], tensors: Collection[Any]) -> dict[str, Any]:
    """The call's arguments, given a tensor for each of the case's inputs."""
    return tree.substitute(case.arguments, state | dict(zip(case.inputs, tensors, strict=True)))
