"""Handing a plan's jobs to pytest-xdist's workers, on this machine or on others."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator
from typing import Protocol

from .._data.plan import Plan
from .._data.results import Cell
from .crew import Crew
from .orders import Hello, OpFiles

INTERRUPTED = "interrupted"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Listener(Protocol):
    def started(self, hello: Hello) -> None:
        """Called once, before any job. It may refuse the run with a `UsageError`."""

    def finished(self, cells: list[Cell]) -> None:
        """Called once for each job."""

    def warn(self, text: str) -> None:
        """Called when a node or a machine is lost."""


def schedule(plan: Plan, files: OpFiles, crew: Crew, listener: Listener) -> str | None:
    """Run the plan. Returns why it stopped early, if it did."""
    with _signals_interrupt(), contextlib.closing(crew):
        try:
            crew.start(plan, files)
            from .session import run_session  # only now, so that pytest loads while the nodes import Paddle

            return run_session(plan.jobs, crew, listener)
        except KeyboardInterrupt:
            return INTERRUPTED


@contextlib.contextmanager
def _signals_interrupt() -> Iterator[None]:
    before = {number: signal.signal(number, signal.default_int_handler) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
