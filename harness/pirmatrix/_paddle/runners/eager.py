"""Dygraph: each op runs as it is called."""

from collections.abc import Callable, Collection
from typing import Any

import paddle

from ..._data import tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.trials import Tensor, Trial
from ..._sources.variations import strided
from .. import compat, fallbacks
from . import Request, WrongExecutor
from .result import record_result


def run(request: Request, trial: Trial) -> None:
    run_eagerly(lambda arguments: request.case.call(paddle, **arguments), request, trial)


def run_eagerly(call: Callable[[dict[str, Any]], Any], request: Request, trial: Trial) -> None:
    fallbacks.in_dynamic_mode(lambda: _attempt(call, request, trial), trial, "the call")


def tensors_of(case: Case, place: Any, trainable: Collection[str]) -> dict[str, Any]:
    """One for each array. A layer keeps its own parameters, as it does for its users."""
    tensors, own = {}, case.layer.state if case.layer else {}
    for path, array in case.arrays.items():
        frozen = path not in trainable
        if path in own:
            tensors[path] = compat.refilled(own[path], _tensor(array, place), frozen)
        elif case.strided == "inputs":
            tensors[path] = strided(paddle, compat.to_paddle(array), frozen)
        else:
            tensors[path] = _tensor(array, place, frozen)
    return tensors


def _tensor(array: Array, place: Any, stop_gradient: bool = True) -> Any:
    return paddle.to_tensor(compat.to_paddle(array), place=place, stop_gradient=stop_gradient)


def _attempt(call: Callable[[dict[str, Any]], Any], request: Request, trial: Trial) -> list[Any]:
    case, trainable = request.case, dict.fromkeys(trial.variant.trainable)
    inputs = tensors_of(case, request.place, trainable)
    # Autograd refuses to let a trainable leaf be overwritten.
    passed = {
        path: value.clone()
        if path in trainable and tree.argument_of(path) in case.allowed.overwrite
        else compat.restored(value, case.arrays[path])
        for path, value in inputs.items()
    }
    result = call(tree.substitute(case.arguments, passed))
    if not paddle.in_dynamic_mode():
        raise WrongExecutor("the call left dynamic mode")
    outputs = record_result(result, compat.is_eager_tensor, trial)
    trial.outputs.update({path: Tensor(compat.eager_array(value)) for path, value in outputs.items()})
    trial.changed_inputs = {path: compat.eager_array(passed[path]) for path in case.watched}
    trial.executed = True

    used = [path for path in request.cotangents if path in outputs and not outputs[path].stop_gradient]
    if used:
        # Before 3.3 the engine fails if one root lies upstream of another, so each gets a node of its own.
        roots = [outputs[path].clone() if len(used) > 1 else outputs[path] for path in used]
        for path in used if case.strided == "cotangents" else ():  # the engine makes those that it is given contiguous
            outputs[path].register_hook(lambda cotangent: strided(paddle, cotangent.numpy()))
        paddle.autograd.backward(roots, [_tensor(request.cotangents[path], request.place) for path in used])
    for path in trainable:
        grad = inputs[path].grad
        trial.grads[path] = None if compat.is_absent(grad) else Tensor(compat.eager_array(grad))
    return list(outputs.values())
