"""The report as text, in colour on a terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from ..model import Report
from ..overview import overview
from ..terminal import Line, console_for, paragraph, print_lines
from ..totals import next_commands, totals


def write(report: Report, file: TextIO, paths: Sequence[Path] = (), *, verbose: bool = False) -> None:
    """`paths` are the results files, for the commands to run next."""
    console = console_for(file)
    width = console.width
    head: list[Line] = []
    tail: list[Line] = [[]]
    for number, run in enumerate(report.runs):
        is_brief = not verbose and run is not report.runs[-1]
        warnings = [line for text in run.warnings for line in paragraph(f"WARNING: {text}", width, "bold red")]
        if not is_brief:
            head += paragraph(f"{run.label} ({run.facts})", width, "bold") + warnings
        tail += totals(run, f"{run.label}: {run.score} ops migrated", width, is_brief=is_brief)
        if number:
            tail += paragraph(f"Since the run before: {run.changes_headline}.", width, indent=2)
        tail += warnings  # the first lines may have scrolled away
    tail += next_commands(paths, width, verbose=verbose)
    body = overview(report, width, verbose=verbose)
    print_lines(console, [*head, *body, *tail])
