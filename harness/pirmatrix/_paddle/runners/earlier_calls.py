"""Calls of a converted layer that come before the one that is judged, and may leave a wrong program in a cache."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import paddle


def call_while_frozen(layer: Any, call: Callable[[], Any]) -> None:
    trained = [it for it in layer.parameters() if not it.stop_gradient]
    for parameter in trained:
        parameter.stop_gradient = True
    call_and_undo(layer, call)
    for parameter in trained:
        parameter.stop_gradient = False


def call_with_twice_the_batch(layer: Any, function: Callable[..., Any], inputs: Mapping[str, Any]) -> None:
    batch = next((it.shape[:1] for it in inputs.values() if it.ndim), None)
    larger = [paddle.concat([it, it]) if it.shape[:1] == batch else it.clone() for it in inputs.values()]
    with contextlib.suppress(Exception):  # a layer need not take it
        call_and_undo(layer, lambda: function(*larger))


def call_and_undo(layer: Any, call: Callable[[], Any]) -> None:
    """In training, a call updates running statistics."""
    tensors = [*layer.named_parameters(), *layer.named_buffers()]
    before = {name: it.numpy().copy() for name, it in tensors if it.stop_gradient and it._is_initialized()}
    try:
        call()
    finally:
        for name, tensor in [*layer.named_parameters(), *layer.named_buffers()]:
            if name in before:
                tensor.set_value(before[name])
