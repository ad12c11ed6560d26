"""The pytest plugin inside each xdist worker of `pirmatrix run`: one item for each job of the plan."""

from __future__ import annotations

import os
from typing import Any

import msgspec
import pytest

from .._errors import UsageError
from .._registry.plan import Plan
from .messages import Hello
from .runner import Runner


def pytest_configure(config: pytest.Config) -> None:
    if workerinput := getattr(config, "workerinput", None):
        config.pluginmanager.register(_Node(workerinput))


class _JobItem(pytest.Item):
    def runtest(self) -> None:
        raise AssertionError("_Node runs the jobs")


class _Node:
    def __init__(self, workerinput: dict[str, Any]) -> None:
        self.plan = msgspec.msgpack.decode(workerinput["plan"], type=Plan)
        self.line = workerinput["line"]
        self.runner = Runner(self.plan.settings)
        self.runner.supervisor.seat = int(workerinput["workerid"].removeprefix("gw"))
        self.runner.supervisor.seats = workerinput["workercount"]
        # The scheduler hangs up to stop a run. So does its death.
        self.line.setcallback(self.abandon, endmarker=None)

    def abandon(self, _: None) -> None:
        self.runner.close()
        os._exit(0)

    def pytest_collection(self, session: pytest.Session) -> bool:
        try:
            host = self.runner.start()
            hello = Hello(host.build, host.device, None, host.cards, host.fused_functions, host.notes, host.avx512)
        except UsageError as error:
            hello = Hello(error=str(error))
        self.line.send(msgspec.msgpack.encode(hello))
        names = [] if hello.error else map(str, range(len(self.plan.jobs)))
        session.items = [_JobItem.from_parent(session, name=name, nodeid=name) for name in names]
        session.config.hook.pytest_collection_finish(session=session)
        return True

    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        # One report in place of pytest's three, since this is paid for every job.
        cells = msgspec.msgpack.encode(self.runner.run(self.plan.jobs[int(item.name)]))
        report = pytest.TestReport(item.nodeid, ("", None, ""), {}, "passed", None, "call", cells=cells)
        item.config.hook.pytest_runtest_logreport(report=report)
        return True

    def pytest_sessionfinish(self) -> None:
        self.runner.close()
