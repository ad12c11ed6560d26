"""Handing a plan's jobs to pytest-xdist, and collecting their cells."""

from __future__ import annotations

import contextlib
import io
import os
import signal
from collections.abc import Iterator
from typing import Any, Protocol
from unittest import mock

import msgspec
import pytest

from .._errors import UsageError
from .._registry.plan import Plan
from .._results.schema import Cell
from .messages import Hello

# Nothing of the user's own pytest set-up may reach a run.
_ARGUMENTS = [
    *("--config-file", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain", "--capture=no"),
    *("-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "no:warnings", "-p", "no:logging"),
    *("-p", "xdist.plugin", "-p", f"{__package__}.node", "--dist=worksteal", "--tb=short", "--quiet"),
]
_ENVIRONMENT = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTHONSAFEPATH": "1"}
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Listener(Protocol):
    def started(self, hello: Hello) -> None:
        """Called once, before any job."""

    def finished(self, cells: list[Cell]) -> None:
        """Called once for each job."""


def schedule(plan: Plan, workers: int, listener: Listener) -> str | None:
    """Run the plan. Returns why it stopped early, if it did."""
    controller = _Controller(plan, listener)
    nodes = ["--tx", f"{min(workers, len(plan.jobs) or 1)}*popen"]
    log = io.StringIO()
    with mock.patch.dict(os.environ, _ENVIRONMENT), _signals_interrupt(), contextlib.redirect_stdout(log):
        pytest.main([*_ARGUMENTS, *nodes], plugins=[controller])
    if controller.error:
        raise UsageError(controller.error)
    if len(controller.done) == len(plan.jobs):
        return None
    return "interrupted" if controller.interrupted else f"the scheduler failed:\n{log.getvalue()[-3000:]}"


@contextlib.contextmanager
def _signals_interrupt() -> Iterator[None]:
    before = {number: signal.signal(number, signal.default_int_handler) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Controller:
    def __init__(self, plan: Plan, listener: Listener) -> None:
        self.plan, self.listener = msgspec.msgpack.encode(plan), listener
        self.lines: list[Any] = []
        self.hello: Hello | None = None
        self.done: set[str] = set()
        self.error: str | None = None
        self.interrupted = False

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self) -> Iterator[None]:
        # Nodes inherit the mask. Ctrl-C then reaches this process alone, which stops them in good order.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return (yield)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def pytest_configure_node(self, node: Any) -> None:
        line = node.gateway.newchannel()
        self.lines.append(line)
        node.workerinput.update(plan=self.plan, line=line)

    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        hello = msgspec.msgpack.decode(node.workerinput["line"].receive(), type=Hello)
        if hello.error:
            self.error = hello.error
            pytest.exit(hello.error)
        if self.hello is None:
            self.hello = hello
            self.listener.started(hello)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "cells") and report.nodeid not in self.done:
            self.listener.finished(msgspec.msgpack.decode(report.cells, type=list[Cell]))
            self.done.add(report.nodeid)

    def pytest_handlecrashitem(self, crashitem: str, sched: Any) -> None:
        sched.mark_test_pending(crashitem)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True
        self.hang_up()

    def pytest_internalerror(self) -> None:
        self.hang_up()

    def hang_up(self) -> None:
        for line in self.lines:
            with contextlib.suppress(OSError):
                line.close()
