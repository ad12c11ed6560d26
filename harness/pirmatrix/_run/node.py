"""Inside a node: a pytest plugin with one item for each job.

Importing Paddle takes longest, so the plugin is made, and starts on that, before the node loads pytest.
"""

import contextlib
import gc
import importlib.util
import os
import pickle
import shutil
import tempfile
import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import execnet
import msgspec

from .._data.errors import UsageError
from .._data.plan import Job
from .._data.text import printable
from .._workers.fork_server import YOUNG_OBJECTS
from .job_runner import JobRunner
from .messages import NodeInfo, NodeSetup

if TYPE_CHECKING:
    import pytest


def pytest_configure(config: "pytest.Config") -> None:
    if workerinput := getattr(config, "workerinput", None):  # the scheduler loads this module too
        NodePlugin.current.jobs = pickle.loads(zlib.decompress(workerinput["jobs"]))
        config.pluginmanager.register(NodePlugin.current)


class NodePlugin:
    current: ClassVar["NodePlugin"]
    jobs: list[Job]

    def __init__(
        self, control: execnet.Channel, entries: execnet.Channel, questions: execnet.Channel, packed_setup: bytes
    ) -> None:
        NodePlugin.current, self._control = self, control  # execnet closes a channel that nobody holds
        setup: NodeSetup = pickle.loads(packed_setup)
        settings, self._copies, self._entries, self._records = setup.settings, None, entries, setup.records
        if setup.code and setup.code.contents:
            self._copies = tempfile.mkdtemp(prefix="pirmatrix-ops-")
            copies = setup.code.unpack(Path(self._copies))
            op_files = {op: copies.get(file, file) for op, file in settings.op_files.items()}
            settings = msgspec.structs.replace(settings, op_files=op_files)
        self.runner = JobRunner(settings, self._fetch, setup.records)
        self.runner.supervisor.seat, self.runner.supervisor.seats = setup.seat, setup.seats
        # The scheduler closes the channel to end a run. So does its death.
        control.setcallback(self._exit, endmarker=None)
        threading.Thread(target=self._start_paddle, args=(questions,), daemon=True).start()

    def pytest_collection(self, session: "pytest.Session") -> bool:
        import pytest

        class JobItem(pytest.Item):
            def runtest(self) -> None:
                """The next hook runs the job."""

        session.items = [JobItem.from_parent(session, name=str(n), nodeid=str(n)) for n in range(len(self.jobs))]
        session.config.hook.pytest_collection_finish(session=session)
        gc.freeze()  # or the collector would walk every job and item again and again
        gc.set_threshold(YOUNG_OBJECTS)
        _stop_preempting()
        return True

    def pytest_runtest_protocol(self, item: "pytest.Item") -> bool:
        import pytest

        job = self.jobs[int(item.name)]
        cells, entry = self.runner.record(job) if self._records else (self.runner.run(job), b"")
        # One report in place of pytest's three, since this is paid for every job.
        report = pytest.TestReport(item.nodeid, ("", None, ""), {}, "passed", None, "call")
        vars(report).update(cells=msgspec.msgpack.encode(cells), entry=entry)
        item.config.hook.pytest_runtest_logreport(report=report)
        del vars(report)["entry"]  # pytest keeps its reports
        return True

    def pytest_sessionfinish(self) -> None:
        self.runner.close()

    def _fetch(self, job: str) -> bytes | None:
        """Only the scheduler opens the recordings, so no other machine needs them."""
        self._entries.send(job)
        answer: bytes | str | None = self._entries.receive()
        if isinstance(answer, str):
            raise UsageError(answer)
        return answer

    def _start_paddle(self, questions: execnet.Channel) -> None:
        answer: NodeInfo | str = "Paddle is not installed there. Install the build to test beside pirmatrix."
        try:
            if importlib.util.find_spec("paddle"):
                answer = msgspec.convert(self.runner.start(), NodeInfo, from_attributes=True)
        except Exception as error:  # whatever it is, the scheduler is waiting to hear
            answer = printable(str(error) if isinstance(error, UsageError) else repr(error))
        with contextlib.suppress(OSError, EOFError), contextlib.closing(questions):
            self._control.send(msgspec.msgpack.encode(answer))
            for method, *arguments in map(pickle.loads, questions):
                questions.send(msgspec.msgpack.encode(getattr(self.runner, method)(*arguments)))

    def _exit(self, _: None) -> None:
        self.runner.close()
        if self._copies:
            shutil.rmtree(self._copies, ignore_errors=True)
        os._exit(0)


def _stop_preempting() -> None:
    """A worker's every message wakes this thread, which would take its core. The share of processor time stays."""
    with contextlib.suppress(AttributeError, OSError):  # only Linux has this, and a sandbox may refuse it
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
