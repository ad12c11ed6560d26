"""What `pirmatrix run` prints when the run has ended."""

import sys
from collections.abc import Iterator
from pathlib import Path

from .._data.results import Results
from .._data.text import counted
from .._judging.judges import recording
from .._judging.status import is_fault
from .._report.model import build_report
from .._report.overview import overview
from .._report.terminal import Line, console_for, paragraph, print_lines
from .._report.totals import next_commands, totals
from .progress import ProgressPrinter


def print_run(results: Results, path: Path, record: Path | None, printer: ProgressPrinter, verbose: bool) -> None:
    console = console_for(sys.stdout)
    width = console.width
    report = build_report({str(path): results})
    (run,) = report.runs
    tail: list[Line] = [[]]
    for text, style in _notes(results, record):
        tail += paragraph(text, width, style)
    tail += totals(run, f"{counted(len(run.ops), 'op')}: {run.counts['migrated']:,} migrated", width)
    tail += paragraph(f"Results: {path}", width, "dim")
    if printer.can_resume:
        tail += paragraph("To carry on, repeat the command with --resume.", width, "yellow")
    elif path.is_file():
        worst = (fault.cell for fault in run.faults if is_fault(fault.cell))
        tail += next_commands([path], width, verbose=verbose, fault=next(worst, None))
    print_lines(console, [*overview(report, width, verbose=verbose), *tail])


def _notes(results: Results, record: Path | None) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    if results.selection.recordings:
        lines = list(recording.tally(results.cells))
        yield from ((line, "yellow" if len(lines) > 1 else "") for line in lines)
    if record:
        yield (f"Recorded in {record}", "dim") if results.complete else (f"{record} was not written.", "yellow")
    if results.refused:
        yield f"{counted(len(results.refused), 'line')} of the calls could not be run.", "yellow"
