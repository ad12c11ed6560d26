"""The one `JobRunner` of a test process. Each holds a copy of Paddle, so suites with other settings take turns."""

import atexit
import os

from .._data.plan import Job, Settings
from .._data.results import Cell
from .._run.job_runner import JobRunner
from .._workers import require_paddle

_runner: JobRunner | None = None


def runner_for(settings: Settings) -> JobRunner:
    global _runner
    if _runner is None or _runner.settings != settings:
        close()
        require_paddle()
        runner = JobRunner(settings)
        # Under pytest-xdist each process takes a card of its own.
        runner.supervisor.seat = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        runner.supervisor.seats = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
        runner.start()
        _runner = runner
    return _runner


def run(settings: Settings, job: Job) -> list[Cell]:
    try:
        return runner_for(settings).run(job)
    except BaseException:
        # A time limit of the suite's own may have cut in. The next job must not get this one's answers.
        close()
        raise


@atexit.register
def close() -> None:
    global _runner
    runner, _runner = _runner, None
    if runner is not None:
        runner.close()
