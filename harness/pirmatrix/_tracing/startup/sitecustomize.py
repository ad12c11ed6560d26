"""Python runs this first in every process of a traced script, since `trace` puts this folder on PYTHONPATH."""

import contextlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


class AfterPaddle:
    """The script imports Paddle itself, and may set the environment before it does."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "paddle" else None
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_hook(module: ModuleType) -> None:
            load(module)
            if importlib.util.find_spec("pirmatrix"):  # the script may start a Python that lacks it
                importlib.import_module("pirmatrix._tracing.hooks").install()

        spec.loader.exec_module = load_and_hook  # type: ignore[method-assign]
        return spec


sys.path[:] = [it for it in sys.path if it != str(Path(__file__).parent)]
sys.meta_path.insert(0, AfterPaddle())

# The one that this hides still has to run.
ours = sys.modules.pop(__name__)
with contextlib.suppress(ModuleNotFoundError):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, ours)
