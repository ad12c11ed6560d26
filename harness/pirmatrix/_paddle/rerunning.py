"""Running a program again on the executor that has run it, with nothing left of the run before."""

import contextlib
import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from paddle.base import core
from paddle.base.executor import _ExecutorCache

from .._data.dtypes import Array
from .._data.modes import Ir
from . import compat

_STARTS = ("get_program_and_executor", "get_pir_program_and_executor")
_LEGACY_LISTS = ("feed", "fetch")  # the one is overwritten for each run, and the other is taken out after it
_REFERENCES = "PhiVectorIPKN6paddle9framework8Variable"  # PIR's list of other variables, which holds no values


class CannotRerun(Exception):
    """The scope holds something that cannot be emptied."""


def can_rerun(main: Any, operators: list[str], startup: Any) -> bool:
    """A startup program makes state, and control flow has scopes of its own. 2.6 cannot list a scope's variables."""
    if not hasattr(core._Scope, "local_var_names"):
        return False
    return main.num_blocks == 1 and not compat.has_control_flow(operators) and not startup.global_block().ops


@contextlib.contextmanager
def noting_starts(starts: list[tuple[Any, ...]]) -> Iterator[None]:
    """Adds to `starts` what an executor makes of each program. To look that up again, it would print the program."""

    def noting(start: Any) -> Any:
        def noted(*arguments: Any) -> Any:
            starts.append(start(*arguments))
            return starts[-1]

        return noted

    own = {name: getattr(_ExecutorCache, name) for name in _STARTS if hasattr(_ExecutorCache, name)}
    for name, start in own.items():
        setattr(_ExecutorCache, name, noting(start))
    try:
        yield
    finally:
        for name, start in own.items():
            setattr(_ExecutorCache, name, start)


@dataclass(frozen=True)
class StartedProgram:
    executor: Any
    scope: Any
    fed: list[str]
    start: tuple[Any, ...]  # the program as it is run, its C++ executor, and in PIR its inputs
    runs_on: Ir

    def run(self, arrays: dict[str, Array]) -> list[Array | None]:
        """The fetched values. One that is never written is None."""
        for tensor in self._tensors:
            tensor._clear()
        program, running, *inputs = self.start
        feed = {name: arrays[name] for name in self.fed}
        with compat.executor_of(self.runs_on):
            if inputs:
                self.executor._pir_feed_data(program, feed, self.scope, *inputs)
            else:
                self.executor._feed_data(program, feed, "feed", self.scope)
            tensors = running.run(list(feed), False)
        return [np.array(it) if it._is_initialized() else None for it in tensors]

    def release(self) -> None:
        compat.release(self.executor, self.scope, self.fed)

    @cached_property
    def _tensors(self) -> list[Any]:
        return list(_tensors_in(self.scope))


def _tensors_in(scope: Any) -> Iterator[Any]:
    for name in scope.local_var_names():
        try:
            yield from [] if name in _LEGACY_LISTS else [scope.find_var(name).get_tensor()]
        except ValueError as error:
            if _REFERENCES not in str(error):
                raise CannotRerun(name) from error
    for kid in scope._kids():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(kid))  # or Python would free a scope that it does not own
        yield from _tensors_in(kid)
