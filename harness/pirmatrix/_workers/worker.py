"""The process in which an op's code and Paddle's kernels run. It answers one request at a time."""

import contextlib
import ctypes
import itertools
import math
import os
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import numpy.ma
import paddle

from .._cases.cases import make_case
from .._cases.derivations import derived_case
from .._cases.op import Op
from .._cases.op_files import ops_in
from .._data.case import Case
from .._data.errors import BuildFailed
from .._data.host import Host
from .._data.plan import Job, Settings
from .._data.trials import Failure, Trial
from .._judging import cells, recorded_inputs  # noqa: F401 (their functions run here, so the fork server imports them once)
from .._paddle import compat, device, fallbacks, stand_ins
from .._paddle.runners import eager, program  # noqa: F401 (nearly every worker needs these)
from .._paddle.trials import TrialRunner
from . import surveys  # noqa: F401 (likewise)
from .preloading import set_up_once, thread_count
from .requests import Compute, Done, Observe, Request

# Paddle keeps a little of every program, so a worker is retired before that adds up.
MAX_GROWTH_KIB = 2**17
# A library that loads on first use takes its memory at once, and a new worker would only load it again.
MIN_JUMP_KIB, MAX_JUMPS = 2**14, 4
MODEL_COPIES = 32
MAX_REQUESTS_ON_CPU = 4000  # 1,000 jobs in three modes. Elsewhere a new worker may cost an import
MAX_MEMORY = 2**33  # bytes that a worker on the CPU may hold during a case of limited size
# A converted function's executors keep their threads, whose stacks count toward MAX_MEMORY although they are not used.
MAX_NEW_THREADS = 600
_INHERITED = ("pirmatrix", "numpy", "scipy")  # importing their modules runs nothing of Paddle or of the user
_M_PERTURB = -6
_HANDLED_SIGNALS = (signal.SIGSEGV, signal.SIGILL, signal.SIGFPE, signal.SIGABRT, signal.SIGBUS, signal.SIGTERM)


class Worker:
    def __init__(self, connection: Connection, settings: Settings, host: Host, seat: int, op_files: list[str]) -> None:
        self.connection, self.seed, self.is_on_card = connection, settings.seed, bool(host.cards)
        self.variants = settings.variants
        self.ops = {op.name: op for op_file in op_files for op in ops_in(op_file) if op.name in settings.op_files}
        self.plain_ops = [op for op in self.ops.values() if isinstance(op, Op)]
        place = device.enter(host.device if host.cards else "cpu", host.card_for(seat))
        if host.cards:
            device.warm_up(host.device)
            fallbacks.watch(host)
        prepared = stand_ins.prepare(self.plain_ops, host, settings)
        self.runner = TrialRunner(place, settings.dry_run, prepared, settings.notes_kernels)
        self.plain: tuple[Job, Case] | None = None  # its derived cases have its callee, and so can share its programs
        self.made: tuple[Job, Case] | None = None  # without a replacement
        self.current: tuple[Job, Case] | None = None
        self.outbox: list[object] = []
        self.broken: dict[str, Failure] = {}  # the ops whose set-up failed
        connection.send(self.runner.stand_ins.notes)

    def serve(self) -> None:
        self._set_up()
        clean, growth, imports = (_state(), _slow_state()), _Growth(), _Imports()
        most = math.inf if self.is_on_card else MAX_REQUESTS_ON_CPU
        most_threads = math.inf if self.is_on_card else thread_count() + MAX_NEW_THREADS
        for count, (request, ends_batch) in enumerate(self._requests(), start=1):
            if failure := self._answer(request):
                self.outbox.append(failure)
            # Without an op file, a judge only makes the call again that the modes have made.
            may_be_new = ends_batch and (isinstance(request, Observe) or bool(self.ops))
            has_changed = _state() != clean[0] or (may_be_new and _slow_state() != clean[1])
            is_used_up = count >= most or growth.kib() > self._room_kib() or thread_count() > most_threads
            # After a failure, the requests that follow would run a broken op.
            spent = bool(failure or self.runner.device_fault or self.runner.is_spoilt) or has_changed or is_used_up
            self._tell(Done(spent, imports.latest()))
            if spent:
                return

    def _room_kib(self) -> int:
        """A model's copies and gradients are no leak, and a new worker would have to build it again."""
        arrays = self.current[1].arrays.values() if self.current else ()
        return MAX_GROWTH_KIB + MODEL_COPIES * sum(array.nbytes for array in arrays) // 1024

    def _set_up(self) -> None:
        """When the supervisor says so, since a worker that was started only for its notes needs none."""
        self.connection.recv()
        for setup in dict.fromkeys(op.setup for op in self.ops.values() if op.setup):
            ops = [op.name for op in self.ops.values() if op.setup == setup]
            try:
                set_up_once(setup)
            except (Exception, SystemExit) as error:
                self.broken |= dict.fromkeys(ops, _op_bug("setup()", error))
        self.connection.send(None)

    def _requests(self) -> Iterator[tuple[Request, bool]]:
        with contextlib.suppress(EOFError):
            while True:
                batch = self.connection.recv()
                yield from ((request, request is batch[-1]) for request in batch)

    def _tell(self, answer: object) -> None:
        """With the answers held back so far. Only one that a crash must not lose is worth waking the node for."""
        self.connection.send_bytes(pickle.dumps([*self.outbox, answer], pickle.HIGHEST_PROTOCOL))
        self.outbox.clear()

    def _answer(self, request: Request) -> Failure | None:
        if request.job.op in self.broken:
            return self.broken[request.job.op]
        try:
            case = self._case_of(request.job)
        except BuildFailed as error:
            return _op_bug("build()", error.__cause__ or error)
        except Exception as error:
            return _op_bug("inputs()", error)
        if request.fingerprint not in ("", case.info.fingerprint):
            return Failure("inputs() is not repeatable", "it must draw from the rng that it is given", "op-bug")
        with self.runner.stand_ins.registered(case):
            if isinstance(request, Compute):
                try:
                    answer = request.function(case, self.runner, *request.arguments)
                except Exception as error:
                    return self.runner.device_loss or _op_bug("reference()", error)
                if self.runner.device_loss:
                    return self.runner.device_loss
                self.outbox.append(answer)
            else:
                self._observe(case, request)
        return None

    def _case_of(self, job: Job) -> Case:
        if self.current is None or self.current[0] != job:
            own = msgspec.structs.replace(job, replacement=None)
            if self.made is None or self.made[0] != own:
                self.made = self.current = None  # first, as a model may be large
                if self.plain is None or self.plain[0] != own.plain:
                    self.plain = None
                    self.plain = (
                        own.plain,
                        make_case(own.plain, self.seed, self.ops).with_form(has_variants=self.variants),
                    )
                self.made = own, derived_case(self.plain[1], own.derivation) if own.derivation else self.plain[1]
            self.current = job, job.replacement.applied_to(self.made[1]) if job.replacement else self.made[1]
            # A listed call can ask for any size, and the allocation then fails before it is filled.
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if self.current[1].allowed.max_elements and not self.is_on_card and not 0 <= soft <= MAX_MEMORY:
                resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))
        return self.current[1]

    def _observe(self, case: Case, request: Observe) -> None:
        if request.flags:
            paddle.set_flags(request.flags)
        if request.perturb is not None:
            with contextlib.suppress(AttributeError):  # not glibc, so there was no junk either
                ctypes.CDLL(None).mallopt(_M_PERTURB, request.perturb)
        with contextlib.nullcontext() if request.traceback else _without_crash_handlers():
            for message in self.runner.observe(case, request.mode, request.tried):
                if isinstance(message, Trial):
                    self.outbox.append(message)
                else:
                    self._tell(message)


