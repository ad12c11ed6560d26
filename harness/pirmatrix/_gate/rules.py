"""The gate's rules, as pure functions. docs/gate.md states them."""

import enum
import fnmatch
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._data.causes import CAUSES, is_by_design
from .._data.modes import DYNAMIC
from .._data.names import dotted_name
from .._data.results import EVIDENCE, NOT_FINITE, REFERENCE, Cell, Finding, Results
from .._data.text import counted, listed, shortened
from .._judging.judges import INDEPENDENT
from .._judging.judges.recording import why_uncompared
from .._judging.strength import strength_of
from .memory_faults import has_lost_differences_by_chance, may_be_chance, without_chance_crash
from .records import (
    CHECKS,
    GRADIENTS,
    Baseline,
    CellKey,
    CellRecord,
    KnownFinding,
    exponent,
    fault_of,
    key_of,
    record_of,
)

# A file without `compared` was written before these existed, so their absence from it means nothing.
_LATER_CAUSES = {"self-compared", "no-elements", "only-nan", "ill-conditioned", "unjudged-gradient", "opaque-result"}


class Change(enum.IntEnum):
    """Worst first."""

    REGRESSED = enum.auto()
    NOT_COMPARED = enum.auto()
    CHANGED = enum.auto()  # new or different, and neither better nor worse
    IMPROVED = enum.auto()
    KNOWN = enum.auto()  # it fails as the baseline says
    SAME = enum.auto()


OUTDATING = (Change.IMPROVED, Change.CHANGED)


class CellComparison(NamedTuple):
    cell: CellKey
    change: Change
    why: str
    old: CellRecord | None = None
    finding: Finding | None = None  # the one that best shows a regression


def shortfalls(results: Results, only: Sequence[str] = ()) -> Iterator[str]:
    """Why a run cannot stand for the build, whatever its cells say."""
    if results.shards and (missing := results.shards.missing):
        numbers = shortened(listed(map(str, missing)), 80)
        yield f"it lacks shard{'s' if len(missing) > 1 else ''} {numbers} of {results.shards.count}"
    if not results.complete:
        unfinished = sum("interrupted" in cell.causes for cell in results.cells)
        yield "it is incomplete" + (f": it ended before {counted(unfinished, 'cell')}" if unfinished else "")
    elif all(cell.outcome == "not-run" for cell in results.cells):
        yield "it is empty: no cell was run"
    ops = {cell.op for cell in results.cells}
    for pattern in only:
        if not any(matches(op, [pattern]) for op in ops):
            yield f"it has no op that matches --only {pattern}"


def with_short_names(patterns: Sequence[str], run: Results) -> list[str]:
    """An op also answers to the dotted name of its API, to that API's aliases, and to their last part."""
    others = {op.name: list(filter(None, [op.api, *op.aliases])) for op in run.ops}
    patterns = [
        it if it in others else dotted_name(it, [*others, *itertools.chain(*others.values())]) for it in patterns
    ]
    named = {it: [op for op, names in others.items() if any(matches(name, [it]) for name in names)] for it in patterns}
    is_kept = {it: not named[it] or any(matches(op.name, [it]) for op in run.ops) for it in patterns}
    return [name for it in patterns for name in (*[it] * is_kept[it], *named[it])]


