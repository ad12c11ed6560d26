"""One case in a worker that is already running, against a bare loop and against OpTest."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from pirmatrix._cases.case_files import CaseTable
from pirmatrix._cases.derivations import derived_job
from pirmatrix._cases.op_cases import OpCase
from pirmatrix._cases.op_files import ops_in
from pirmatrix._data.case import Replacement
from pirmatrix._data.plan import Derivation, Job, Settings
from pirmatrix._run.job_runner import JobRunner

from . import bare, under_op_test
from .figures import Figure, ratio
from .measuring import in_turns

OP = "softmax_mask_fuse"
OP_FILE = f"pirmatrix_ops.{OP}"
OP_TEST_TARGETS = {(1, 1, 4, 32): 2, (1, 1, 80, 128): 100}  # by shape
OTHER_VALUES_TARGETS: dict[tuple[int, ...], int] = {(1, 1, 4, 32): 3, (1, 1, 80, 128): 150}
EDGES = ("zeros", "ties", "large")  # the values that a default run tries
_case_numbers = itertools.count()


def figures(op_test: Path | None) -> Iterator[Figure]:
    runner = JobRunner(Settings(device="cpu", op_files={OP: OP_FILE}))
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
                yield from _with_other_values(runner, op_test, shape)
    finally:
        runner.close()


def _with_other_values(runner: JobRunner, op_test: Path, shape: tuple[int, ...]) -> Iterator[Figure]:
    """Cases that share the programs of one that has run. Differences judge those at the edges too."""
    plain, target, size = _new_job(shape), OTHER_VALUES_TARGETS[shape], f"{math.prod(shape):,} elements"
    rng, edges = np.random.default_rng(0), [derived_job(plain, Derivation(kind, "x")) for kind in EDGES]
    (op,) = ops_in(OP_FILE)
    repeats = len(EDGES) * math.ceil(target / 30)

    def ordinary() -> None:
        drawn = (Replacement(op.inputs(rng, shape=shape)) for _ in range(repeats))
        _check(runner, [msgspec.structs.replace(plain, replacement=it) for it in drawn])

    _check(runner, [plain])
    actions = under_op_test.case(op_test, shape), ordinary, partial(_check, runner, edges * (repeats // len(EDGES)))
    theirs, ours, at_edges = (1000 * it.cpu for it in in_turns(actions, rounds=100 // repeats))
    yield ratio(f"OpTest / case with other values, {size}", theirs, ours / repeats, "ms of CPU", at_least=target)
    yield ratio(f"OpTest / case with values at the edges, {size}", theirs, at_edges / repeats, "ms of CPU")


def _run(runner: JobRunner, shape: Sequence[int], repeats: int = 1) -> None:
    _check(runner, [_new_job(shape) for _ in range(repeats)])


def _new_job(shape: Sequence[int]) -> Job:
    """Under a new name each time, so that the inputs, the reference and the programs are made anew."""
    return Job(OP, f"case{next(_case_numbers)}", "float64", OpCase(OP, CaseTable("", {"shape": shape}, ("float64",))))


def _check(runner: JobRunner, jobs: Sequence[Job]) -> None:
    for cells in map(runner.run, jobs):
        if {(cell.outcome, cell.backward) for cell in cells} != {("pass", "pass")}:
            raise RuntimeError(f"the case does not pass on this build, so its time means nothing: {cells}")
