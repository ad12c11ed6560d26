"""Names in PyTorch, which is not imported until one is called."""

import functools
import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class InTorch:
    path: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> "InTorch":
        if name.startswith("__"):
            raise AttributeError(name)
        return InTorch((*self.path, name))

    def __call__(self, /, *positional: Any, **keywords: Any) -> Any:
        function: Any = functools.reduce(getattr, self.path, importlib.import_module("torch"))
        return function(*positional, **keywords)


torch: Any = InTorch()
F: Any = torch.nn.functional
