"""pytest-xdist's controller, working with a crew's nodes. It counts each job once, whichever nodes die."""

from __future__ import annotations

import contextlib
import io
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any
from unittest import mock

import msgspec
import pytest
from xdist.dsession import DSession
from xdist.scheduler import WorkStealingScheduling
from xdist.workermanage import NodeManager, WorkerController

from .._data.errors import UsageError
from .._data.plan import Job
from .._data.results import Cell
from .._data.text import counted, listed
from .crew import GONE, Crew, Hand, explained
from .node import packed
from .scheduler import INTERRUPTED, Listener

MAX_DEATHS = 2  # a job is given up when this many nodes have died with it in hand
_UNUSED_PLUGINS = ("cacheprovider", "faulthandler", "warnings", "logging", "tmpdir", "legacypath")
_ARGUMENTS = [
    *("--config-file", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain", "--capture=no"),
    *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    *("-p", "xdist.plugin", "-p", f"{__package__}.node", "--tb=short", "--quiet"),
    "--tx=popen",  # xdist's classes insist on one. Without --dist it starts no session of its own
]


def run_session(jobs: list[Job], crew: Crew, listener: Listener) -> str | None:
    """Returns why some jobs were not run, if so."""
    tally, log = _Tally(jobs, crew, listener), io.StringIO()
    with contextlib.redirect_stdout(log):
        pytest.main(_ARGUMENTS, plugins=[tally])
    if tally.refusal and not tally.has_started:
        raise tally.refusal
    if tally.has_started and len(tally.done) == len(jobs):
        return None
    if tally.refusal or tally.interrupted:
        return str(tally.refusal or INTERRUPTED)
    if given_up := [jobs[int(name)].id for name, deaths in tally.deaths.items() if deaths >= MAX_DEATHS]:
        names = listed(given_up if len(given_up) <= 5 else [*given_up[:4], counted(len(given_up) - 4, "other")])
        return f"workers kept dying on {names}"
    return f"the scheduler failed:\n{log.getvalue()[-3000:]}"


class _Tally:
    """The plugin that keeps what has become of each job."""

    def __init__(self, jobs: list[Job], crew: Crew, listener: Listener) -> None:
        self.jobs, self.crew, self.listener = jobs, crew, listener
        self.packed = packed(jobs)
        self.done: set[str] = set()
        self.deaths: Counter[str] = Counter()
        self.refusal: UsageError | None = None
        self.has_started = self.interrupted = False

    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.register(_Session(config, self), "dsession")

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["jobs"] = self.packed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        cells = vars(report).pop("cells", None)  # pytest keeps every report
        if cells is not None and report.nodeid not in self.done:
            self.listener.finished(msgspec.msgpack.decode(cells, type=list[Cell]))
            self.done.add(report.nodeid)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True

    @contextlib.contextmanager
    def refusing(self) -> Iterator[None]:
        """Carry a `UsageError` out through pytest."""
        try:
            yield
        except UsageError as error:
            self.refusal = error
            pytest.exit(str(error))


class _Worker(WorkerController):  # type: ignore[misc]
    hand: Hand

    def sendcommand(self, name: str, **arguments: object) -> None:
        with contextlib.suppress(OSError):  # word of its death is on the way, and its jobs are handed on then
            super().sendcommand(name, **arguments)


class _Stealing(WorkStealingScheduling):  # type: ignore[misc]
    """The jobs are known beforehand, so it does not wait for every node to list them, which a dead one never would."""

    collection_is_completed = True

    def __init__(self, config: pytest.Config, jobs: int) -> None:
        super().__init__(config)
        self.collection, self.pending = list(map(str, range(jobs))), list(range(jobs))

    def add_node(self, node: _Worker) -> None:
        self.node2pending.setdefault(node, [])

    def add_node_collection(self, *_: object) -> None:
        pass


class _Session(DSession):  # type: ignore[misc]
    """xdist's own would start each node anew, copy pytest to other machines, and try to reconnect to dead ones."""

    def __init__(self, config: pytest.Config, tally: _Tally) -> None:
        super().__init__(config)
        self.tally, self.crew = tally, tally.crew
        self.sched = _Stealing(config, len(tally.jobs))
        self.lost: set[str] = set()

    @pytest.hookimpl
    def pytest_xdist_make_scheduler(self) -> _Stealing:
        return self.sched

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session, self.nodemanager = session, NodeManager(self.config)
        self.config.hook.pytest_xdist_setupnodes(config=self.config, specs=self.nodemanager.specs)

    @pytest.hookimpl
    def pytest_collection(self) -> bool:
        with self.tally.refusing():
            for step in (self.enlist, self.crew.greet):
                for hand in self.crew.hands:
                    with _starting(hand):
                        step(hand)
            self.tally.listener.started(self.crew.hello())
        self.tally.has_started = True
        return True

    def enlist(self, hand: Hand) -> None:
        path = hand.boarding.receive()
        hand.boarding.waitclose()
        node = _Worker(self.nodemanager, hand.gateway, self.config, self.queue.put)
        node.hand = hand
        with mock.patch("xdist.workermanage._sys_path", path):  # xdist would impose this machine's
            node.setup()
        self._active_nodes.add(node)
        self.sched.add_node(node)

    def worker_internal_error(self, node: _Worker, formatted_error: str) -> None:
        with self.tally.refusing():
            raise UsageError(f"a worker on {node.hand.machine.name} failed:\n{formatted_error[-3000:]}")

    def handle_crashitem(self, name: str, node: _Worker) -> None:
        if name in self.tally.done:  # its cells arrived, and only xdist's own word of that did not
            return
        self.tally.deaths[name] += 1
        if self.tally.deaths[name] < MAX_DEATHS:
            self.sched.mark_test_pending(name)
        else:
            job = self.tally.jobs[int(name)]
            self.tally.listener.warn(f"Gave up {job.id}: {MAX_DEATHS} workers died while they had it.")

    def _clone_node(self, node: _Worker) -> None:
        """xdist calls this when a node has died and its jobs are pending again."""
        node.hand.dismiss()
        if self.sched.tests_finished or self.succeed(node.hand):
            return
        # Nodes are sent home when there seems to be nothing more for them, so a machine may be alive and have none.
        if all(other.shutting_down for other in self.sched.nodes) and not any(map(self.succeed, self.crew.hands[:])):
            with self.tally.refusing():
                raise UsageError("every machine was lost")

    def succeed(self, hand: Hand) -> bool:
        """Start a node in its seat. Returns whether that worked."""
        name = hand.machine.name
        if name in self.lost:
            return False
        try:
            successor = self.crew.replace(hand)
            with _starting(successor):
                self.crew.greet(successor)
                self.enlist(successor)
        except UsageError as why:
            self.lost.add(name)
            self.tally.listener.warn(f"Lost {name}, whose jobs go to any workers that are left ({why}).")
            return False
        self.sched.check_schedule()
        return True


@contextlib.contextmanager
def _starting(hand: Hand) -> Iterator[None]:
    try:
        yield
    except GONE as error:
        raise UsageError(f"a worker on {hand.machine.name} did not start: {explained(error)}") from None
