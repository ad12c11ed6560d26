"""The pytest plugin inside each xdist worker of `pirmatrix run`: one item for each job of the plan."""

from __future__ import annotations

import zlib

import msgspec
import pytest

from .._data.plan import Job


def pytest_configure(config: pytest.Config) -> None:
    if workerinput := getattr(config, "workerinput", None):
        config.pluginmanager.register(_Node(workerinput["jobs"]))


def packed(jobs: list[Job]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(jobs), 1)


class _JobItem(pytest.Item):
    def runtest(self) -> None:
        raise AssertionError("_Node runs the jobs")


class _Node:
    def __init__(self, jobs: bytes) -> None:
        from .boarding import Boarding  # here, since the scheduler loads this plugin too and needs no runner

        self.jobs = msgspec.msgpack.decode(zlib.decompress(jobs), type=list[Job])
        self.runner = Boarding.current.runner

    def pytest_collection(self, session: pytest.Session) -> bool:
        names = map(str, range(len(self.jobs)))
        session.items = [_JobItem.from_parent(session, name=name, nodeid=name) for name in names]
        session.config.hook.pytest_collection_finish(session=session)
        return True

    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        # One report in place of pytest's three, since this is paid for every job.
        cells = msgspec.msgpack.encode(self.runner.run(self.jobs[int(item.name)]))
        report = pytest.TestReport(item.nodeid, ("", None, ""), {}, "passed", None, "call", cells=cells)
        item.config.hook.pytest_runtest_logreport(report=report)
        return True

    def pytest_sessionfinish(self) -> None:
        self.runner.close()
