"""Choosing the ops that a change to Paddle reaches. Where that cannot be told, it chooses more."""

from collections.abc import Callable, Iterator, Sequence

from .._cases.apis.lookup import api_named
from .._cases.catalogue.derived_cases import is_sample
from .._cases.registry import related
from .._cases.selection import Selected
from .._data.kernels import plain_operator
from .._data.plan import Job
from .._data.reach import ChangedCode, Reached, UsedCode

SMOKE_TEST = "paddle.tanh"

Survey = Callable[[Sequence[Job], bool], list[UsedCode | None]]


def reached_by(change: ChangedCode, selected: Selected, survey: Survey) -> Reached:
    if change.unplaced:
        return Reached(change.base, unplaced=change.unplaced)
    offered = dict.fromkeys(job.op for job in selected.jobs)
    named = {api: [op for op in _names_of(api, selected) if op in offered] for api in change.apis}
    whys = {op: "reached in the source" for ops in named.values() for op in ops}
    unused = dict.fromkeys(change.operators)
    jobs = list(_worth_asking(selected.jobs)) if change.operators or change.definitions else []
    for job, used in zip(jobs, survey(jobs, bool(change.definitions)), strict=True):
        for name in _used_among(change, used) if used else [""]:
            whys.setdefault(job.op, f"using {name}" if name else "using code that could not be seen")
            unused.pop(name, None)
    whys = whys or {
        SMOKE_TEST if SMOKE_TEST in offered else next(iter(offered)): "to try the build, as no op is reached"
    }
    whys |= {it: "other forms of those" for op in whys for it in related(op) if it in offered and it not in whys}
    untested = [api for api, ops in named.items() if not ops and api not in selected.apis]
    return Reached(change.base, whys, untested=[*untested, *unused])


def _names_of(api: str, selected: Selected) -> list[str]:
    record = api_named(api)
    return list(dict.fromkeys([api, *([record.record.name] if record else []), *selected.apis.get(api, ())]))


def _worth_asking(jobs: Sequence[Job]) -> Iterator[Job]:
    """Each case in one dtype. A method or an in-place form goes with its function."""
    for job in {(job.op, job.case): job for job in reversed(jobs)}.values():
        if not ((api := api_named(job.op)) and api.form in ("method", "in-place") and is_sample(job)):
            yield job


def _used_among(change: ChangedCode, used: UsedCode) -> list[str]:
    operators = [*used.forward_operators, *used.backward_operators]
    # PIR calls a sparse operator NAME_sp, and the source sparse_NAME.
    operators += [f"sparse_{it.removesuffix('_sp')}" for it in operators if it.endswith("_sp")]
    names = {*operators, *map(plain_operator, operators)}
    return sorted(names.intersection(change.operators) | set(used.definitions).intersection(change.definitions))
