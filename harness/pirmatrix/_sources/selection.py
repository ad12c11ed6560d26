"""From the registry and the user's filters to a list of jobs."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from .._data.case import CaseInfo
from .._data.dtypes import is_inexact
from .._data.errors import UsageError
from .._data.modes import MODES_OF_LAYER
from .._data.plan import UNKNOWN_DTYPE, Job
from .._data.results import VARIATION_MARK, Refusal, Selection
from .._data.tree import arrays
from .case_files import CaseTable
from .cases import make_case
from .models.model import Model
from .op_files import Definition, FoundOp
from .registry import matching, named_ops
from .variations import axes_named, variations_of

PROBE_SECONDS = 60
T = TypeVar("T")


class Selected(NamedTuple):
    jobs: list[Job]
    op_files: dict[str, str]  # of the jobs' ops
    apis: dict[str, list[str]]  # those that some op or call tests, selected or not, each with the ops that name it


def select(selection: Selection, refuse: Callable[[Refusal], None] = lambda _: None) -> Selected:
    """`refuse` hears of each line of a call list that cannot be run."""
    found, given, apis = named_ops(selection, refuse)
    # A case that is asked for by name runs even if it is extended.
    extended = selection.full or bool(selection.cases)
    jobs = [job for it in found.values() for job in jobs_of(it, extended=extended)]
    plain_cases = [name.partition(VARIATION_MARK)[0] for name in selection.cases]
    jobs = narrowed(jobs + given, plain_cases, selection.dtypes)
    jobs = [replace(job, modes=()) for job in jobs] if selection.modes else jobs
    if (axes := axes_named(selection.vary)) or selection.order > 1:
        ops = {name: it.op for name, it in found.items()}
        jobs = with_variations(jobs, ops, axes, selection.order)
    if any(VARIATION_MARK in name for name in selection.cases):
        wanted = set(matching(selection.cases, (job.case for job in jobs), "case of the selected ops"))
        jobs = [job for job in jobs if job.case in wanted]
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


def with_variations(jobs: Sequence[Job], ops: Mapping[str, Definition], axes: Sequence[str], order: int) -> list[Job]:
    """Each job, and then its variations. Their names follow from the shapes and dtypes of its inputs, not the seed."""

    def info(job: Job) -> CaseInfo:
        return make_case(job, 0, ops).info

    # The catalogue's layers share a process, since each would have to import Paddle.
    layers = [job for job in jobs if job.call and job.is_model]
    known = (_in_own_process(lambda: {job.id: info(job) for job in layers}) if layers else None) or {}

    def varied(job: Job) -> Iterable[Job]:
        if job.call and not job.is_model:  # a function's line runs neither Paddle nor code of the user's
            return variations_of(job, info(job), axes, order)
        case = known.get(job.id) or _in_own_process(lambda: info(job))
        return variations_of(job, case, axes, order) if case else ()

    return [it for job in jobs for it in (job, *varied(job))]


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
