"""Showing a run as it goes."""

import contextlib
import sys
import threading
import time

from .._data.plan import Settings
from .._data.reach import Reached
from .._data.results import Cell, Refusal
from .._data.text import counted, printable
from .._run.messages import Listener, NodeInfo

MAX_REFUSALS = 100
LOG_SECONDS = 30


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

    def reached(self, reached: Reached) -> None:
        from .._report.reach import reach_lines
        from .._report.terminal import console_for

        self._console = console_for(sys.stdout)
        for line in reach_lines(reached, self._verbose):
            self._say(line, "")

    def selected(self, total: int, resumed: list[Cell]) -> None:
        # Only now, so that rich loads while the nodes import Paddle.
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

        from .._report.terminal import console_for

        self._total, self._done, self._failures = total, len(resumed), sum(cell.failed for cell in resumed)
        console = self._console = console_for(sys.stdout)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("", total=total, completed=len(resumed))

    def started(self, info: NodeInfo) -> None:
        where = info.device + (":" + ",".join(map(str, info.cards)) if info.cards else "")
        where += ", dry run" if self._settings.dry_run else ""
        facts = f"{info.build.short_commit}, seed {self._settings.seed}, {counted(self._total, 'cell')}"
        self._say(f"{info.build} on {where} ({facts})", "bold")
        if self._console.is_terminal and not self._console.is_dumb_terminal:
            self.enter_context(self._bar)
        else:
            # A thread, as a log should not fall silent while a cell hangs.
            ended = threading.Event()
            logger = threading.Thread(target=self._log_progress, args=(ended,), daemon=True)
            logger.start()
            self.callback(logger.join)
            self.callback(ended.set)

    def finished(self, cells: list[Cell]) -> None:
        self._done += len(cells)
        self._failures += sum(cell.failed for cell in cells)
        self._bar.update(self._task, advance=len(cells), description=f"{self._failures} failed  {cells[0].op}")

    def warn(self, text: str) -> None:
        self._say(text, "yellow")

    def stopped(self, why: str, can_resume: bool) -> None:
        self.why_stopped, self.can_resume = why, can_resume

    def _log_progress(self, ended: threading.Event) -> None:
        start = time.monotonic()
        while not ended.wait(LOG_SECONDS):
            minutes, seconds = divmod(round(time.monotonic() - start), 60)
            done = f"{self._done:,}/{counted(self._total, 'cell')} done ({100 * self._done // max(self._total, 1)}%)"
            self._console.print(f"{minutes}:{seconds:02}  {done}, {self._failures:,} failed")

    def _say(self, text: str, style: str) -> None:
        from .._report.terminal import paragraph, print_lines

        print_lines(self._console, paragraph(text, self._console.width, style))
