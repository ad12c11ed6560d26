"""What every format says, worked out once: tallies, notes on a status, and findings in groups."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._diagnosis.errors import lacking
from .._diagnosis.status import is_fault
from .._registry.plan import PIR
from .._results.schema import OUTCOMES, STATUSES, Cell, Finding, OpVerdict, Outcome, Phase, Results
from .._text import mode_name

_KINDS_WORST_FIRST = ("crash", "timeout", "value", "grad", "property", "input-changed", "missing-grad", "exception")


@dataclass(frozen=True)
class Tally:
    """One op in one mode, forward or backward."""

    passed: int
    total: int
    worst: Outcome

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}" if self.total else "-"


@dataclass(frozen=True)
class Group:
    """Cells of one op with the same finding. `cell` and `finding` are its example."""

    cell: Cell
    finding: Finding
    cells: list[Cell]

    @property
    def extent(self) -> str:
        """Where else it shows, or nothing."""
        if len(self.cells) == 1:
            return ""
        modes = ", ".join(dict.fromkeys(mode_name(cell.mode) for cell in self.cells))
        return f"{len(self.cells):,} cells: {modes}"


def title(results: Results) -> str:
    return f"{results.build} on {results.device}" + (", dry run" if results.dry_run else "")


def status_counts(results: Results) -> dict[str, int]:
    counts = Counter(op.status for op in results.ops)
    return {status: counts[status] for status in STATUSES if counts[status] or status != "absent"}


def cells_by_op(cells: Iterable[Cell]) -> dict[str, list[Cell]]:
    grouped: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        grouped[cell.op].append(cell)
    return grouped


def tally(cells: Sequence[Cell], mode: str, phase: Phase) -> Tally:
    found = [
        cell.backward if phase == "backward" else cell.forward or cell.outcome for cell in cells if cell.mode == mode
    ]
    outcomes = [outcome for outcome in found if outcome is not None]
    return Tally(outcomes.count("pass"), len(outcomes), min(outcomes, key=OUTCOMES.index, default="not-run"))


def notes(op: OpVerdict) -> list[str]:
    """What qualifies a status, most important first."""
    said = [*op.causes, *([f"wiring {op.wiring}"] if op.wiring else [])]
    others = ", ".join(mode for mode in op.faulty_modes if mode != PIR)
    if op.status == "diverged":
        said.append(f"also {others}" if others else "PIR alone")
    elif op.faulty_modes:
        said.append(f"faults: {', '.join(map(mode_name, op.faulty_modes))}")
    if op.gaps:
        said.append(f"gap: {', '.join(op.gaps)}")
    if not op.has_reference:
        said.append("no reference")
    return said


def failure_groups(cells: Iterable[Cell]) -> list[Group]:
    """Worst first: Paddle's faults before an op's own, PIR's before other modes', then by kind."""

    def rank(group: Group) -> tuple[bool, bool, int]:
        kind = group.finding.kind
        order = _KINDS_WORST_FIRST.index(kind) if kind in _KINDS_WORST_FIRST else len(_KINDS_WORST_FIRST)
        return not is_fault(group.cell), group.cell.mode != PIR, order

    members: dict[tuple[str, ...], list[tuple[Cell, Finding]]] = defaultdict(list)
    for cell in cells:
        for finding in cell.findings:
            if not finding.blocks:
                # Wrong numbers in two cases are as likely two faults as one. A wrong form is nearly always one.
                case = cell.case if finding.kind in ("value", "grad") else ""
                text = finding.message[:60] if finding.kind in ("exception", "op-bug") else ""
                members[cell.op, finding.kind, case, text].append((cell, finding))
    return sorted(map(_group, members.values()), key=rank)


def blocked_groups(cells: Iterable[Cell]) -> list[Group]:
    members: dict[tuple[str, ...], list[tuple[Cell, Finding]]] = defaultdict(list)
    for cell in cells:
        if cell.outcome != "absent" and (finding := _blocker(cell)):
            key = (cell.op, finding.kind, *cell.causes[:1], cell.kernel.name if cell.kernel else "")
            members[key].append((cell, finding))
    return sorted(map(_group, members.values()), key=lambda group: group.cell.mode != PIR)


def _blocker(cell: Cell) -> Finding | None:
    finding = next((finding for finding in cell.findings if finding.blocks), None)
    if finding is None and cell.stand_ins and cell.kernel:
        return Finding("stand-in", f"{lacking(cell.kernel, 'cpu', None)} A stand-in ran in its place.", blocks=True)
    return finding


def _group(members: Sequence[tuple[Cell, Finding]]) -> Group:
    cell, finding = min(members, key=lambda member: member[0].mode != PIR)
    return Group(cell, finding, list({member.id: member for member, _ in members}.values()))
