"""Cells in brief: tallies, notes on a status, and blocked cells in groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._data.modes import PIR, mode_title
from .._data.results import (
    EVIDENCE,
    OUTCOMES,
    STATUSES,
    Cell,
    Evidence,
    Finding,
    OpVerdict,
    Outcome,
    Phase,
    Results,
)
from .._data.text import counted, listed, shortened
from .._judging.exceptions import lacking
from .._judging.judges import judge_named
from .._judging.judges.recording import why_uncompared
from .._judging.strength import strength_of
from . import source

CHECKED, GRADIENTS_CHECKED, MODES_AGREE = _INDEPENDENCE = (
    "checked independently",
    "with only gradients checked",
    "where only the modes agree",
)
NO_REFERENCE = "no reference"
MANY_OPS = 100  # a larger report has no row for each op
ATTENTION = ("diverged", "blocked", "unverified", "migrated", "absent")
_STAND_IN_NOTES = {"verified": "passes with a stand-in", "faulty": "fails with a stand-in"}


@dataclass(frozen=True)
class Tally:
    """One op in one mode, forward or backward."""

    passed: int
    total: int
    worst: Outcome
    is_weak: bool  # some pass was not a full one

    def __str__(self) -> str:
        return f"{'~' if self.is_weak else ''}{self.passed}/{self.total}" if self.total else "-"


@dataclass(frozen=True)
class Mark:
    """One op in one mode."""

    passed: int
    total: int
    worst: Outcome
    rest: str  # how many cells had each other outcome, worst first
    evidence: Evidence  # the weakest among the passes, or if none passed, the strongest
    is_full: bool  # every pass is

    def __str__(self) -> str:
        if not self.passed:
            return f"0/{self.total}, {self.rest}{evidence_suffix(self.evidence)}"
        return ", ".join(filter(None, [f"{self.passed}/{self.total} ({self.evidence})", self.rest]))


@dataclass(frozen=True)
class Group:
    """Cells of one op that are blocked alike. `cell` and `finding` are its example."""

    cell: Cell
    finding: Finding
    cells: list[Cell]

    @property
    def extent(self) -> str:
        """Where else it shows, or nothing."""
        if len(self.cells) == 1:
            return ""
        modes = ", ".join(dict.fromkeys(mode_title(cell.mode) for cell in self.cells))
        return f"{len(self.cells):,} cells: {modes}"


def title(results: Results) -> str:
    return f"{results.build} on {results.device}" + (", dry run" if results.dry_run else "")


def status_counts(results: Results) -> dict[str, int]:
    counts = Counter(op.status for op in results.ops)
    return {status: counts[status] for status in STATUSES if counts[status] or status != "absent"}


def status_totals(results: Results) -> dict[str, str]:
    """Such as "3 diverged", by status. The count of blocked ops does not hide PIR's faults among them."""
    totals = {status: f"{count} {status}" for status, count in status_counts(results).items()}
    if faulty := sum(op.status == "blocked" and PIR in op.faulty_modes for op in results.ops):
        totals["blocked"] += f" ({faulty} with a PIR fault or crash)"
    totals["migrated"] += independence_counts(results)
    return totals


def independence_counts(results: Results) -> str:
    return f" ({parts})" if (parts := independence_parts(results)) else ""


def independence_parts(results: Results) -> str:
    """For the migrated ops, unless all were checked independently."""
    counts = Counter(independence(op) for op in results.ops if op.status == "migrated")
    parts = (f"{counts[kind]} {kind}" for kind in _INDEPENDENCE if counts[kind])
    return ", ".join(parts) if counts.keys() - {CHECKED} else ""


def independence(op: OpVerdict) -> str:
    """Modes that agree may all be wrong. Differences judge gradients, and say nothing of outputs."""
    if op.has_reference or any(judge_named(name).judges_outputs for name in op.judges):
        return CHECKED
    return GRADIENTS_CHECKED if op.judges else MODES_AGREE


def cells_by_op(cells: Iterable[Cell]) -> dict[str, list[Cell]]:
    grouped: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        grouped[cell.op].append(cell)
    return grouped


def tally(cells: Sequence[Cell], mode: str, phase: Phase) -> Tally:
    own = [cell for cell in cells if cell.mode == mode]
    found = [cell.backward if phase == "backward" else cell.forward or cell.outcome for cell in own]
    outcomes = [outcome for outcome in found if outcome is not None]
    is_weak = any(
        outcome == "pass" and not strength_of(cell.evidence, cell.causes).is_full
        for cell, outcome in zip(own, found, strict=True)
    )
    return Tally(outcomes.count("pass"), len(outcomes), min(outcomes, key=OUTCOMES.index, default="not-run"), is_weak)


