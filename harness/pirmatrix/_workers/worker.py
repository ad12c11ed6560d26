"""The process in which an op's code and Paddle's kernels run. It answers one request at a time."""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import resource
import traceback
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from .._data.case import Problem
from .._data.plan import Job, Settings
from .._data.trials import FORWARD, Brief, Failure, Host, Trial
from .._judging.conditioning import conditioned
from .._judging.draws import follow_draw
from .._judging.reference import evaluate, wide_inputs
from .._paddle import compat, device, fallbacks, stand_ins, trials
from .._sources.allowances import latitude_of
from .._sources.calls.caller import Caller, op_of
from .._sources.calls.policy import MAX_MEMORY
from .._sources.op_files import ops_in
from .requests import Done, ListGraph, Observe, Prepare, Quote, ReadFlags, Redraw, Request

# Paddle keeps a little of every program, so a worker is retired before that adds up.
MAX_GROWTH_KIB = 2**17
MAX_REQUESTS_ON_CPU = 4000  # 1,000 jobs in three modes. Elsewhere a new worker may cost an import
_M_PERTURB = -6
_USERS_LIMITS = resource.getrlimit(resource.RLIMIT_DATA)


class Worker:
    def __init__(self, connection: Connection, settings: Settings, host: Host, seat: int, op_files: list[str]) -> None:
        self.connection, self.settings = connection, settings
        self.ops = {op.name: op for op_file in op_files for op in ops_in(op_file) if op.name in settings.op_files}
        self.place = device.enter(host.device if host.cards else "cpu", host.card_for(seat))
        if host.cards:
            fallbacks.watch(host)
        self.stand_ins = stand_ins.prepare(list(self.ops.values()), host, settings)
        self.problem: Problem | None = None
        self.outbox: list[object] = []
        connection.send(self.stand_ins.notes)

    def serve(self) -> None:
        clean, start = _state(), _peak_kib()
        most = MAX_REQUESTS_ON_CPU if isinstance(self.place, compat.CPUPlace) else math.inf
        for count, request in enumerate(self.requests(), start=1):
            if isinstance(request, Prepare):
                self.outbox.append(brief := self.prepare(request))
                spent = isinstance(brief, Failure)  # the requests that follow would run a broken op
            else:
                if isinstance(request, Observe):
                    self.observe(request)
                elif isinstance(request, Redraw):
                    self.tell(trials.redraw(self.problem_of(request.job), request.mode, self.place))
                else:
                    self.assist(request)
                spent = count >= most or _state() != clean or _peak_kib() - start > MAX_GROWTH_KIB
            self.tell(Done(spent))
            if spent:
                return

    def requests(self) -> Iterator[Request]:
        with contextlib.suppress(EOFError):
            while True:
                yield from self.connection.recv()

    def tell(self, answer: object) -> None:
        """With the answers held back so far. Only one that a crash must not lose is worth waking the node for."""
        self.connection.send([*self.outbox, answer])
        self.outbox.clear()

    def problem_of(self, job: Job) -> Problem:
        if self.problem is None or self.problem.job.id != job.id:
            _limit_memory(bool(job.call) and isinstance(self.place, compat.CPUPlace))
            self.problem = Problem(op_of(job.call) if job.call else self.ops[job.op], job, self.settings.seed)
        return self.problem

    def prepare(self, request: Prepare) -> Brief | Failure:
        culprit = "inputs()"
        try:
            problem = self.problem_of(request.job)
            if isinstance(problem.op.call, Caller):
                return replace(problem.brief(None), latitude=latitude_of(problem.op.call.call))
            culprit = "reference()"
            if problem.op.reference is None or problem.op.random:
                return problem.brief(None)
            return problem.brief(
                conditioned(problem) if request.conditioned else evaluate(problem, wide_inputs(problem))
            )
        except Exception as error:
            if request.job.call:
                return Failure(f"making the inputs failed with {type(error).__name__}", str(error), "op-bug")
            source = Path(self.ops[request.job.op].inputs.__code__.co_filename)
            frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == source.parent]
            where = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
            return Failure(f"{culprit} failed with {type(error).__name__}", f"{error}{where}", "op-bug")

    def observe(self, request: Observe) -> None:
        problem = self.problem_of(request.job)
        if request.fingerprint not in ("", problem.fingerprint):
            failure = Failure("inputs() is not repeatable", "it must draw from the rng that it is given", "op-bug")
            self.outbox.append(Trial(FORWARD, failure=failure))
            return
        if request.flags:
            compat.set_flags(request.flags)
        if request.perturb is not None:
            with contextlib.suppress(AttributeError):  # not glibc, so there was no junk either
                ctypes.CDLL(None).mallopt(_M_PERTURB, request.perturb)
        with self.stand_ins.registered(problem.op):
            for message in trials.observe(problem, request.mode, self.place, self.settings.dry_run):
                if isinstance(message, Trial):
                    self.stand_ins.account_for(message)
                    if problem.op.random and message.has_result:
                        follow_draw(problem, message)
                    self.outbox.append(message)
                else:
                    self.tell(message)

    def assist(self, request: ReadFlags | ListGraph | Quote) -> None:
        """What only `explain` asks for, and so what a run need not import."""
        from .._explain.recipe import recipe_of
        from .._paddle.listing import listings

        if isinstance(request, ReadFlags):
            self.tell(compat.known_flags(request.names))
        elif isinstance(request, Quote):
            self.tell(recipe_of(self.problem_of(request.job), request.outputs))
        else:
            problem = self.problem_of(request.job)
            with self.stand_ins.registered(problem.op):
                for listing in listings(problem, request.mode, request.variant, self.place, request.lower):
                    self.tell(listing)


def _limit_memory(is_limited: bool) -> None:
    """A listed call can ask for any size, and the allocation then fails before it is filled."""
    soft, hard = _USERS_LIMITS
    is_tighter = is_limited and (soft == resource.RLIM_INFINITY or soft > MAX_MEMORY)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if is_tighter else soft, hard))


def _state() -> tuple[Any, ...]:
    return compat.global_state(), os.environb.copy(), Path.cwd()


def _peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
