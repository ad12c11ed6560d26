"""All that pytest-xdist and execnet have no documented way to do. pyproject.toml bounds their versions for it."""

import contextlib
import inspect
import threading
from collections.abc import Callable

import execnet
import pytest
import xdist.remote
import xdist.workermanage
from xdist.dsession import DSession
from xdist.scheduler import WorkStealingScheduling
from xdist.workermanage import NodeManager, WorkerController

from .._data.errors import UsageError

CONNECT_SECONDS = 20
BEAT_SECONDS = 5.0
MISSED_BEATS = 12
_BEAT = """
import subprocess, threading, types

# A thread for each node writes to the connection, and execnet would let long messages interleave.
def write_whole(data, write=channel.gateway._io.write, lock=threading.Lock()):
    with lock:
        write(data)

# execnet keeps no list of the nodes that it starts here.
def start(*arguments, **options):
    nodes.append(node := subprocess.Popen(*arguments, **options))
    return node

class Recording(type(channel.gateway.execmodel)):
    subprocess = types.SimpleNamespace(PIPE=subprocess.PIPE, Popen=start)

nodes, channel.gateway.execmodel, channel.gateway._io.write = [], Recording(), write_whole
try:
    while True:
        channel.send(None)
        try:
            channel.waitclose({seconds})
            break
        except channel.TimeoutError:
            pass
finally:
    # If the scheduler dies, execnet tells the nodes nothing, and ends the server for their being busy.
    for node in nodes:
        node.stdin.raw.close()
"""
# xdist's first message to a node ends with the scheduler's `sys.path`, which is wrong on another machine.
_KEEP_PATH = """
import sys
channel.receive = lambda first=channel.receive(): (*first[:-1], sys.path)
"""


class WorkStealing(WorkStealingScheduling):  # type: ignore[misc]
    """The jobs are known beforehand, so it does not wait for every node to list them, which a dead one never would."""

    collection_is_completed = True

    def __init__(self, config: pytest.Config, jobs: int) -> None:
        super().__init__(config)
        self.collection, self.pending = list(map(str, range(jobs))), list(range(jobs))

    def add_node(self, node: WorkerController) -> None:
        self.node2pending.setdefault(node, [])

    def add_node_collection(self, *_: object) -> None:
        pass


class _Controller(WorkerController):  # type: ignore[misc]
    machine: str

    def sendcommand(self, name: str, **arguments: object) -> None:
        with contextlib.suppress(OSError):  # word of its death is on the way, and its jobs are handed on then
            super().sendcommand(name, **arguments)


class Session(DSession):  # type: ignore[misc]
    """xdist's own would start each node anew, copy pytest to other machines, and try to reconnect to dead ones."""

    def __init__(self, config: pytest.Config, queue: WorkStealing, replace: Callable[[execnet.Gateway], None]) -> None:
        super().__init__(config)
        self.sched, self._replace = queue, replace

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session, self.nodemanager = session, NodeManager(self.config)

    def pytest_xdist_getremotemodule(self) -> str:
        source = inspect.getsource(xdist.remote).replace("os.getcwd()", "'.'")  # as in `attach`
        return f"{_KEEP_PATH}exec({source!r})"

    def attach(self, gateway: execnet.Gateway, machine: str) -> None:
        """Start xdist in a process that is running already."""
        node = _Controller(self.nodemanager, gateway, self.config, self.queue.put)
        node.machine = machine
        # The node needs no folder, arguments or path of ours, and execnet cannot send a name that is not UTF-8.
        vars(gateway)["_rinfo"], node.workerinput["mainargv"] = lambda: None, ["pirmatrix"]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(xdist.workermanage, "_sys_path", [], raising=False)
            node.setup()
        self._active_nodes.add(node)
        self.sched.add_node(node)

    def worker_internal_error(self, node: _Controller, formatted_error: str) -> None:
        raise UsageError(f"a node on {node.machine} failed:\n{formatted_error[-3000:]}")

    def _clone_node(self, node: _Controller) -> None:
        """Unlike `pytest_testnodedown`, this is called once the dead node's jobs are pending again."""
        if not self.sched.tests_finished:
            self._replace(node.gateway)
            self.sched.check_schedule()


class Link:
    """The one connection to another machine. Its nodes are new processes there, which speak through it.

    So a socket server, which takes one connection at a time, can have many nodes, and outlives each of them.
    """

    def __init__(self, address: str) -> None:
        self._group = execnet.Group()
        spec = execnet.XSpec(f"{address}//id=link")
        if spec.ssh:
            spec.ssh = f"-o ConnectTimeout={CONNECT_SECONDS} {spec.ssh}"
        self._gateway = self._group.makegateway(spec)
        write, lock = self._gateway._io.write, threading.Lock()

        def write_whole(data: bytes) -> None:  # as at the other end: a thread for each node sends recorded entries
            with lock:
                write(data)

        self._gateway._io.write = write_whole  # type: ignore[method-assign]
        self._beats = self._gateway.remote_exec(_BEAT.format(seconds=BEAT_SECONDS))
        self._beats.receive()
        threading.Thread(target=self._listen, daemon=True).start()

    def open(self, spec: str) -> execnet.Gateway:
        return self._group.makegateway(f"{spec}//via=link")

    def close(self) -> None:
        # Not `Group.terminate`, which asks the machine how each node ended, and raises if it cannot answer.
        for gateway in reversed(list(self._group)):
            with contextlib.suppress(execnet.RemoteError):
                gateway.exit()
        self._gateway.join(BEAT_SECONDS)
        self._cut()

    def _listen(self) -> None:
        """A machine that loses power or its network closes nothing, so silence has to count as death."""
        missed = 0  # counted, not timed, so that it does no harm to suspend this process
        while missed < MISSED_BEATS:
            try:
                self._beats.receive(BEAT_SECONDS)
                missed = 0
            except execnet.TimeoutError:
                missed += 1
            except (EOFError, execnet.RemoteError):
                return
        self._cut()

    def _cut(self) -> None:
        stream = self._gateway._io
        stream.kill()
        for close in (stream.close_write, stream.close_read):
            with contextlib.suppress(OSError):
                close()
        stream.wait()
