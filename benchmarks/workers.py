"""A runner whose workers can be asked to call the benchmark's own functions."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest import mock

from pirmatrix._cases.catalogue.entries import catalogue_jobs
from pirmatrix._data.case import Case
from pirmatrix._data.modes import DYNAMIC, PIR
from pirmatrix._data.plan import Job, Settings
from pirmatrix._data.results import Cell
from pirmatrix._data.trials import Failure, Trial
from pirmatrix._run.job_runner import JobRunner
from pirmatrix._workers.fork_server import Preload
from pirmatrix._workers.requests import Compute, Observe
from pirmatrix._workers.supervisor import STARTUP_SECONDS, Supervisor

ROOT = Path(__file__).parent.parent


class PlantingSupervisor(Supervisor):
    _planting: Compute | None = None

    def plant(self, function: Callable[[], object]) -> None:
        """Calls it in the worker at hand, and in each that is started later, such as after a crash."""
        self._planting = Compute(_any_job(), _called, (function,))
        if self._worker and self.ask(self._planting) != ([None], None):
            self.retire_worker()

    def _set_up_worker(self, op_file: str, preload: Preload | None) -> Connection:
        worker = super()._set_up_worker(op_file, preload)
        if self._planting:
            worker.send([self._planting])
            if failure := self._receive(worker, time.monotonic() + STARTUP_SECONDS)[0]:
                raise RuntimeError(f"planting failed: {failure}")
        return worker


class Runner(JobRunner):
    supervisor: PlantingSupervisor

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.supervisor = PlantingSupervisor(settings)

    def judge_in_two_modes(self, job: Job) -> list[Cell]:
        """Of the default ones. Conversion is slow, and legacy mode refuses some of a mutant's own operators."""
        self._plain = None  # it may have been seen with another mutant
        judged = self.judge(job, tuple(it for it in self.settings.modes_of(job) if it in (DYNAMIC, PIR)))
        return [it if isinstance(it, Cell) else it.cell for it in judged]

    def observe_again(self, request: Observe) -> Iterator[Trial]:
        """In the same worker. Confirming a fault never changes a cell's outcome, and new workers cost the most."""
        return self._observe(request)


def _called(_: Case, __: Any, function: Callable[[], object]) -> None:
    function()


def _any_job() -> Job:
    """Every request names one."""
    return catalogue_jobs("paddle.abs")[0]


@contextlib.contextmanager
def started(timeout: float = 20) -> Iterator[Runner]:
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    with (
        mock.patch.dict(os.environ, PYTHONPATH=path),
        contextlib.closing(Runner(Settings(device="cpu", timeout=timeout))) as runner,
    ):
        runner.start()
        yield runner


def computed(runner: JobRunner, job: Job, function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(case, trial_runner, *arguments)`, or None if that raises, crashes or hangs."""
    answers, death = runner.supervisor.ask(Compute(job, function, arguments))
    return None if death or isinstance(answers[0], Failure) else answers[0]


def asked(runner: JobRunner, function: Callable[..., Any], *arguments: Any) -> Any:
    """Likewise for a question about the build, which needs no case and must not fail."""
    answers, death = runner.supervisor.ask(Compute(_any_job(), function, arguments))
    if death or isinstance(answers[0], Failure):
        raise RuntimeError(f"{function.__name__} failed: {death or answers[0]}")
    return answers[0]
