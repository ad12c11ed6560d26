"""From the registry and the user's filters to a list of jobs."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from .._data.dtypes import NAMES, is_inexact
from .._data.errors import UsageError
from .._data.plan import UNKNOWN_DTYPE, Derivation, Job
from .._data.results import DERIVATION_MARK, Cell, Refusal, Selection
from .._data.tree import arrays
from .calls.lists import job_of, jobs_in
from .case_files import CaseTable
from .catalogue.derived_cases import SurveyedBuild, derived_from, is_sample
from .catalogue.entries import retyped
from .derivations import ITSELF, axes_named, derivations_of, derived_job
from .models.model import Model
from .op_cases import ModelCase, OpCase
from .op_files import Definition, FoundOp, find_ops
from .programs.generated import generated_jobs
from .registry import jobs_of_row, matching, named_ops
from .saved.cases import saved_jobs

PROBE_SECONDS = 60

T = TypeVar("T")
Vary = Callable[[Sequence[Job], Selection], list[list[Derivation]]]  # `to_run`, for each job, where Paddle is


class Selected(NamedTuple):
    jobs: list[Job]  # without derived cases and further dtypes, which only a worker can tell
    op_files: dict[str, str]  # of the jobs' ops
    apis: dict[str, list[str]]  # those that some op or call tests, selected or not, each with the ops that name it

    @property
    def dotted_names(self) -> dict[str, str]:
        """Of the ops that name their API."""
        return {op: api for api, ops in self.apis.items() for op in ops}


def select(selection: Selection, refuse: Callable[[Refusal], None] = lambda _: None) -> Selected:
    """`refuse` hears of each line of a call list that cannot be run."""
    axes_named(selection.vary)
    found, given, apis = named_ops(selection, refuse)
    # A case that is asked for by name runs even if it is extended.
    extended = selection.full or bool(selection.cases)
    jobs = [job for it in found.values() for job in jobs_of(it, extended=extended)]
    plain_cases = [name.partition(DERIVATION_MARK)[0] for name in selection.cases]
    jobs += given
    jobs = narrowed(jobs, plain_cases, [] if any(map(is_sample, jobs)) else selection.dtypes)  # those gain dtypes
    defined = filter(None, (job.maker.definition for job in jobs))
    return Selected(jobs, {name: found[name].op_file for name in defined}, apis)


def needs_build(jobs: Sequence[Job], selection: Selection) -> bool:
    """Whether only the installed Paddle can tell all the jobs."""
    return selection.is_varied or any(map(is_sample, jobs))


def to_run(job: Job, selection: Selection, build: SurveyedBuild) -> list[Derivation]:
    """The job itself, and its derived cases. One whose case cannot be made has none, and its own cells say why."""
    if is_sample(job):
        return derived_from(job, selection, build)
    case = build.info(job) if selection.is_varied else None
    return [ITSELF, *(derivations_of(case, axes_named(selection.vary), selection.order) if case else ())]


def with_derivations(jobs: list[Job], selection: Selection, vary: Vary) -> list[Job]:
    """Each job, and then those that follow from it."""
    if not needs_build(jobs, selection) and not selection.runs_everything:
        return jobs
    found = zip(jobs, vary(jobs, selection) if needs_build(jobs, selection) else [[ITSELF]] * len(jobs), strict=True)
    jobs = [derived_job(retyped(job, it.dtype) if it.dtype else job, it) for job, derived in found for it in derived]
    by_derivation = any(DERIVATION_MARK in name for name in selection.cases)
    return narrowed(jobs, selection.cases if by_derivation else [], selection.dtypes)


def jobs_named(op: str, selection: Selection, stored: Cell | None) -> tuple[list[Job], dict[str, str], list[str]]:
    """All that a row may have, extended cases too; its op file; and the names of the ops on offer.

    A `stored` cell of the row holds its own line, which raises `BadCall` if it cannot be run.
    """
    found = find_ops(selection.ops_paths)
    built_in = find_ops() if selection.ops_paths and op not in found else found  # they may have shared a run
    name = next((name for name, it in built_in.items() if it.is_built_in and it.op.api == op), op)
    entry = found.get(op) or built_in.get(name)
    calls = list(jobs_in(selection.calls, lambda _: None, selection.lines))
    jobs = [*saved_jobs(selection.models, selection.input_shapes, selection.inputs), *jobs_of_row(op), *calls]
    jobs += generated_jobs(replace(selection, ops=[op]))
    # A line that was typed is worth suggesting, whatever its API.
    jobs = [job for job in jobs if job.op in (op, entry and entry.op.api)] or calls[: len(selection.lines)]
    jobs = [replace(job, op=op) if entry and job.op == entry.op.api else job for job in jobs]
    jobs += [retyped(job, dtype) for job in jobs if is_sample(job) for dtype in NAMES if dtype != job.dtype]
    lines = [job.maker.listed_as[0] for job in jobs]  # the catalogue has some that no call list may have
    if stored and stored.call and (stored.occurrence or (not stored.is_model and stored.call not in lines)):
        jobs.append(job_of(stored))
    jobs += jobs_of(entry, extended=True) if entry else []
    return jobs, {entry.op.name: entry.op_file} if entry else {}, list(found)


def jobs_of(found: FoundOp, *, extended: bool) -> list[Job]:
    name, kind = found.op.name, ModelCase if isinstance(found.op, Model) else OpCase
    return [
        Job(name, case.name, dtype, kind(name, case))
        for case in found.cases
        if extended or not case.extended
        for dtype in case.dtypes or [_native_dtype(found.op, case)]
    ]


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
