"""What changed between two runs, cell by cell. The gate's rules decide, with the earlier run as the baseline."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .._data.results import Cell, Finding, Results
from .._gate.baseline import baseline_of
from .._gate.records import CellKey, key_of
from .._gate.rules import Change, compare_run

Direction = Literal["worse", "better", "different"]
DIRECTIONS: tuple[Direction, ...] = ("worse", "better", "different")
_DIRECTION_OF: dict[Change, Direction] = {
    Change.REGRESSED: "worse",
    Change.IMPROVED: "better",
    Change.CHANGED: "different",
}


class CellChange(NamedTuple):
    key: CellKey  # str(key) is the cell's id
    direction: Direction  # "different" is neither better nor worse
    why: str  # the gate's words, which follow the id: "passed, now blocked (legacy-retired)"
    cell: Cell | None  # in the later run. None if that run lacks it
    finding: Finding | None  # the one that best shows what is new


def changes_between(earlier: Results, later: Results) -> dict[str, list[CellChange]]:
    """By op, worse ones first. An op with no change is left out, as is a cell that only one processor could run."""
    cells = {key_of(cell): cell for cell in later.cells}
    found: dict[str, list[CellChange]] = {}
    compared = compare_run(later, baseline_of(earlier))
    for kind, direction in _DIRECTION_OF.items():
        for one in compared:
            cell = cells.get(one.cell)
            is_old_fault = cell and cell.change == "same" and later.recorded == earlier.build
            if one.change is kind and not is_old_fault:
                change = CellChange(one.cell, direction, one.why, cell, one.finding)
                found.setdefault(one.cell.op, []).append(change)
    return found


def count_changes(changes: Iterable[CellChange]) -> dict[Direction, int]:
    """In the order of DIRECTIONS, without zeros."""
    counts = Counter(change.direction for change in changes)
    return {direction: counts[direction] for direction in DIRECTIONS if counts[direction]}


def changes_text(changes: Iterable[CellChange]) -> str:
    """Such as "4 worse, 1 better"."""
    return ", ".join(f"{count:,} {direction}" for direction, count in count_changes(changes).items())
