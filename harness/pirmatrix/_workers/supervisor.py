"""Keeps one worker at hand, puts requests to it, and turns its death into data."""

import contextlib
import dataclasses
import os
import select
import signal
import socket
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import send_handle
from typing import Any, NamedTuple

from .._data.errors import UsageError
from .._data.host import Host
from .._data.modes import MODES
from .._data.plan import Job, Settings
from .._data.trials import Death
from .deaths import DAMAGED_HEAP, death_by, fatal_signal_in_hand, is_asleep, useful_output
from .fork_server import Fork, Preload, command
from .requests import Done, Observe, Request

STARTUP_SECONDS = 300
SETUP_SECONDS = 1800
ABORT_SECONDS = 5
POLL_SECONDS = 0.5
TAIL_BYTES = 2**14
_DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # glibc then fills fresh memory with junk, so a kernel that reads it is wrong every time and not now and then.
    "MALLOC_PERTURB_": "165",
    # Each executor has threads of its own, and each of them would get a heap whose pages are not mapped yet.
    "MALLOC_ARENA_MAX": "1",
    # A heap that grows by huge pages and does not shrink has far fewer page faults.
    "GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold={2**28}:glibc.malloc.mmap_threshold={2**25}",
    "MIN_GRAPH_SIZE": "0",  # as sot mode would set it
}
# Each mode sets these itself, and Paddle's Python side would let the environment overrule it.
_MODE_FLAGS = ("FLAGS_enable_pir_api", "FLAGS_enable_pir_in_executor")


class _Waiting(NamedTuple):
    """A worker that is not the one at hand."""

    connection: Connection | None = None
    pid: int = 0
    op_file: str = ""
    control: Connection | None = None  # of its fork server


