"""The gate's rules, as pure functions. docs/gate.md states them."""

from __future__ import annotations

import enum
import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._data.causes import CAUSES
from .._data.modes import DYNAMIC
from .._data.results import EVIDENCE, Results
from .._data.text import counted, listed, shortened
from .._judging.strength import strength_of
from .standing import GRADIENTS, REFERENCE, CellKey, Snapshot, Standing

_LOST_CHECKS = {GRADIENTS: "its gradients are no longer checked", REFERENCE: "no reference judges it any more"}


class Verdict(enum.Enum):
    REGRESSED = enum.auto()
    IMPROVED = enum.auto()
    CHANGED = enum.auto()  # new or different, and neither better nor worse
    INCOMPARABLE = enum.auto()
    KNOWN = enum.auto()  # it fails as the baseline says
    SAME = enum.auto()


OUTDATING = (Verdict.IMPROVED, Verdict.CHANGED)


@dataclass(frozen=True)
class Ruling:
    cell: CellKey
    verdict: Verdict
    why: str
    known_kinds: tuple[str, ...] = ()  # of finding, in the baseline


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


def matches(name: str, patterns: Sequence[str]) -> bool:
    """No pattern matches everything."""
    return not patterns or any(fnmatch.fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def rulings(run: Snapshot, baseline: Snapshot, only: Sequence[str] = ()) -> list[Ruling]:
    """`only` names the ops that have to be in the run. Whatever else it ran is judged too."""
    required = {op for op in {key.op for key in baseline.cells} if matches(op, only)}
    found = []
    for key in sorted(run.cells.keys() | {key for key in baseline.cells if key.op in required}):
        old, new = baseline.cells.get(key), run.cells.get(key)
        if old and new and old != new and _is_the_processors_doing(key, baseline, run):
            found.append(Ruling(key, Verdict.INCOMPARABLE, f"{old} in the baseline, {new} here"))
        else:
            found.append(Ruling(key, *_rule(old, new), old.kinds if old else ()))
    return found


def _rule(old: Standing | None, new: Standing | None) -> tuple[Verdict, str]:
    if new is None:
        return Verdict.REGRESSED, "vanished from the run"
    if old is None:
        if new.failed or (new.outcome == "not-run" and "dry-run" not in new.causes):
            return Verdict.REGRESSED, f"is new, and {'fails' if new.failed else 'was not run'}: {new}"
        return Verdict.CHANGED, f"is new: {new}"
    if why := _regression(old, new) or _weakening(old, new):
        return Verdict.REGRESSED, why
    if why := _improvement(old, new):
        return Verdict.IMPROVED, why
    if old != new:
        is_visible = str(old) != str(new)
        return Verdict.CHANGED, f"was {old}, now {new}" if is_visible else f"is {new}, with other findings or causes"
    return (Verdict.KNOWN, str(new)) if new.failed else (Verdict.SAME, "")


def _regression(old: Standing, new: Standing) -> str | None:
    if old.outcome == "pass" != new.outcome:
        return f"passed, now {new}"
    if new.outcome in ("not-run", "absent") and new.outcome != old.outcome:
        return f"was {old}, now {new}"
    if new.failed and not old.failed:
        return f"was {old}, now fails: {new}"
    if old.failed and new.outcome != "pass" and (gained := [kind for kind in new.kinds if kind not in old.kinds]):
        return f"was {old}, and has gained a finding: {listed(gained)}"
    return None


def _weakening(old: Standing, new: Standing) -> str | None:
    if EVIDENCE.index(new.evidence) > EVIDENCE.index(old.evidence):
        return f"evidence is weaker: was {old.evidence}, now {new.evidence}"
    for check, loss in _LOST_CHECKS.items():
        if check in old.checks and check not in new.checks:
            return f"evidence is weaker: {loss}"
    for cause in strength_of(new.evidence, new.causes).unchecked:
        if cause not in old.causes and old.outcome == "pass":
            return f"evidence is weaker: {CAUSES[cause].unchecked}"
    return None


def _improvement(old: Standing, new: Standing) -> str | None:
    if new.outcome == "pass" != old.outcome:
        return f"was {old}, now passes" + ("" if new.evidence == "kernel" else f" ({new.evidence})")
    if new.evidence != old.evidence:
        return f"evidence is stronger: was {old.evidence}, now {new.evidence}"
    if new.failed and (lost := [kind for kind in old.kinds if kind not in new.kinds]):
        return f"is still {new}, but has lost a finding: {listed(lost)}"
    if gained := [check for check in new.checks if check not in old.checks]:
        return f"is now checked for more: {listed(gained)}"
    return None


def _is_the_processors_doing(key: CellKey, *sides: Snapshot) -> bool:
    """Whether one side could not run the cell for want of AVX-512, and the other may have had it."""
    first, second = (side.avx512 for side in sides)
    if first == second and first is not None:
        return False
    for side in sides:
        standing = side.cells[key]
        # The static modes take bfloat16 kernels from oneDNN, which has them only with AVX-512.
        wants_onednn = (key.dtype, side.device, standing.outcome) == ("bfloat16", "cpu", "blocked")
        wants_onednn = wants_onednn and key.mode != DYNAMIC and "no-kernel" in standing.causes and first != second
        if not side.avx512 and (wants_onednn or "cpu-instruction" in standing.causes):
            return True
    return False
