"""In a terminal: a fault, a blocked cell, and all else that `--verbose` shows."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment

from .._cases.call_syntax import PLACE_MARK
from .._data.modes import mode_title
from .._data.results import FAILURES, Cell, Phase
from .._data.text import counted, shortened
from . import summary
from .blockers import Blocker, by_sentence
from .changes import DIRECTIONS, CellChange
from .coverage import left_out, unrun_kernels
from .faults import wording
from .faults.grouping import Fault
from .model import Report, Run
from .terminal import DETAIL_LINES, Line, led_by, paragraph, span, table

TALLY_WIDTH = 6
MODE_WIDTH = 2 * (TALLY_WIDTH + 2)
NAME_WIDTH = 30  # the modes go into a further table before a name has less
_PHASES: tuple[Phase, ...] = ("forward", "backward")
MAX_CALL = 300
_CHANGE_STYLES = {"worse": "red", "failing": "red", "better": "green"}


def everything(report: Report, width: int) -> Iterator[Line]:
    for run in report.runs:
        groups, earlier = summary.blocked_groups(run.results.cells), [] if run is report.runs[-1] else run.faults
        parts = {
            "Changes since the run before": [
                line
                for change in run.all_changes
                for line in paragraph(change_text(change), width, _CHANGE_STYLES.get(change.direction, ""), indent=2)
            ],
            "Cells that pass": _matrix(run, width),
            "Status (evidence) and causes": [line for name in run.ops for line in _status(run, name, width)],
            "Faults": [line for it in earlier for line in fault(it, width, verbose=True)],
            "Blocked cells": [line for group in groups for line in blocked(group, width, indent=2)],
            "Blockers": list(_blockers(run.blockers, width)),
            "What the source says": list(_source(run, width)),
            "Not tested": list(_untested(run, width)),
        }
        for heading, lines in parts.items():
            if lines:
                yield []
                yield from paragraph(f"{heading}: {run.label}" if len(report.runs) > 1 else heading, width, "bold")
                yield from lines
    if report.caveat:
        yield []
        yield from paragraph(report.caveat, width, "dim", hang=0)


def change_text(change: CellChange) -> str:
    return f"{DIRECTIONS[change.direction]}: {change.key} {change.why}"


def fault(found: Fault, width: int, *, verbose: bool) -> Iterator[Line]:
    cell, finding = found.cell, found.finding
    yield from led_by(found.origin, "bold red", wording.sentence(found), width)
    reach = wording.reach(found, None if verbose else wording.MAX_OPS) if len(found.ops) > 1 else ""
    # The whole message of a wrong number says how many are wrong, and where.
    proof = summary.in_one_line(finding.message) if verbose else wording.proof(found)
    for text in f"{proof} {reach}", *wording.notes(found):
        yield from paragraph(text, width, indent=4, hang=0)
    yield from paragraph(cell.id, width, "dim", indent=4)
    if call := cell.call.partition(PLACE_MARK)[0] if verbose or cell.occurrence else "":
        yield from paragraph(shortened(call, MAX_CALL), width, "dim", indent=4)
    for text in finding.detail.splitlines()[-DETAIL_LINES:] if verbose and finding.kind in ("crash", "timeout") else ():
        yield from paragraph(text, width, "dim", indent=6)


def blocked(group: summary.Group, width: int, *, indent: int) -> list[Line]:
    first, *rest = group.finding.message.split("\n")
    tags = "; ".join(filter(None, [*group.cell.causes, group.extent]))
    lines = led_by(group.cell.id, "yellow", first + f"  ({tags})" * bool(tags), width, indent=indent)
    return lines + [line for text in rest for line in paragraph(text, width, indent=indent + 2, hang=0)]


def _status(run: Run, name: str, width: int) -> list[Line]:
    notes = run.notes(name)
    return paragraph(f"{name}  {summary.status_with_evidence(run.ops[name])}{notes and ': '}{notes}", width, indent=2)


def _matrix(run: Run, width: int) -> list[Line]:
    lines: list[Line] = []
    step = max((width - NAME_WIDTH) // MODE_WIDTH, 1)
    for start in range(0, len(run.modes), step):
        modes = run.modes[start : start + step]
        rows = [
            [span(""), *(span(text, "bold") for mode in modes for text in ("", mode_title(mode)))],
            [span("  op", "bold"), *(span(text, "bold") for _ in modes for text in ("fwd", "bwd"))],
        ]
        rows += [
            [span(f"  {name}"), *(_tally(cells, mode, phase) for mode in modes for phase in _PHASES)]
            for name, cells in sorted(run.cells.items())
        ]
        lines += table(rows)
    legend = "fwd: forward. bwd: backward. ~: Paddle's own kernel did not run, or something was not checked."
    return lines and lines + paragraph(legend, width, "dim", indent=2, hang=0)


def _tally(cells: Sequence[Cell], mode: str, phase: Phase) -> Segment:
    tally = summary.tally(cells, mode, phase)
    styles = {"pass": "cyan" if tally.is_weak else "green", "blocked": "yellow"}
    return span(str(tally), "red" if tally.worst in FAILURES else styles.get(tally.worst, "dim"))


def _blockers(blockers: Sequence[Blocker], width: int) -> Iterator[Line]:
    for text, members in by_sentence(blockers):
        yield from paragraph(text, width, indent=2, hang=0)
        for blocker in (it for it in members if it.ops != [it.name]):
            blocked = f"{blocker.name} blocks {counted(len(blocker.ops), 'op')}: {', '.join(blocker.ops)}"
            yield from paragraph(blocked, width, indent=4)
        if own := [it.name for it in members if it.ops == [it.name]]:
            yield from paragraph(f"Kernels that block only the op of their name: {', '.join(own)}", width, indent=4)


def _source(run: Run, width: int) -> Iterator[Line]:
    for row in run.source_rows:
        yield from paragraph(f"{row.name}  {row.text}", width, "cyan" if row.answer == "phi" else "yellow", indent=2)
        yield from paragraph(row.details, width, "dim", indent=4, hang=0)
    for note in run.source_notes:
        yield from paragraph(note, width, indent=2, hang=0)


def _untested(run: Run, width: int) -> Iterator[Line]:
    found = run.coverage
    lists = {it.namespace: it.untested for it in found}
    lists |= {f"Left out ({why})": names for why, names in left_out(found).items()}
    lists["Kernels that never ran"] = unrun_kernels(run.results) if found else []
    lists["Fused functions that no op covers"] = [name.rpartition(".")[2] for name in run.results.uncovered]
    for lead, names in lists.items():
        if names:
            yield from paragraph(f"{lead}: {', '.join(names)}", width, indent=2)
