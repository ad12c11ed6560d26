"""All that a terminal can show of a report, for `--verbose`."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment

from .._data.modes import mode_title
from .._data.results import FAILURES, Cell, Phase, is_of_variants
from .._data.text import counted, shortened
from .._sources.call_syntax import PLACE_MARK
from .._sources.stored_cells import is_users_code
from . import summary
from .blockers import Blocker, by_sentence
from .changes import CellChange
from .coverage import left_out, unrun_kernels
from .model import Report, Run
from .terminal import DETAIL_LINES, Line, paragraph, span, table

TALLY_WIDTH = 6
MODE_WIDTH = 2 * (TALLY_WIDTH + 2)
NAME_WIDTH = 30  # the modes go into a further table before a name has less
_PHASES: tuple[Phase, ...] = ("forward", "backward")
_VARIANT_NOTE = "It shows only {}. If your code never does that, leave it out with --no-variants."
_CHANGE_STYLES = {"worse": "red", "better": "green"}


def everything(report: Report, width: int) -> Iterator[Line]:
    for run in report.runs:
        failures, blocked = summary.failure_groups(run.results.cells), summary.blocked_groups(run.results.cells)
        parts = {
            "Changes since the run before": [
                line
                for change in run.all_changes
                for line in paragraph(change_text(change), width, _CHANGE_STYLES.get(change.direction, ""), indent=2)
            ],
            "Cells that pass": _matrix(run, width),
            "Status (evidence) and causes": [line for name in run.ops for line in _status(run, name, width)],
            "Findings": [line for group in failures for line in _whole_finding(group, width)],
            "Blocked cells": [line for group in blocked for line in finding(group, width, indent=2)],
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
    return f"{change.direction}: {change.key} {change.why}"


def finding(group: summary.Group, width: int, *, indent: int, most: int | None = None) -> list[Line]:
    """`most` is for each of its sentences."""
    cell, blocks = group.cell, group.finding.blocks
    first, *rest = group.finding.message.split("\n")
    change = {"new": "new", "same": "as in the recording"}.get(group.finding.change)
    tags = "; ".join(filter(None, [*(it for it in cell.causes if blocks or it == "flaky"), change, group.extent]))
    lines = paragraph(f"{cell.id}  {first}" + (f"  ({tags})" if tags else ""), width, indent=indent, most=most)
    head, mark, tail = lines[0][0].text.partition(cell.id)
    lines[0] = [span(head), span(mark, "yellow" if blocks else "red"), span(tail)]
    for text in rest[:most]:
        lines += paragraph(text, width, indent=indent + 2, hang=0, most=most)
    if is_of_variants(group.finding.variants) and not blocks and is_users_code(cell):
        lines += paragraph(_VARIANT_NOTE.format(group.finding.variants[0]), width, indent=indent + 2, hang=0)
    if places := [it.place for it in group.cells if it.place]:
        lines += paragraph(f"Called at {', '.join(dict.fromkeys(places))}", width, indent=indent + 2, most=most)
    if cell.call and not blocks:
        lines += paragraph(
            shortened(cell.call.partition(PLACE_MARK)[0], 300), width, "dim", indent=indent + 2, most=most
        )
    return lines


def traceback(group: summary.Group, width: int, *, indent: int) -> list[Line]:
    last = group.finding.detail.splitlines()[-DETAIL_LINES:] if group.finding.kind in ("crash", "timeout") else []
    return [line for text in last for line in paragraph(text, width, "dim", indent=indent, most=2)]


def _whole_finding(group: summary.Group, width: int) -> list[Line]:
    difference = group.cell.first_difference
    lines = finding(group, width, indent=2) + traceback(group, width, indent=4)
    return lines + (paragraph(str(difference), width, indent=4) if difference else [])


def _status(run: Run, name: str, width: int) -> list[Line]:
    notes = run.notes(name)
    return paragraph(f"{name}  {summary.status_with_evidence(run.ops[name])}{notes and ': '}{notes}", width, indent=2)


def _matrix(run: Run, width: int) -> list[Line]:
    lines: list[Line] = []
    step = max((width - NAME_WIDTH) // MODE_WIDTH, 1)
    for start in range(0, len(run.modes), step):
        modes = run.modes[start : start + step]
        rows = [
            [span(""), *(span(text, "bold") for mode in modes for text in ("", shortened(mode_title(mode), 10)))],
            [span("  op", "bold"), *(span(text, "bold") for _ in modes for text in ("fwd", "bwd"))],
        ]
        rows += [
            [span(f"  {name}"), *(_tally(cells, mode, phase) for mode in modes for phase in _PHASES)]
            for name, cells in sorted(run.cells.items())
        ]
        lines += table(rows, width)
    legend = "fwd: forward. bwd: backward. ~: Paddle's own kernel did not run, or something was not checked."
    return lines and lines + paragraph(legend, width, "dim", indent=2, hang=0)


def _tally(cells: Sequence[Cell], mode: str, phase: Phase) -> Segment:
    tally = summary.tally(cells, mode, phase)
    styles = {"pass": "cyan" if tally.is_weak else "green", "blocked": "yellow"}
    return span(str(tally), "red" if tally.worst in FAILURES else styles.get(tally.worst, "dim"))


def _blockers(blockers: Sequence[Blocker], width: int) -> Iterator[Line]:
    for text, members in by_sentence(blockers).items():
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
