"""A runner whose workers can be asked to call the benchmark's own functions."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from pirmatrix._data.plan import Job, Settings
from pirmatrix._data.trials import Failure
from pirmatrix._run.job_runner import JobRunner
from pirmatrix._sources.catalogue.entries import catalogue_jobs
from pirmatrix._workers.requests import Compute

ROOT = Path(__file__).parent.parent


@contextlib.contextmanager
def started(timeout: float = 20) -> Iterator[JobRunner]:
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    with (
        mock.patch.dict(os.environ, PYTHONPATH=path),
        contextlib.closing(JobRunner(Settings(device="cpu", timeout=timeout))) as runner,
    ):
        runner.start()
        yield runner


def computed(runner: JobRunner, job: Job, function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(case, trial_runner, *arguments)`, or None if that raises, crashes or hangs."""
    answers, death = runner.supervisor.ask(Compute(job, function, arguments))
    return None if death or isinstance(answers[0], Failure) else answers[0]


def asked(runner: JobRunner, function: Callable[..., Any], *arguments: Any) -> Any:
    """Likewise for a question about the build, which needs no case and must not fail."""
    answers, death = runner.supervisor.ask(Compute(catalogue_jobs("paddle.abs")[0], function, arguments))
    if death or isinstance(answers[0], Failure):
        raise RuntimeError(f"{function.__name__} failed: {death or answers[0]}")
    return answers[0]
