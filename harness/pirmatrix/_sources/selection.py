"""From the registry and the user's filters to a list of jobs."""

import fnmatch
import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from .._data.case import CaseInfo
from .._data.dtypes import is_inexact
from .._data.errors import UsageError, suggestion
from .._data.modes import MODES_OF_LAYER
from .._data.plan import UNKNOWN_DTYPE, Job
from .._data.results import VARIATION_MARK, Refusal, Selection
from .._data.tree import arrays
from .calls.lists import jobs_in
from .case_files import CaseTable
from .cases import make_case
from .models.model import Model
from .op_files import Definition, FoundOp, find_ops
from .saved.cases import saved_jobs
from .variations import axes_named, variations_of

PROBE_SECONDS = 60
T = TypeVar("T")


def matching(patterns: Sequence[str], names: Iterable[str], what: str) -> list[str]:
    """The names that any pattern matches, or all if there is none. Every pattern has to match something."""
    known = list(dict.fromkeys(names))
    chosen: set[str] = set()
    for pattern in patterns:
        matches = [name for name in known if name == pattern]
        matches = matches or [name for name in known if fnmatch.fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            raise UsageError(f"no {what} matches {pattern!r}.{suggestion(pattern, known)}")
        chosen.update(matches)
    return [name for name in known if name in chosen or not patterns]


class Selected(NamedTuple):
    jobs: list[Job]
    op_files: dict[str, str]  # of the jobs' ops
    apis: set[str]  # those that some op or listed call tests, selected or not


def select(selection: Selection, refuse: Callable[[Refusal], None] = lambda _: None) -> Selected:
    """`refuse` hears of each line of a call list that cannot be run."""
    is_own = selection.calls or selection.lines or selection.models
    found = find_ops(selection.ops_paths) if selection.ops_paths or not is_own else {}
    calls = list(jobs_in(selection.calls, refuse, selection.lines))
    if selection.calls and not calls:
        raise UsageError(f"--calls {selection.calls[0]}: there is no call to run")
    saved = saved_jobs(selection.models, selection.input_shapes, selection.inputs)
    if twice := [job.op for job in saved if job.op in found]:
        raise UsageError(f"a saved model and an op are both named {twice[0]}. Rename one.")
    names = set(matching(selection.ops, [*found, *(job.op for job in (*calls, *saved))], "op"))
    # A case that is asked for by name runs even if it is extended.
    extended = selection.full or bool(selection.cases)
    jobs = [job for name in found if name in names for job in jobs_of(found[name], extended=extended)]
    plain_cases = [name.partition(VARIATION_MARK)[0] for name in selection.cases]
    jobs = narrowed(jobs + [job for job in (*calls, *saved) if job.op in names], plain_cases, selection.dtypes)
    jobs = [replace(job, modes=()) for job in jobs] if selection.modes else jobs
    if (axes := axes_named(selection.vary)) or selection.order > 1:
        ops = {name: it.op for name, it in found.items()}
        jobs = [it for job in jobs for it in with_variations(job, ops, axes, selection.order)]
    if any(VARIATION_MARK in name for name in selection.cases):
        wanted = set(matching(selection.cases, (job.case for job in jobs), "case of the selected ops"))
        jobs = [job for job in jobs if job.case in wanted]
    apis = {it.op.api for it in found.values() if it.op.api} | {job.op for job in calls}
    return Selected(jobs, {job.op: found[job.op].op_file for job in jobs if not job.call and not job.saved}, apis)


def jobs_of(found: FoundOp, *, extended: bool) -> list[Job]:
    is_model = isinstance(found.op, Model)
    return [
        Job(
            found.op.name,
            case.name,
            dtype,
            case.parameters,
            cast=bool(case.dtypes),
            unknown_dims=case.unknown_dims,
            grad=case.grad,
            modes=MODES_OF_LAYER if is_model else (),
            is_model=is_model,
            training=case.training,
        )
        for case in found.cases
        if extended or not case.extended
        for dtype in case.dtypes or [_native_dtype(found.op, case)]
    ]


def with_variations(job: Job, ops: Mapping[str, Definition], axes: Sequence[str], order: int) -> list[Job]:
    """Their names follow from the shapes and dtypes of its inputs, and so not from the seed."""

    def info() -> CaseInfo:
        return make_case(job, 0, ops).info

    case = info() if job.call else _in_own_process(info)  # a line runs no code of the user's
    return [job, *(variations_of(job, case, axes, order) if case else ())]


def narrowed(jobs: Sequence[Job], cases: Sequence[str], dtypes: Sequence[str]) -> list[Job]:
    names = set(matching(cases, (job.case for job in jobs), "case of the selected ops"))
    jobs = [job for job in jobs if job.case in names]
    names = set(matching(dtypes, (job.dtype for job in jobs), "dtype of the selected cases"))
    if not jobs:
        raise UsageError("the selection holds no case. Extended cases run only with --full.")
    return [job for job in jobs if job.dtype in names]


def _native_dtype(op: Definition, case: CaseTable) -> str:
    def first_dtype() -> str:
        found = list(arrays(op.inputs(np.random.default_rng(0), **case.parameters)).values())
        names = [array.dtype.name for array in found if is_inexact(array)]
        return next(iter(names), "float32" if isinstance(op, Model) else found[0].dtype.name)

    return _in_own_process(first_dtype) or UNKNOWN_DTYPE


def _in_own_process(function: Callable[[], T]) -> T | None:
    """For an op's `inputs`. None if that is broken, which the run will say in the op's cells."""

    def send() -> None:
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            sender.send(function())
        finally:
            os._exit(0)

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=send)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(PROBE_SECONDS) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()
        receiver.close()
