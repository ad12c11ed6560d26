"""One case in a worker that is already running, against a bare loop and against OpTest."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pirmatrix._data.plan import Job, Settings
from pirmatrix._run.job_runner import JobRunner
from pirmatrix._sources.case_files import CaseTable
from pirmatrix._sources.op_cases import OpCase

from . import bare, under_op_test
from .figures import Figure, ratio
from .measuring import in_turns

OP = "softmax_mask_fuse"
OP_TEST_TARGETS = {(1, 1, 4, 32): 2, (1, 1, 80, 128): 100}  # by shape
_case_numbers = itertools.count()


def figures(op_test: Path | None) -> Iterator[Figure]:
    runner = JobRunner(Settings(device="cpu", op_files={OP: f"pirmatrix_ops.{OP}"}))
    runner.start()
    try:
        for shape, target in OP_TEST_TARGETS.items():
            size, case = f"{math.prod(shape):,} elements", partial(_run, runner, shape)
            loops = [partial(bare.run, shape, trials) for trials in (bare.SAME_CALLS, bare.FEWEST_CALLS)]
            ours, same, fewest = (1000 * it.cpu for it in in_turns([case, *loops], rounds=100))
            yield ratio(f"Warm case / the same calls, {size}", ours, same, "ms of CPU", at_most=1.5)
            yield ratio(f"Warm case / one backward per mode, {size}", ours, fewest, "ms of CPU")
            if op_test:
                repeats = math.ceil(target / 10)  # a case is short beside a tick of the clock that times its worker
                actions = under_op_test.case(op_test, shape), partial(_run, runner, shape, repeats)
                theirs, ours = (1000 * it.cpu for it in in_turns(actions, rounds=100 // repeats))
                yield ratio(f"OpTest / warm case, {size}", theirs, ours / repeats, "ms of CPU", at_least=target)
    finally:
        runner.close()


def _run(runner: JobRunner, shape: Sequence[int], repeats: int = 1) -> None:
    """Under a new name each time, so that the inputs and the reference are made anew."""
    for number in itertools.islice(_case_numbers, repeats):
        cells = runner.run(
            Job(OP, f"case{number}", "float64", OpCase(OP, CaseTable("", {"shape": shape}, ("float64",))))
        )
        if {(cell.outcome, cell.backward) for cell in cells} != {("pass", "pass")}:
            raise RuntimeError(f"the case does not pass on this build, so its time means nothing: {cells}")
