"""The cells that a known memory fault can change by chance, from one run of the same build to the next."""

from msgspec.structs import replace

from .._data.causes import MEMORY_DAMAGE
from .._data.modes import MODES
from .._data.results import Cell
from .._judging.judges.differences import DIFFERENCES
from .records import Baseline, CellKey, CellRecord, key_of


def may_be_chance(cell: Cell, baseline: Baseline) -> bool:
    key = key_of(cell)
    if not cell.failed and cell.outcome != "pass":
        return False
    if _damages_memory(key, baseline):
        return True
    is_known_failure = any(it.failed for it in _records(key, baseline))
    if "flaky" not in cell.causes and not (is_known_failure and MEMORY_DAMAGE in cell.causes):
        return False
    of_op = (it for other, records in baseline.cells.items() if other.op == key.op for it in records.values())
    return any(map(_is_memory_fault, of_op))


def has_lost_differences_by_chance(cell: Cell, old: CellRecord, new: CellRecord, baseline: Baseline) -> bool:
    """They make the call in float64, and are skipped if that crashes. All that does not come from them has to stay."""
    return (
        old.outcome == new.outcome == "pass"
        and DIFFERENCES in cell.not_judged
        and set(old.checks) - set(new.checks) == {DIFFERENCES}
        and (old.evidence, old.compared[:1]) == (new.evidence, new.compared[:1])
        and set(new.causes) - set(old.causes) <= {"self-compared", "unjudged-gradient"}
        and _damages_memory(key_of(cell)._replace(dtype="float64"), baseline)
    )


def without_chance_crash(cell: Cell, old: CellRecord) -> Cell | None:
    """What a second worker found, if the cell is known to fail and its crash did not come again there."""
    others = [it for it in cell.findings if it.kind != "crash"]
    if old.failed and "flaky" in cell.causes and others != cell.findings and not all(it.blocks for it in others):
        return replace(cell, outcome=old.outcome, findings=others)
    return None


def _records(key: CellKey, baseline: Baseline) -> list[CellRecord]:
    return list(baseline.cells.get(key, {}).values())


def _damages_memory(key: CellKey, baseline: Baseline) -> bool:
    """Whether its case does, in any mode."""
    of_case = [it for mode in MODES for it in _records(key._replace(mode=mode), baseline)]
    crashes = any(it.outcome == "crash" for it in of_case)
    return any(MEMORY_DAMAGE in it.causes or (crashes and _varies(it, "value")) for it in of_case)


def _is_memory_fault(record: CellRecord) -> bool:
    return MEMORY_DAMAGE in record.causes or _varies(record, "value", "grad")


def _varies(record: CellRecord, *kinds: str) -> bool:
    """Wrong numbers have no size if they differed between two tries."""
    return any(it.kind in kinds and not it.error for it in record.faults)