class Supervisor:
    def __init__(self, settings: Settings) -> None:
        self.seat, self.seats = 0, 1  # which of how many parallel supervisors this is, which decides its card
        self._settings = settings
        self._host: Host | None = None
        self._server: subprocess.Popen[bytes] | None = None
        self._control: Connection | None = None
        self._worker: Connection | None = None
        self._worker_pid = 0
        self._op_file = ""
        self._preloaded = Preload()  # in the fork server, which then serves that file alone
        self._not_to_preload: set[Preload] = set()
        self._waiting = _Waiting()
        self._tail = b""
        self._imported: tuple[str, ...] = ()  # by workers, since the last one was forked
        self._sent_ahead: list[Request] = []
        self._is_ready = self._converts = self._is_closed = False
        self._starting = threading.Lock()

    def ask(self, request: Request, following: Sequence[Request] = ()) -> tuple[list[Any], Death | None]:
        """The worker's answers, and how it died if it did not finish.

        `following` are the requests that will be asked next. They are sent now, so that the worker need not wait.
        """
        # What an op file sets in a process, such as a default dtype, must not reach another file's ops.
        op_file = self._settings.op_file_of(request.job)
        preload = self._still_to_preload(request.job)
        if op_file != self._op_file or preload or (self._sent_ahead and self._sent_ahead[0] != request):
            self.retire_worker()
        self._op_file = op_file
        self._tail = self._tail if self._sent_ahead else b""  # which may be this request's output already
        answers: list[Any] = []
        limit: float = SETUP_SECONDS
        try:
            worker = self._worker or self._set_up_worker(op_file, preload)
            self._converts |= isinstance(request, Observe) and MODES[request.mode].converts
            deadline = time.monotonic() + (limit := self._settings.timeout)
            if not self._sent_ahead:
                self._sent_ahead += [request, *following]
                worker.send(self._sent_ahead)
            del self._sent_ahead[0]
            while not (answers and isinstance(answers[-1], Done)):
                answers += self._receive(worker, deadline)
        except TimeoutError:
            number = signal.SIGABRT if DAMAGED_HEAP.search(self._tail) else fatal_signal_in_hand(self._worker_pid)
            self.retire_worker()
            if number:
                return answers, death_by(-number, self._tail, is_stuck=True)
            return answers, Death("timeout", f"gave no answer in {limit:g} s", useful_output(self._tail))
        except (EOFError, OSError):
            return answers, death_by(self.retire_worker(), self._tail)
        self._imported += answers[-1].imported
        if answers.pop().spent:
            self.retire_worker()
        return answers, None

    def ask_afresh(self, request: Request) -> tuple[list[Any], Death | None]:
        """Of a worker that runs nothing else."""
        self.retire_second_worker()
        try:
            return self.ask_second_worker(request)
        finally:
            self.retire_second_worker()

    def ask_second_worker(self, request: Request) -> tuple[list[Any], Death | None]:
        """The usual one waits meanwhile. On a card neither waits, since each would hold some of its memory."""
        is_on_card = bool(self._host and self._host.cards)
        if self._sent_ahead or is_on_card:
            self.retire_worker()
        self._swap_workers()
        try:
            return self.ask(request)
        finally:
            if is_on_card:
                self.retire_worker()
            self._swap_workers()

    def retire_second_worker(self) -> None:
        if self._waiting.connection:
            sent_ahead, self._sent_ahead = self._sent_ahead, []
            self._swap_workers()
            self.retire_worker()
            self._swap_workers()
            self._sent_ahead = sent_ahead

    def _swap_workers(self) -> None:
        taken, self._waiting = self._waiting, _Waiting(self._worker, self._worker_pid, self._op_file, self._control)
        self._worker, self._worker_pid, self._op_file, control = taken
        if self._worker and control is not self._control:  # it ended with its fork server
            self._worker.close()
            self._worker = None

    def retire_worker(self) -> int | None:
        """End the worker, so that the next request gets a fresh one. Returns its exit code, if that is known."""
        self._sent_ahead.clear()
        if self._worker is None or self._control is None:
            return None
        worker, self._worker = self._worker, None
        try:
            self._control.send(self._worker_pid)
            return int(self._receive(self._control, time.monotonic() + STARTUP_SECONDS))
        except (EOFError, OSError):  # it took the fork server with it
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._worker_pid, signal.SIGKILL)
            self._end_server()
            return None
        finally:
            worker.close()

    def close(self) -> None:
        """End every process, and start no more. Another thread may call this."""
        with self._starting:
            self._is_closed = True
        self._end_server()

    def _end_server(self) -> None:
        server, control, self._control = self._server, self._control, None
        if server is None or control is None:
            return
        # On this the fork server ends its worker, and waits for it.
        with contextlib.suppress(OSError), socket.fromfd(control.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as line:
            line.shutdown(socket.SHUT_RDWR)
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(5 if self._is_ready else 0)
        server.kill()
        server.wait()

    def start(self) -> Host:
        host = self._start_server()
        settings = self._settings
        if settings.op_files and settings.stand_ins and not settings.dry_run and host.device == "cpu":
            with contextlib.suppress(EOFError, OSError):  # an op file that ends a worker shows in its own cells
                _, notes = self._start_worker(list(dict.fromkeys(settings.op_files.values())))
                host = dataclasses.replace(host, notes=(*host.notes, *notes))
            self.retire_worker()
        return host

    def _start_server(self) -> Host:
        self._is_ready, self._preloaded = False, Preload()
        with self._starting:
            if self._is_closed:  # a job that lost its worker to `close` would ask for another
                raise UsageError("the run has ended")
            self._control, theirs = Pipe()
            self._server = subprocess.Popen(
                command("main", theirs.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                env=environment_for(self._settings),
                start_new_session=True,  # out of reach of Ctrl-C, which would look like a crash
            )
        theirs.close()
        assert self._server.stdout is not None
        weakref.finalize(self._server, self._server.stdout.close)  # not in close(): another thread may be reading
        try:
            self._control.send((self._settings, self.seat, self.seats))
            host = self._receive(self._control, time.monotonic() + STARTUP_SECONDS)
        except (EOFError, OSError):
            host = UsageError(f"the process that imports Paddle did not start:\n{useful_output(self._tail)}")
        if not isinstance(host, Host):
            self._end_server()
            raise host
        self._host, self._is_ready = host, True
        return host

    def _still_to_preload(self, job: Job) -> Preload | None:
        if not job.maker.is_slow_to_build or (self._host and self._host.cards):
            return None
        wanted = Preload(self._settings.op_file_of(job), job.maker.definition, tuple(self._settings.op_files))
        return None if wanted == self._preloaded or wanted in self._not_to_preload else wanted

    def _preload(self, wanted: Preload) -> None:
        """If that spoils the fork server, a new one does without, and each worker builds the model itself."""
        control = self._live_control()
        self._preloaded = wanted
        with contextlib.suppress(EOFError, OSError):
            control.send(wanted)
            if self._receive(control, time.monotonic() + STARTUP_SECONDS):
                return
        self._not_to_preload.add(wanted)
        self._end_server()

    def _live_control(self) -> Connection:
        if self._control is None or self._server is None or self._server.poll() is not None:
            self._start_server()
        assert self._control is not None
        return self._control

    def _set_up_worker(self, op_file: str, preload: Preload | None) -> Connection:
        if self._preloaded.op_file not in ("", op_file):
            self._end_server()
        if preload:
            self._preload(preload)
        worker, _ = self._start_worker([op_file] if op_file else [])
        worker.send(None)
        self._receive(worker, time.monotonic() + SETUP_SECONDS)
        return worker

    def _start_worker(self, op_files: list[str]) -> tuple[Connection, list[str]]:
        """Also returns the worker's notes on stand-ins. Its imports and opening a card are not a cell's time."""
        control = self._live_control()
        near, theirs = socket.socketpair()
        # With room for a trial's arrays, the worker goes on without waiting for them to be read.
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
        ours = Connection(near.detach())
        with theirs:
            control.send(Fork(self._converts, self._imported))
            self._imported = ()
            send_handle(control, theirs.fileno(), 0)
            self._worker_pid = self._receive(control, time.monotonic() + STARTUP_SECONDS)
        self._worker = ours
        if self._host and self._host.cards:  # any other worker inherits these
            ours.send((self._settings, self._host, self.seat))
        ours.send(op_files)
        return ours, self._receive(ours, time.monotonic() + STARTUP_SECONDS)

    def _receive(self, connection: Connection, deadline: float) -> Any:
        """The next message. Output is drained meanwhile, so that a flood blocks nothing and fills nothing."""
        assert self._server is not None and self._server.stdout is not None
        output = self._server.stdout.fileno()
        sources = select.poll()
        for descriptor in (connection.fileno(), output):
            sources.register(descriptor, select.POLLIN)
        while (remaining := deadline - time.monotonic()) > 0:
            ready = dict(sources.poll(1000 * min(remaining, POLL_SECONDS)))
            if not ready and connection is self._worker and fatal_signal_in_hand(self._worker_pid):
                patience = POLL_SECONDS if is_asleep(self._worker_pid) else ABORT_SECONDS
                deadline = min(deadline, time.monotonic() + patience)
            if output in ready:
                chunk = os.read(output, 2**20)
                self._tail = (self._tail + chunk)[-TAIL_BYTES:]
                if connection is self._worker and DAMAGED_HEAP.search(chunk):
                    deadline = min(deadline, time.monotonic() + ABORT_SECONDS)
                if not chunk:
                    sources.unregister(output)
            if connection.fileno() in ready:
                return connection.recv()
        raise TimeoutError


def environment_for(settings: Settings) -> dict[str, str]:
    environment = _DEFAULT_ENVIRONMENT | {name: value for name, value in os.environ.items() if name not in _MODE_FLAGS}
    if settings.dry_run or settings.device.lower() == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""  # so that the fork server opens no card, and can fork
    return environment
