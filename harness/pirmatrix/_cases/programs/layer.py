"""A shipped program as a layer. Scripts copy this code, and only workers import it."""

from collections.abc import Callable, Mapping
from typing import Any

import paddle


class Program(paddle.nn.Layer):  # type: ignore[misc]
    def forward(self, **inputs: Any) -> Any:
        return self.function(**self.parts, **inputs)


def program_layer(paddle: Any, function: Callable[..., Any], parts: Mapping[str, tuple[str, Any, Any]]) -> Program:
    """`parts` are the function's arguments that are layers: each class's name in `paddle.nn`, and its arguments."""
    layer = Program()
    layer.function, layer.parts = function, {}
    for name, (kind, positional, keywords) in parts.items():
        layer.parts[name] = layer.add_sublayer(name, getattr(paddle.nn, kind)(*positional, **keywords))
    return layer
