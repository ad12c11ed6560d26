"""The report as text, in colour on a terminal."""

import os
from typing import TextIO

from rich.console import Console
from rich.text import Text

from ..._data.text import counted, shortened
from .. import summary, terminal
from ..model import MISSING, Report, Run
from ..terminal import STATUS_STYLES, plain

MAX_NAMED_OPS = 12
MAX_NAME = 48
FILE_WIDTH = 160


def write(report: Report, file: TextIO) -> None:
    width = None if file.isatty() or "COLUMNS" in os.environ else FILE_WIDTH
    console = Console(file=file, width=width, markup=False, highlight=False, emoji=False)
    _print_answer(console, report)
    for run in report.runs:
        _print_blockers(console, run)
        terminal.print_source(console, run.results, f" for {run.label}")
    if report.caveat:
        console.print(f"\n{report.caveat}", style="dim")
    if len(report.runs) > 1:
        _print_side_by_side(console, report)
    for run in report.runs:
        if run.ops:
            console.print(plain(f"\n{run.label}", "bold"), plain(f"({run.facts})", "dim"))
            terminal.print_matrix(console, run.results, everything=True)
        terminal.print_groups(console, "Findings", "red", summary.failure_groups(run.results.cells), everything=True)
        terminal.print_uncovered(console, run.results)
    if len(report.op_names) * len(report.runs) > console.height // 2:  # the answer has scrolled away
        console.print()
        _print_answer(console, report)


def _print_answer(console: Console, report: Report) -> None:
    for run in report.runs:
        headline = Text(run.headline)
        for status, style in STATUS_STYLES.items():
            headline.highlight_regex(rf"\b[1-9][\d/]* (ops )?{status}", style)
        console.print(plain(run.label, "bold"), headline, sep=": ", soft_wrap=True)
        for warning in run.warnings:
            console.print(f"WARNING: {warning}", style="bold red", soft_wrap=True)


def _print_blockers(console: Console, run: Run) -> None:
    if run.blockers:
        console.print(plain(f"\nBlockers in {run.label}", "bold"))
    for blocker in run.blockers:
        more = len(blocker.ops) - MAX_NAMED_OPS
        ops = ", ".join(blocker.ops[:MAX_NAMED_OPS]) + (f" and {more:,} more" if more > 0 else "")
        causes = f" ({', '.join(blocker.causes)})" if blocker.kernel else ""
        count = f"{counted(len(blocker.ops), 'op'):>7}  "
        console.print(Text.assemble(count, plain(blocker.name, "yellow"), plain(causes)), soft_wrap=True)
        for text in plain(blocker.why), plain(f"Holds up {ops}", "dim"), Text(f"Next: {blocker.next_step}"):
            for line in text.wrap(console, max(console.width - len(count), 20)):
                line.rstrip()
                console.print(Text(" " * len(count)) + line)


def _print_side_by_side(console: Console, report: Report) -> None:
    console.print(f"\nSide by side: the status differs for {counted(len(report.changed), 'op')} (*)", style="bold")
    rows = [[plain(text, "bold") for text in ("  op", *(run.label for run in report.runs))]]
    for name in report.op_names:
        flag = "*" if name in report.changed else " "
        rows.append([plain(f"{flag} {shortened(name, MAX_NAME)}"), *(_status(run, name) for run in report.runs)])
    widths = [max(text.cell_len for text in column) for column in zip(*rows, strict=True)]
    for row in rows:
        for text, width in zip(row[:-1], widths, strict=False):
            text.pad_right(width - text.cell_len)
        console.print(Text("  ").join(row), soft_wrap=True)


def _status(run: Run, name: str) -> Text:
    op = run.ops.get(name)
    return Text(summary.status_with_evidence(op), STATUS_STYLES.get(op.status, "")) if op else Text(MISSING, "dim")
