"""The smallest program that has the fault of a generated one."""

from collections.abc import Callable

from msgspec.structs import replace

from .._data.plan import Job
from .._data.text import without_numbers
from .._judging.cells import Judgement
from .._locating import fault_to_locate

MAX_TRIES = 40  # a count and not a time, so that every run finds the same program


def smallest(first: Judgement, judge: Callable[[Job, str], Judgement | None]) -> Judgement:
    """No cut is tried twice."""
    best, wanted, tried = first, signature(first), set[str]()
    key = first.seen.job.key(first.seen.settings.seed)
    while len(tried) < MAX_TRIES:
        label, maker = next((it for it in best.seen.job.maker.smaller(key) if it[0] not in tried), ("", None))
        if maker is None:
            break
        tried.add(label)
        other = judge(replace(best.seen.job, maker=maker), first.mode)
        best = other if other and signature(other) == wanted else best
    return best


def signature(judged: Judgement) -> tuple[str, ...]:
    """What is the same wherever a fault shows. Empty if there is none to look for."""
    if (fault := fault_to_locate(judged)) is None or "flaky" in judged.cell.causes:
        return ()
    finding = fault.finding
    error = without_numbers(finding.got)[:60] if finding.kind in ("exception", "crash") else ""
    return finding.kind, finding.phase, error