def matches(name: str, patterns: Sequence[str]) -> bool:
    """No pattern matches everything."""
    return not patterns or any(fnmatch.fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def required_ops(run: Results, baseline: Baseline, only: Sequence[str] = ()) -> set[str]:
    """Those of the baseline that have to be in the run: all, unless `only` or a change to Paddle narrows them."""
    reached = run.reached.ops if run.reached else {}
    return {op for op in {key.op for key in baseline.cells} if matches(op, only) and (op in reached or not reached)}


def compare_run(run: Results, baseline: Baseline, only: Sequence[str] = ()) -> list[CellComparison]:
    """`only` names the ops that have to be in the run. Whatever else it ran is judged too."""
    found = {key_of(cell): compare_cell(cell, run, baseline) for cell in run.cells}
    required = required_ops(run, baseline, only)
    for key in baseline.cells.keys() - found.keys():
        if key.op in required:
            found[key] = CellComparison(key, Change.REGRESSED, "vanished from the run")
    return sorted(found.values(), key=lambda comparison: comparison.cell)


def compare_cell(cell: Cell, run: Results, baseline: Baseline) -> CellComparison:
    key, new = key_of(cell), record_of(cell, run.seed)
    records = baseline.cells.get(key, {})
    if cell.is_uncompared:  # whatever the baseline says
        return CellComparison(key, Change.REGRESSED, why_uncompared(cell), next(iter(records.values()), None))
    if run.avx512 is not None and run.avx512 in records:
        processors: list[bool | None] = [run.avx512]
    elif needs_avx512(key, new, run.device) and False in records:
        processors = [False]
    else:  # on an unknown processor, the cell may be like any record of a processor that could run it
        processors = [kind for kind in records if not needs_avx512(key, records[kind], run.device)] or list(records)
    comparisons = [_compare(cell, new, run, records[kind], kind) for kind in processors]
    best = max(comparisons or [_compare(cell, new, run, None, None)], key=lambda comparison: comparison.change)
    if best.change is not Change.REGRESSED or not best.old:
        return best
    if may_be_chance(cell, baseline) or has_lost_differences_by_chance(cell, best.old, new, baseline):
        return best._replace(change=Change.CHANGED, why=f"{best.why}. A known memory fault can do that by chance")
    if (rest := without_chance_crash(cell, best.old)) and compare_cell(rest, run, baseline).change > Change.REGRESSED:
        return best._replace(change=Change.CHANGED, why="crashed once, and then failed as known in a second worker")
    return best


def needs_avx512(key: CellKey, record: CellRecord, device: str) -> bool:
    # The static modes take bfloat16 kernels from oneDNN, which has them only with AVX-512.
    is_onednns = (key.dtype, device, record.outcome) == ("bfloat16", "cpu", "blocked") and key.mode != DYNAMIC
    return "cpu-instruction" in record.causes or (is_onednns and "no-kernel" in record.causes)


def differing_flags(run: Results, baseline: Baseline) -> str:
    old, new = baseline.flags, run.flags
    if old is None or new is None or old == new:
        return ""
    names = sorted({name for name, _ in old.items() ^ new.items()})
    changes = (f"{name} was {old.get(name, 'unset')} and is {new.get(name, 'unset')}" for name in names)
    return f"The flags differ from the baseline's, which can change results: {'; '.join(changes)}."


def differing_libraries(run: Results, baseline: Baseline) -> str:
    changes = [
        f"{title} was {listed(old)} and is {listed(new)}"
        for name, title in {"numpy": "NumPy", "python": "Python"}.items()
        if (old := baseline.libraries.get(name)) and (new := run.libraries.get(name)) and old != new
    ]
    return f"The two sides have other libraries, which can change results: {'; '.join(changes)}." if changes else ""


def _compare(cell: Cell, new: CellRecord, run: Results, old: CellRecord | None, avx512: bool | None) -> CellComparison:
    key, findings = key_of(cell), sorted(cell.findings, key=lambda finding: finding.blocks)
    if old is None:
        is_excused = "dry-run" in new.causes or any(map(is_by_design, new.causes))
        if new.failed or (new.outcome == "not-run" and not is_excused):
            why = f"is new, and {'fails' if new.failed else 'was not run'}: {new}"
            return CellComparison(key, Change.REGRESSED, why, None, next(iter(findings), None))
        return CellComparison(key, Change.CHANGED, f"is new: {new}")
    if not (old.compared and new.compared):
        old, new = _without_detail(old), _without_detail(new)
    worse = _worse_findings(findings, old, new)
    change, why = _change(old, new, worse[0][1] if worse else "")
    is_alike = (old.outcome, old.evidence, old.faults) == (new.outcome, new.evidence, new.faults)
    has_another_judge = any(name in INDEPENDENT and name not in CHECKS for name in cell.judges)
    if change is Change.IMPROVED and is_alike and has_another_judge:
        change, why = (Change.KNOWN, str(new)) if new.failed else (Change.SAME, "")

    was_held_up, is_held_up = (
        # Between two unknown processors, only the cause that names the processor is believed.
        not has_it
        and needs_avx512(key, side, run.device)
        and (avx512 != run.avx512 or "cpu-instruction" in side.causes)
        for side, has_it in ((old, avx512), (new, run.avx512))
    )
    if avx512 is False and old.compared and not was_held_up:
        is_held_up = False  # it is known to run without AVX-512
    if (was_held_up or is_held_up) and (avx512 != run.avx512 or avx512 is None) and change < Change.KNOWN:
        if not new.failed or (is_held_up and old.failed and not worse):
            change, why = Change.NOT_COMPARED, f"{old} in the baseline, {new} here"
        elif was_held_up and change is Change.REGRESSED:
            why += ". The baseline's processor could not run it"
    news = [finding for finding, _ in worse] or sorted(findings, key=lambda finding: finding.kind in old.kinds)
    return CellComparison(key, change, why, old, next(iter(news), None))


def _without_detail(record: CellRecord) -> CellRecord:
    checks = tuple(check for check in record.checks if check in (GRADIENTS, REFERENCE))
    causes = tuple(cause for cause in record.causes if cause not in _LATER_CAUSES)
    return record._replace(faults=(), compared=(), checks=checks, causes=causes)


def _change(old: CellRecord, new: CellRecord, worse_fault: str) -> tuple[Change, str]:
    if why := _regression(old, new) or worse_fault or _weakening(old, new):
        return Change.REGRESSED, why
    if why := _improvement(old, new):
        return Change.IMPROVED, why
    is_alike = (old.outcome, old.kinds, old.causes) == (new.outcome, new.kinds, new.causes)
    if not is_alike and not (old.unstable_kinds and new.failed):
        is_visible = str(old) != str(new)
        return Change.CHANGED, f"was {old}, now {new}" if is_visible else f"is {new}, with other findings or causes"
    return (Change.KNOWN, str(new)) if new.failed else (Change.SAME, "")


def _regression(old: CellRecord, new: CellRecord) -> str:
    if old.outcome == "pass" != new.outcome:
        return f"passed, now {new}"
    if new.outcome in ("not-run", "absent") and new.outcome != old.outcome:
        return f"was {old}, now {new}"
    if new.failed and not old.failed:
        return f"was {old}, now fails: {new}"
    if old.failed and new.outcome != "pass" and (gained := [kind for kind in new.kinds if kind not in old.kinds]):
        return f"was {old}, " + (f"and has gained a finding: {listed(gained)}" if new.failed else f"now {new}")
    return ""


def _worse_findings(findings: list[Finding], old: CellRecord, new: CellRecord) -> list[tuple[Finding, str]]:
    found = []
    for finding in findings if new.faults else ():
        fault = fault_of(finding)
        # Numbers that differ from run to run have no size, but a NaN among them is still news.
        is_nan = fault.error == NOT_FINITE or (not fault.error and ("nan" in finding.got or "inf" in finding.got))
        if fault.kind not in old.unstable_kinds and (how := _excess(fault, is_nan, old, old.seed == new.seed)):
            found.append((finding, f"the known failure has spread or grown: {how}"))
    return found


def _excess(fault: KnownFinding, is_nan: bool, other: CellRecord, has_same_seed: bool) -> str:
    """What a fault has that the other record's faults do not."""
    name = " ".join([fault.kind, *(f"({subject})" for subject in fault.subjects)])
    match = next((known for known in other.faults if known.identity == fault.identity), None)
    if match is None:
        return "" if fault.blocks else f"{name} in the {fault.phase}" + f": {fault.raises}" * bool(fault.raises)
    more = [variant for variant in fault.variants or ["every variant"] if variant not in match.variants]
    if match.variants and more:
        return f"{name}, {listed(more)}"
    if other.outcome == "crash":  # its wrong numbers may be read from any memory, even if two workers agreed on them
        return ""
    if is_nan and match.error and match.error < NOT_FINITE:
        return f"{name} has NaN or infinity"
    sizes = {"the error": (fault.error, match.error), "the count of wrong elements": (fault.wrong, match.wrong)}
    for what, (size, known) in sizes.items():
        # Both are rounded down, so 100 times always makes two steps, and less than 10 times never does.
        if has_same_seed and size and known and exponent(size) - exponent(known) >= 2:
            return f"{what} of {name} is of the order of {size:g}, against {known:g}"
    return ""


def _weakening(old: CellRecord, new: CellRecord) -> str:
    if EVIDENCE.index(new.evidence) > EVIDENCE.index(old.evidence):
        return f"evidence is weaker: was {old.evidence}, now {new.evidence}"
    for check, loss in CHECKS.items():
        if check in old.checks and check not in new.checks:
            return f"evidence is weaker: {loss}"
    for cause in strength_of(new.evidence, new.causes).unchecked:
        if cause not in old.causes and old.outcome == "pass":
            return f"evidence is weaker: {CAUSES[cause].unchecked}"
    return next((f"compares fewer {what}: was {a:,}, now {b:,}" for what, a, b in _counts(old, new) if b < a), "")


def _counts(old: CellRecord, new: CellRecord) -> Iterator[tuple[str, int, int]]:
    # An unstable crash or error leaves more or less to compare, and another seed may draw other sizes.
    if not old.unstable_kinds.intersection(new.kinds) - {"value", "grad"}:
        names = ("outputs", "gradients", "elements") if old.seed == new.seed else ("outputs", "gradients")
        yield from zip(names, old.compared, new.compared, strict=False)


def _improvement(old: CellRecord, new: CellRecord) -> str:
    strength = strength_of(new.evidence, new.causes)
    if new.outcome == "pass" != old.outcome:
        return f"was {old}, now passes" + ("" if strength.is_full else f" ({strength.label})")
    if new.evidence != old.evidence and new.outcome == old.outcome != "blocked":
        return f"evidence is stronger: was {old.evidence}, now {new.evidence}"
    if new.failed and (lost := sorted(set(old.kinds) - set(new.kinds) - old.unstable_kinds)):
        return f"is still {new}, but has lost a finding: {listed(lost)}"
    if new.outcome == "blocked" != old.outcome:
        return ""
    if gained := [check for check in new.checks if check not in old.checks]:
        return f"is now checked for more: {listed(gained)}"
    lost = [cause for cause in strength_of(old.evidence, old.causes).unchecked if cause not in new.causes]
    if lost and new.compared and new.outcome == "pass":
        return f"evidence is stronger: no longer {listed(lost)}"
    for fault in old.faults if new.failed else ():
        if how := _excess(fault, fault.error == NOT_FINITE, new, old.seed == new.seed):
            return f"is still {new}, but the baseline was worse: {how}"
    return next((f"compares more {what}: was {a:,}, now {b:,}" for what, a, b in _counts(old, new) if b > a), "")
