"""A selection as a list of tests, which run their jobs when they are first asked for a grade."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from .._data.errors import UsageError
from .._data.host import Host
from .._data.modes import modes_named
from .._data.plan import Job, Settings
from .._data.results import Cell, Refusal, Results, Selection
from .._data.text import printable
from .._gate.baseline import check_baseline, read_baseline
from .._gate.records import CellKey
from .._gate.rules import compare_cell, differing_flags, matches
from .._sources.selection import select
from . import workers
from .grading import Grade, grade


@dataclass(frozen=True)
class Test:
    id: str
    grade: Callable[[], Grade]


class Suite:
    def __init__(
        self, selection: Selection, baseline: Path | None, *, device: str, dry_run: bool, seed: int, timeout: float
    ) -> None:
        modes = modes_named(selection.modes)
        self._selection = selection
        self._baseline_path, self._baseline = baseline, read_baseline(baseline) if baseline else None
        self.refused: list[Refusal] = []
        self._jobs, op_files, _ = select(selection, self.refused.append)
        self.settings = Settings(modes, seed, device.strip(), timeout, dry_run, selection.stand_ins, op_files)
        self._host: Host | UsageError | None = None
        self._cells: dict[str, dict[str, Cell]] = {}

    def tests(self) -> Iterator[Test]:
        for job in self._jobs:
            for mode in self.settings.modes:
                yield Test(str(_key(job, mode)), functools.partial(self._grade, job, mode))
        for key in self._vanished():
            yield _settled(
                str(key), Grade("fail", f"regressed: vanished from the run, and is in {self._baseline_path}")
            )
        for refusal in self.refused:
            yield _settled(f"refused[{refusal.file}:{refusal.line}]", Grade("skip", printable(f"refused: {refusal}")))

    def host(self) -> Host:
        """What the workers found. A failed start is remembered, or every test would wait for it again."""
        if self._host is None:
            try:
                self._host = self._start()
            except UsageError as error:
                self._host = error
        if isinstance(self._host, UsageError):
            raise UsageError(str(self._host))
        return self._host

    def _start(self) -> Host:
        host = workers.runner_for(self.settings).host
        if self._baseline_path and self._baseline:
            check_baseline(self._baseline_path, self._baseline, host.device)
        return host

    def _grade(self, job: Job, mode: str) -> Grade:
        host, settings = self.host(), self.settings
        if job.id not in self._cells:
            self._cells[job.id] = {cell.mode: cell for cell in workers.run(settings, job)}
        cell = self._cells[job.id][mode]
        run = Results(
            build=host.build,
            device=host.device,
            avx512=host.avx512,
            flags=host.flags,
            dry_run=settings.dry_run,
            seed=settings.seed,
            selection=self._selection,
            ops=[],
            cells=[cell],
        )
        if self._baseline is None:
            return grade(cell, run)
        return grade(cell, run, compare_cell(cell, run, self._baseline), differing_flags(run, self._baseline))

    def _vanished(self) -> list[CellKey]:
        """The baseline's cells that were asked for and are gone. Without a test, they would go unnoticed."""
        if self._baseline is None:
            return []
        selection, modes, jobs = self._selection, self.settings.modes, self._jobs
        if self._baseline.full and not selection.full:  # its extended cases are left out, not gone
            jobs = select(msgspec.structs.replace(selection, full=True)).jobs
        filters = selection.ops, selection.cases, selection.dtypes, modes
        missing = self._baseline.cells.keys() - {_key(job, mode) for job in jobs for mode in modes}
        return sorted(key for key in missing if all(map(matches, key, filters)))


def _key(job: Job, mode: str) -> CellKey:
    return CellKey(job.op, job.case, job.dtype, mode)


def _settled(test_id: str, result: Grade) -> Test:
    return Test(printable(test_id), lambda: result)
