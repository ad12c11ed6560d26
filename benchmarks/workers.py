"""A runner whose workers can be asked to call the benchmark's own functions."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest import mock

from pirmatrix._data.case import Case
from pirmatrix._data.plan import Job, Settings
from pirmatrix._data.trials import Failure, Trial
from pirmatrix._run.job_runner import JobRunner
from pirmatrix._sources.catalogue.entries import catalogue_jobs
from pirmatrix._workers.requests import Compute, Observe
from pirmatrix._workers.supervisor import STARTUP_SECONDS, Supervisor

ROOT = Path(__file__).parent.parent


class PlantingSupervisor(Supervisor):
    """Calls `plant` in each worker that it starts, such as after a crash."""

    plant: Callable[[], object] | None = None

    def _set_up_worker(self, op_file: str) -> Connection:
        worker = super()._set_up_worker(op_file)
        if self.plant:
            worker.send([Compute(_any_job(), _called, (self.plant,))])
            if failure := self._receive(worker, time.monotonic() + STARTUP_SECONDS)[0]:
                raise RuntimeError(f"{self.plant} failed: {failure}")
        return worker


class Runner(JobRunner):
    supervisor: PlantingSupervisor

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.supervisor = PlantingSupervisor(settings)

    def observe_afresh(self, request: Observe) -> Iterator[Trial]:
        """In the same worker. Confirming a fault never changes a cell's outcome, and new workers cost the most."""
        return self._observe(replace(request, perturb=None, traceback=True))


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
