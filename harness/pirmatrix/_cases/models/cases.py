"""A model and its inputs as a case. This runs in a worker, as it builds the layer."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..._data import dtypes, tree
from ..._data.case import Allowed, Callee, Case, Training, generator
from ..._data.errors import BuildFailed
from .layer import HeldLayer
from .model import Model
from .state import built_with_state, tensors_of


def case_of_model(
    model: Model,
    inputs: Mapping[str, Any],
    key: str,
    dtype: str,
    *,
    training: bool,
    grad: tuple[str, ...] | None = None,
    drops: bool = True,
) -> Case:
    """Unless it `drops`, dropout is off in training too, so that the modes can be compared."""
    import paddle

    try:
        layer, arrays, computed = built_with_state(paddle, model.build, lambda it: generator(key, f"parameter {it}"))
    except Exception as error:
        raise BuildFailed from error
    try:
        inspect.signature(layer.forward).bind(**inputs)
    except TypeError as error:
        raise TypeError(f"its keys do not fit {type(layer).__name__}.forward: {error}") from None

    own, paths = tensors_of(layer), {name: f"self.{name}" if name in inputs else name for name in arrays}
    state = {paths[name]: array for name, array in _in_dtype(layer, arrays, dtype).items()}
    tensors = {paths[name]: tensor for name, tensor in own.items()}
    held = HeldLayer(layer, tensors, tuple(paths[name] for name in computed), training, drops, model.build)
    trained = [paths[name] for name, it in layer.named_parameters() if name in own and not it.stop_gradient]
    floats = [name for name, it in inputs.items() if any(map(dtypes.is_inexact, tree.arrays({name: it}).values()))]
    arguments = {**inputs, **state}
    if unknown := [name for name in grad or () if name not in arguments]:
        raise KeyError(f"`grad` names {unknown[0]!r}, which is neither an input nor a parameter")
    untrained = tuple(path for path in state if path not in trained)
    return Case(
        key,
        dtypes.coarsest(map(dtypes.name_of, tree.arrays(arguments).values())),
        arguments,
        # `to_static` rewrites all that it calls, lambdas apart.
        Callee(lambda paddle, /, **given: held(paddle, **given), layer=held),
        grad=(*floats, *trained) if grad is None else grad,
        allowed=Allowed(overwrite=untrained, conversion_only=True, no_gradient=grad is None),
    )


def case_of_training(
    model: Model, inputs: Mapping[str, Any], key: str, dtype: str, steps: int, *, minimizes: bool = False
) -> Case:
    assert model.optimizer is not None
    case = case_of_model(model, inputs, key, dtype, training=True, drops=False)
    if not (parameters := tuple(path for path in case.grad if path in case.state)):
        raise BuildFailed from ValueError("the layer has no parameter to train")
    training = Training(model.optimizer, steps, parameters, minimizes)
    return replace(case, callee=replace(case.callee, training=training), grad=())


def _in_dtype(layer: Any, arrays: Mapping[str, Any], dtype: str) -> dict[str, Any]:
    """The layer's main dtype becomes the cell's. As in mixed precision, batch norm keeps float32 beside a half."""
    main = next((array.dtype for array in arrays.values() if dtypes.name_of(array) in dtypes.FLOATS), None)
    norms = [part for part in layer.sublayers(include_self=True) if "BatchNorm" in type(part).__name__]
    kept = {id(tensor) for part in norms for tensor in part.parameters()} if "16" in dtype else set()
    own = tensors_of(layer)
    return {
        name: dtypes.narrow(array, dtype)
        if dtype in dtypes.FLOATS and main is not None and array.dtype == main and id(own[name]) not in kept
        else array
        for name, array in arrays.items()
    }
