"""Handing jobs to the nodes, as a plugin of pytest-xdist's controller. Each job counts once, whichever nodes die."""

import os
import pickle
import zlib
from collections import Counter
from typing import Any

import execnet
import msgspec
import pytest

from .._data.errors import UsageError
from .._data.plan import Job
from .._data.results import Cell
from .._data.text import counted, listed
from .checkpoint import Checkpoint
from .cluster import Cluster, Node
from .messages import INTERRUPTED, Listener
from .xdist_internals import Session, WorkStealing

MAX_DEATHS = 2  # a job is given up when this many nodes have died while they had it
_UNUSED_PLUGINS = (
    "cacheprovider",
    "faulthandler",
    "warnings",
    "logging",
    "tmpdir",
    "legacypath",
    "unraisableexception",
)
_ARGUMENTS = [
    *("--config-file", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain", "--capture=no"),
    *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    *("-p", "xdist.plugin", "-p", f"{__package__}.node", "--tb=short", "--quiet"),
    f"--rootdir={os.sep}",  # a node sends its name, which has to be UTF-8
    "--tx=popen",  # xdist's classes insist on one. Without --dist it starts no session of its own
]


def schedule(jobs: list[Job], cluster: Cluster, checkpoint: Checkpoint, listener: Listener) -> str | None:
    """Returns why some jobs were not run, if so."""
    scheduler = _Scheduler(jobs, cluster, checkpoint, listener)
    status = pytest.main(_ARGUMENTS, plugins=[scheduler])
    if isinstance(scheduler.stopped, UsageError) and not checkpoint.info:
        raise scheduler.stopped
    missing = [job.id for job in jobs if job.id not in checkpoint.cells]
    if checkpoint.info and not missing:
        return None
    if not scheduler.stopped and (given_up := [name for name in missing if scheduler.deaths[name] >= MAX_DEATHS]):
        names = given_up if len(given_up) <= 5 else [*given_up[:4], counted(len(given_up) - 4, "other")]
        return f"nodes kept dying on {listed(names)}"
    return str(scheduler.stopped or f"the scheduler failed: pytest ended with status {int(status)}")


class _Scheduler:
    def __init__(self, jobs: list[Job], cluster: Cluster, checkpoint: Checkpoint, listener: Listener) -> None:
        self.jobs, self.cluster, self.checkpoint, self.listener = jobs, cluster, checkpoint, listener
        self.packed_jobs = zlib.compress(pickle.dumps(jobs), 1)
        self.deaths: Counter[str] = Counter()
        self.lost_machines: set[str] = set()
        self.stopped: UsageError | str | None = None

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.unregister(name="terminalreporter")  # only the listener speaks to the user
        self.queue = WorkStealing(config, len(self.jobs))
        self.session = Session(config, self.queue, self._replace)
        config.pluginmanager.register(self.session, "dsession")

    def pytest_xdist_make_scheduler(self) -> WorkStealing:
        return self.queue

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["jobs"] = self.packed_jobs

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        for node in self.cluster.nodes:
            self._attach(node)
        self.checkpoint.start(self.cluster.info())

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        cells = getattr(report, "cells", None)
        if cells is not None and self.jobs[int(report.nodeid)].id not in self.checkpoint.cells:
            self.checkpoint.add(msgspec.msgpack.decode(cells, type=list[Cell]), vars(report)["entry"])

    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self.cluster.node_at(node.gateway).close()

    def pytest_handlecrashitem(self, crashitem: str) -> None:
        job = self.jobs[int(crashitem)].id
        if job in self.checkpoint.cells:  # its cells arrived, and only xdist's own word of that did not
            return
        self.deaths[job] += 1
        if self.deaths[job] < MAX_DEATHS:
            self.queue.mark_test_pending(crashitem)
        else:
            self.listener.warn(f"Gave up {job}: {MAX_DEATHS} nodes died while they had it.")

    def pytest_keyboard_interrupt(self) -> None:
        self.stopped = INTERRUPTED

    def pytest_internalerror(self, excrepr: object, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        error = excinfo.value
        self.stopped = error if isinstance(error, UsageError) else f"the scheduler failed:\n{str(excrepr)[-3000:]}"
        return True

    def _attach(self, node: Node) -> None:
        with node.starting():
            node.startup.waitclose()
            self.session.attach(node.gateway, node.machine.name)

    def _replace(self, dead: execnet.Gateway) -> None:
        if self._restart(self.cluster.node_at(dead)):
            return
        # xdist ends a node when there seems to be nothing more for it, so a machine may be alive and have none.
        if all(node.shutting_down for node in self.queue.nodes) and not any(map(self._restart, self.cluster.nodes[:])):
            raise UsageError("every machine was lost")

    def _restart(self, node: Node) -> bool:
        """Returns whether a new node took its seat."""
        name = node.machine.name
        if name not in self.lost_machines:
            try:
                self._attach(self.cluster.replace(node))
            except UsageError as why:
                self.lost_machines.add(name)
                self.listener.warn(f"Lost {name}, whose jobs go to any nodes that are left ({why}).")
        return name not in self.lost_machines
