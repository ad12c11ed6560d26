"""From the registry and the user's filters to a list of jobs."""

from __future__ import annotations

import fnmatch
import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from multiprocessing.connection import Connection

import numpy as np

from .._calls.lists import jobs_in
from .._dtypes import is_inexact
from .._errors import UsageError, suggestion
from .._results.schema import Refusal, Selection
from .._tree import arrays
from .cases import Case
from .loader import Entry, load
from .op import Op
from .plan import UNKNOWN_DTYPE, Job

PROBE_SECONDS = 10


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


def select(selection: Selection, refuse: Callable[[Refusal], None] = lambda _: None) -> list[Job]:
    """`refuse` hears of each line of a call list that cannot be run."""
    entries = load(selection.ops_paths) if selection.ops_paths or not selection.calls else {}
    calls = list(jobs_in(selection.calls, refuse))
    if selection.calls and not calls:
        raise UsageError(f"--calls {selection.calls[0]}: there is no call to run")
    names = set(matching(selection.ops, [*entries, *(job.op for job in calls)], "op"))
    # A case that is asked for by name runs even if it is extended.
    extended = selection.full or bool(selection.cases)
    jobs = jobs_of({name: entry for name, entry in entries.items() if name in names}, extended=extended)
    return narrowed(jobs + [job for job in calls if job.op in names], selection.cases, selection.dtypes)


def registry_ops(jobs: Iterable[Job]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(job.op for job in jobs if not job.call))


def jobs_of(entries: Mapping[str, Entry], ops: Sequence[str] = (), *, extended: bool = False) -> list[Job]:
    return [
        Job(name, case.name, dtype, case.parameters, cast=bool(case.dtypes), unknown_dims=case.unknown_dims)
        for name in matching(ops, entries, "op")
        for case in entries[name].cases
        if extended or not case.extended
        for dtype in case.dtypes or [_native_dtype(entries[name].op, case)]
    ]


def narrowed(jobs: Sequence[Job], cases: Sequence[str], dtypes: Sequence[str]) -> list[Job]:
    names = set(matching(cases, (job.case for job in jobs), "case of the selected ops"))
    jobs = [job for job in jobs if job.case in names]
    names = set(matching(dtypes, (job.dtype for job in jobs), "dtype of the selected cases"))
    if not jobs:
        raise UsageError("the selection holds no case. Extended cases run only with --full.")
    return [job for job in jobs if job.dtype in names]


def _native_dtype(op: Op, case: Case) -> str:
    """Ask `inputs`, in a process of its own. If it is broken, the run will say so in the op's cells."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_dtype, args=(op, case, sender))
    process.start()
    sender.close()
    try:
        return str(receiver.recv()) if receiver.poll(PROBE_SECONDS) else UNKNOWN_DTYPE
    except EOFError:
        return UNKNOWN_DTYPE
    finally:
        process.kill()
        process.join()
        receiver.close()


def _send_dtype(op: Op, case: Case, sender: Connection) -> None:
    try:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        found = list(arrays(op.inputs(np.random.default_rng(0), **case.parameters)).values())
        sender.send(next(filter(is_inexact, found), found[0]).dtype.name)
    finally:
        os._exit(0)