class _Growth:
    """Of this process's memory, without the first few sudden steps."""

    def __init__(self) -> None:
        self.start = self.last = _peak_kib()
        self.jumps = 0

    def kib(self) -> int:
        step, self.last = (now := _peak_kib()) - self.last, now
        if step >= MIN_JUMP_KIB and self.jumps < MAX_JUMPS:
            self.start, self.jumps = self.start + step, self.jumps + 1
        return now - self.start


class _Imports:
    """Counted and not listed: to touch each module's name would copy its page from the fork server."""

    def __init__(self) -> None:
        self.count = len(sys.modules)

    def latest(self) -> tuple[str, ...]:
        new = list(itertools.islice(reversed(sys.modules), max(len(sys.modules) - self.count, 0)))
        self.count = len(sys.modules)
        return tuple(name for name in reversed(new) if name.partition(".")[0] in _INHERITED)


@contextlib.contextmanager
def _without_crash_handlers() -> Iterator[None]:
    """Paddle can remove its own, but cannot put them back."""
    sigaction, saved = ctypes.CDLL(None).sigaction, {it: ctypes.create_string_buffer(256) for it in _HANDLED_SIGNALS}
    for number, action in saved.items():
        sigaction(number, None, action)
    paddle.disable_signal_handler()
    yield
    for number, action in saved.items():
        sigaction(number, action, None)


def _op_bug(culprit: str, error: BaseException) -> Failure:
    ours = f"{Path(__file__).parent.parent}/"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    own = [frame for frame in frames if Path(frame.filename).parent == Path(frames[0].filename).parent]
    where = f" ({Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
    return Failure(f"{culprit} failed with {type(error).__name__}", f"{error}{where}", "op-bug")


def _state() -> tuple[Any, ...]:
    return compat.global_state(), os.getcwd(), np.geterr()  # noqa: PTH109 (a Path takes far longer to make)


def _slow_state() -> tuple[Any, ...]:
    """Reading it takes as long as a small trial, so it is read once for a job's modes, which make the same call."""
    return compat.all_flags(), os.environb.copy()


def _peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
