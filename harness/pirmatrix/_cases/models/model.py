"""The description of one model under test."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..op import NAME


@dataclass(frozen=True)
class Model:
    """A layer, of which outputs and gradients are compared between modes.

    Args:
        name: The model's row in the matrix, and the stem of its case file.
        build: `build(paddle)` returns a `paddle.nn.Layer`. Weights that it loads are kept.
        inputs: `inputs(rng, **case)` returns the keyword arguments of the layer's `forward`.
        api: The public class under test, such as `"paddle.nn.Conv2D"`.
        setup: `setup(paddle)` runs once, before `build`.
        optimizer: `optimizer(paddle, parameters)` returns one. The model then also gets a case that trains.
    """

    name: str
    build: Callable[[Any], Any]
    inputs: Callable[..., Mapping[str, Any]]
    _: KW_ONLY
    api: str | None = None
    setup: Callable[[Any], Any] | None = None
    optimizer: Callable[[Any, list[Any]], Any] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not NAME.fullmatch(self.name):
            raise ValueError(f"a model's name is made of letters, digits, '_' and '.', not {self.name!r}")
        for field in ("build", "inputs", *(it for it in ("setup", "optimizer") if getattr(self, it) is not None)):
            # A layer can be called too, and is the likeliest mistake.
            if not callable(function := getattr(self, field)) or hasattr(function, "sublayers"):
                raise TypeError(f"{self.name}: `{field}` must be a function, not {type(function).__name__}")