def mark(cells: Sequence[Cell], mode: str) -> Mark | None:
    own = [cell for cell in cells if cell.mode == mode]
    if not own:
        return None
    counts = Counter(cell.outcome for cell in own)
    outcomes = sorted(counts, key=OUTCOMES.index)
    rest = ", ".join(f"{counts[outcome]} {outcome}" for outcome in outcomes if outcome != "pass")
    passes = [cell.evidence for cell in own if cell.outcome == "pass"]
    strongest = min((cell.evidence for cell in own), key=EVIDENCE.index)
    return Mark(
        len(passes),
        len(own),
        outcomes[0],
        rest,
        max(passes, key=EVIDENCE.index, default=strongest),
        all(strength_of(it.evidence, it.causes).is_full for it in own),
    )


def evidence_suffix(evidence: Evidence) -> str:
    return "" if evidence == "none" else f" ({evidence})"


def status_with_evidence(op: OpVerdict) -> str:
    return op.status + (
        " (no evidence)" if (op.status, op.evidence) == ("migrated", "none") else evidence_suffix(op.evidence)
    )


def notes(op: OpVerdict, cells: Sequence[Cell], is_pir_alone: bool) -> list[str]:
    """What qualifies a status, most important first."""
    said = [*op.causes, *([_STAND_IN_NOTES[op.with_stand_ins]] if op.with_stand_ins else [])]
    said += filter(None, [uncompared_note(cells), source.op_note(op)])
    on_pir = {PIR, *(cell.mode for cell in cells if cell.is_pir)}
    others = ", ".join(mode for mode in op.faulty_modes if mode not in on_pir)
    if op.status == "diverged":
        if others:
            said.append(f"also {others}")
        elif is_pir_alone:
            said.append("PIR alone")
    elif op.faulty_modes:
        said.append(f"faults: {', '.join(map(mode_title, op.faulty_modes))}")
    return [*said, *filter(None, [sot_note(cells)]), *check_notes(op)]


def sot_note(cells: Sequence[Cell]) -> str:
    breaks = max((cell.graph_breaks for cell in cells), default=0)
    return f"sot fell back to Python {counted(breaks, 'time')}" if breaks else ""


def uncompared_note(cells: Sequence[Cell]) -> str:
    return next((why_uncompared(cell) for cell in cells if cell.is_uncompared), "")


def check_notes(op: OpVerdict) -> list[str]:
    """What was not checked."""
    said = ["a PIR cell passed, and ran no kernel"] if op.status == "unverified" and not op.causes else []
    said += [gradient_note(op)] * bool(op.without_gradient)
    if not op.has_reference:
        said.append(NO_REFERENCE)
        if op.judges:
            said.append(f"{'gradients ' * (independence(op) != CHECKED)}checked by {listed(op.judges)}")
        elif op.status == "migrated":
            said.append("only the modes agree")
    if op.gaps:
        said.append(f"no mode runs {' or '.join(op.gaps)}")
    return said


def gradient_note(op: OpVerdict) -> str:
    return f"no gradient for {shortened(listed(op.without_gradient), 60)}" if op.without_gradient else ""


def in_one_line(message: str) -> str:
    """A message's lines are sentences or clauses, and not all of them end with a mark."""
    text, *rest = [" ".join(line.split()) for line in message.splitlines() if line.strip()] or [""]
    for line in rest:
        text += ("" if text[-1] in ".,:;!?" else "." if line[0].isupper() else ",") + f" {line}"
    return text


def blocked_groups(cells: Iterable[Cell]) -> list[Group]:
    members: dict[tuple[str, ...], list[tuple[Cell, Finding]]] = defaultdict(list)
    for cell in cells:
        if cell.outcome != "absent" and (finding := _blocker(cell)):
            key = (cell.op, finding.kind, *cell.causes[:1], cell.kernel.name if cell.kernel else "")
            members[key].append((cell, finding))
    return sorted(map(_group, members.values()), key=lambda group: not group.cell.is_pir)


def _blocker(cell: Cell) -> Finding | None:
    finding = next((finding for finding in cell.findings if finding.blocks), None)
    if finding is None and cell.stand_ins and cell.kernel:
        return Finding("stand-in", f"{lacking(cell.kernel, 'cpu', None)} A stand-in ran in its place.", blocks=True)
    return finding


def _group(members: Sequence[tuple[Cell, Finding]]) -> Group:
    cell, finding = min(members, key=lambda it: not it[0].is_pir)
    return Group(cell, finding, list({member.id: member for member, _ in members}.values()))
