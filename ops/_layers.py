"""Running a layer on given tensors in place of its parameters, so that their gradients can be compared."""

from collections.abc import Callable, Sequence
from typing import Any


def built(paddle: Any, make: Callable[[], Any]) -> Any:
    """Parameters that are made while `to_static` traces are in no scope, so there the layer is made eagerly."""
    if not paddle.base.dygraph.base.in_to_static_mode():
        return make()
    with paddle.base.dygraph.guard():
        return make()


def replace_parameters(layer: Any, parameters: Sequence[Any], given: Sequence[Any]) -> None:
    """Put each given tensor wherever the layer or a sublayer holds its parameter.

    A tensor of `None` leaves the parameter as the layer made it.
    """
    tensors = {}
    for index, parameter in enumerate(parameters):  # the zip of `to_static` takes no `strict`
        tensor = given[index]
        if tensor is None:
            continue
        made = None if parameter is None else list(parameter.shape)
        if made != list(tensor.shape):
            raise ValueError(f"{type(layer).__name__} made a parameter of shape {made}, not {list(tensor.shape)}")
        tensors[id(parameter)] = tensor

    # Assignment accepts only a Parameter, and would miss the lists in which some layers keep theirs a second time.
    for part in layer.sublayers(include_self=True):
        for holder in (part._parameters, vars(part)):
            for name, held in list(holder.items()):
                if isinstance(held, list):
                    held[:] = [tensors.get(id(item), item) for item in held]
                elif id(held) in tensors:
                    holder[name] = tensors[id(held)]
