"""Showing a run as it goes."""

import contextlib
import sys
from collections import Counter

from .._data.plan import Settings
from .._data.results import RECORDING, Cell, Refusal
from .._data.text import counted, printable
from .._run.messages import Listener, NodeInfo
from .options import make_console

MAX_REFUSALS = 100


class ProgressPrinter(Listener, contextlib.ExitStack):
    why_stopped, can_resume = "", False

    def __init__(self, settings: Settings, verbose: bool) -> None:
        super().__init__()
        self._settings, self._verbose, self._refusals = settings, verbose, 0

    def refused(self, line: Refusal) -> None:
        self._refusals += 1
        if self._verbose or self._refusals <= MAX_REFUSALS:
            print(printable(str(line)), file=sys.stderr)
        elif self._refusals == MAX_REFUSALS + 1:
            print("More lines are refused. --verbose and the results file list them all.", file=sys.stderr)

    def selected(self, total: int, resumed: list[Cell]) -> None:
        # Only now, so that rich loads while the nodes import Paddle.
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

        self._total, self._failures = total, sum(cell.failed for cell in resumed)
        console = self._console = make_console()
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(
            *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        )
        self._task = self._bar.add_task("", total=total, completed=len(resumed))

    def started(self, info: NodeInfo) -> None:
        where = info.device + (":" + ",".join(map(str, info.cards)) if info.cards else "")
        where += ", dry run" if self._settings.dry_run else ""
        facts = f"commit {info.build.commit[:10]}, seed {self._settings.seed}, {counted(self._total, 'cell')}"
        self._console.print(printable(f"{info.build} on {where}"), style="bold", end=" ", soft_wrap=True)
        self._console.print(printable(f"({facts})"), style="dim", soft_wrap=True)
        self.enter_context(self._bar)

    def finished(self, cells: list[Cell]) -> None:
        self._failures += sum(cell.failed for cell in cells)
        self._bar.update(self._task, advance=len(cells), description=f"{self._failures} failed  {cells[0].op}")

    def warn(self, text: str) -> None:
        self._console.print(printable(text), style="yellow", soft_wrap=True)

    def compared(self, cells: list[Cell]) -> None:
        """Say what the recording judged. scripts/gate copies the lines that start like these."""
        left = [cell for cell in cells if RECORDING not in cell.judges]
        tally = f"Recording: {len(cells) - len(left):,} of {counted(len(cells), 'cell')} compared."
        self._console.print(tally, style="yellow" if left else "", soft_wrap=True)
        for why, count in Counter(it.not_judged.get(RECORDING, "this run has no result") for it in left).most_common():
            self.warn(f"Recording: {counted(count, 'cell')} not compared: {why}.")

    def stopped(self, why: str, can_resume: bool) -> None:
        self.why_stopped, self.can_resume = why, can_resume
