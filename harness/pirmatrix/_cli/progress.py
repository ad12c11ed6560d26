"""Following a run as it goes, and making results of whatever it finished."""

from __future__ import annotations

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from .._data.errors import UsageError
from .._data.plan import Plan
from .._data.results import Cell, Results, Selection, Shards
from .._data.text import counted
from .._judging.cells import unrun_cell
from .._judging.status import verdicts
from .._report.terminal import plain
from .._run.crew import Crew
from .._run.orders import Hello
from .._run.scheduler import schedule
from .resuming import Ledger


def run_with_progress(
    console: Console, ledger: Ledger, crew: Crew, selection: Selection, shards: Shards | None, covered: set[str]
) -> tuple[Results, str | None]:
    """The results, and why the run stopped early if it did."""
    plan, follower = ledger.plan, _Follower(console, ledger)
    remaining = Plan(plan.settings, [job for job in plan.jobs if job.id not in ledger.cells])
    try:
        stopped = schedule(remaining, ledger.files, crew, follower)
    finally:
        follower.progress.stop()
    if follower.hello is None:
        raise UsageError(f"no cell was run: {stopped}")
    settings, device = plan.settings, follower.hello.device
    cells = [
        cell
        for job in plan.jobs
        for cell in ledger.cells.get(job.id) or [unrun_cell(job, mode, "interrupted") for mode in settings.modes]
    ]
    processors = ledger.processors or {follower.hello.avx512}
    results = Results(
        build=follower.hello.build,
        device=device,
        avx512=next(iter(processors)) if len(processors) == 1 else None,
        dry_run=settings.dry_run,
        seed=settings.seed,
        complete=stopped is None,
        shards=shards,
        selection=selection,
        uncovered=[name for name in follower.hello.fused_functions if name not in covered],
        ops=verdicts(cells, device, shards),
        cells=cells,
    )
    return results, stopped


class _Follower:
    def __init__(self, console: Console, ledger: Ledger) -> None:
        self.console, self.plan, self.ledger = console, ledger.plan, ledger
        self.hello: Hello | None = None
        earlier = [cell for cells in ledger.cells.values() for cell in cells]
        self.failures = sum(cell.failed for cell in earlier)
        self.total = len(self.plan.jobs) * len(self.plan.settings.modes)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self.progress = Progress(
            *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        )
        self.task = self.progress.add_task("", total=self.total, completed=len(earlier))

    def started(self, hello: Hello) -> None:
        remark = self.ledger.start(hello)
        self.hello = hello
        facts = f"commit {hello.build.commit[:10]}, seed {self.plan.settings.seed}, {counted(self.total, 'cell')}"
        where = hello.device + (":" + ",".join(map(str, hello.cards)) if hello.cards else "")
        where += ", dry run" if self.plan.settings.dry_run else ""
        self.console.print(plain(f"{hello.build} on {where}", "bold"), plain(f"({facts})", "dim"), soft_wrap=True)
        for note in filter(None, (*hello.notes, remark)):
            self.warn(note)
        self.progress.start()

    def finished(self, cells: list[Cell]) -> None:
        if remark := self.ledger.add(cells):
            self.warn(remark)
        self.failures += sum(cell.failed for cell in cells)
        self.progress.update(self.task, advance=len(cells), description=f"{self.failures} failed  {cells[0].op}")

    def warn(self, text: str) -> None:
        self.console.print(plain(text, "yellow"), soft_wrap=True)
