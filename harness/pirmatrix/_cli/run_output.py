"""What `pirmatrix run` prints when the run has ended."""

from pathlib import Path

from .._data.recording import recording_paths
from .._data.results import Results
from .._data.text import counted
from .._report import terminal
from .options import make_console
from .progress import ProgressPrinter


def print_run(results: Results, path: Path, record: Path | None, printer: ProgressPrinter, verbose: bool) -> None:
    asked = results.selection
    console = make_console()
    console.print()
    terminal.print_matrix(console, results, everything=verbose)
    terminal.print_findings(console, results, everything=verbose)
    terminal.print_source(console, results)
    if not (asked.ops_paths or asked.ops or asked.calls or asked.lines or asked.models):
        terminal.print_uncovered(console, results)
    console.print()
    console.print(terminal.headline(results), terminal.plain(f"Results: {path}", "dim"), sep=". ")
    if recording_paths(asked.against):
        printer.compared(results.cells)
    if record and results.complete:
        console.print(terminal.plain(f"Recorded in {record}", "dim"), soft_wrap=True)
    elif record:
        printer.warn(f"{record} was not written.")
    if results.refused:
        printer.warn(f"{counted(len(results.refused), 'line')} of the calls could not be run.")
    if printer.can_resume:
        printer.warn("To carry on, repeat the command with --resume.")
