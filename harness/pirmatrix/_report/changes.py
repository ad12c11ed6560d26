"""What changed between two runs, cell by cell. The gate's rules decide, with the earlier run as the baseline."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .._data.results import Cell, Finding, Results
from .._gate.baseline import baseline_of
from .._gate.records import CellKey, key_of
from .._gate.rules import CellComparison, Change, compare_run

Direction = Literal["worse", "failing", "retired", "better", "different"]
DIRECTIONS: dict[Direction, str] = {  # each with its words
    "worse": "regressed",
    "failing": "new and failing",
    "retired": "without legacy support now",
    "better": "better",
    "different": "different",
}
_DIRECTION_OF: dict[Change, Direction] = {
    Change.REGRESSED: "worse",
    Change.IMPROVED: "better",
    Change.CHANGED: "different",
}
_RETIRED = {"legacy-retired", "no-legacy-op"}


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
    changes = []
    for one in compare_run(later, baseline_of(earlier)):
        cell = cells.get(one.cell)
        is_old_fault = cell and cell.change == "same" and later.recorded == earlier.build
        if one.change in _DIRECTION_OF and not is_old_fault:
            changes.append(CellChange(one.cell, _direction(one, cell), one.why, cell, one.finding))
    for change in sorted(changes, key=lambda it: rank_of(it.direction)):
        found.setdefault(change.key.op, []).append(change)
    return found


def rank_of(direction: Direction) -> int:
    return list(DIRECTIONS).index(direction)


def _direction(comparison: CellComparison, cell: Cell | None) -> Direction:
    """The gate fails on the first three alike. A reader needs to know which of them worked before."""
    old, direction = comparison.old, _DIRECTION_OF[comparison.change]
    if cell is None or direction != "worse":
        return direction
    if old is None or old.outcome == "absent":
        return "failing" if cell.failed else "different"
    return "retired" if not cell.failed and _RETIRED.intersection(cell.causes) else "worse"


def count_changes(changes: Iterable[CellChange]) -> dict[Direction, int]:
    """In the order of DIRECTIONS, without zeros."""
    counts = Counter(change.direction for change in changes)
    return {direction: counts[direction] for direction in DIRECTIONS if counts[direction]}


def changes_text(changes: Iterable[CellChange]) -> str:
    """Such as "4 regressed, 1 better"."""
    return ", ".join(f"{count:,} {DIRECTIONS[direction]}" for direction, count in count_changes(changes).items())
