"""A selection as a list of tests, which run their jobs when they are first asked for a grade."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from .._cases.selection import Selected, select, with_derivations
from .._data.errors import UsageError
from .._data.host import Host
from .._data.modes import DEFAULT_MODES
from .._data.plan import Job
from .._data.recording import Recordings
from .._data.results import DERIVATION_MARK, Cell, Refusal, Results, Selection
from .._data.text import printable
from .._gate.baseline import check_baseline, read_baseline
from .._gate.records import CellKey
from .._gate.rules import compare_cell, differing_flags, differing_libraries, matches
from . import workers
from .grading import Grade, grade
from .options import Options


@dataclass(frozen=True)
class Test:
    id: str
    grade: Callable[[], Grade]


class Suite:
    def __init__(self, options: Options) -> None:
        self._selection, settings = options.resolve()
        self._baseline_path = None if options.baseline is None else Path(options.baseline)
        self._baseline = read_baseline(self._baseline_path) if self._baseline_path else None
        self.refused: list[Refusal] = []
        selected = select(self._selection, self.refused.append)
        self.settings = msgspec.structs.replace(settings, op_files=selected.op_files)
        self._jobs, self._apis = self._with_derivations(selected, self._selection), selected.dotted_names
        with Recordings(settings.recordings) as recordings:  # a bad one is refused before any test runs
            recordings.check_fit([job.id for job in self._jobs], settings.seed, settings.dry_run)
            for job in self._jobs:
                recordings.read(job.id)
        self._host: Host | UsageError | None = None
        self._cells: dict[str, dict[str, Cell]] = {}

    def tests(self) -> Iterator[Test]:
        for job in self._jobs:
            for mode in self.settings.modes_of(job):
                yield Test(str(_key(job, mode)), functools.partial(self._grade, job, mode))
        for key in self._vanished():
            yield _settled(
                str(key), Grade("fail", f"regressed: vanished from the run, and is in {self._baseline_path}")
            )
        for refusal in self.refused:
            yield _settled(
                f"refused[{refusal.file}:{refusal.line}]",
                Grade("skip", printable(f"refused: {refusal}"), kind="refused"),
            )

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

    def _with_derivations(self, selected: Selected, selection: Selection) -> list[Job]:
        settings = msgspec.structs.replace(self.settings, op_files=selected.op_files)
        return with_derivations(
            selected.jobs, selection, lambda *asked: workers.runner_for(settings).derivations(*asked)
        )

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
            libraries=host.libraries,
            dry_run=settings.dry_run,
            seed=settings.seed,
            selection=self._selection,
            ops=[],
            cells=[cell],
        )
        if self._baseline is None:
            return grade(cell, run)
        note = f"{differing_flags(run, self._baseline)} {differing_libraries(run, self._baseline)}".strip()
        return grade(cell, run, compare_cell(cell, run, self._baseline), note)

    def _vanished(self) -> list[CellKey]:
        """The baseline's cells that were asked for and are gone. Without a test, they would go unnoticed."""
        if self._baseline is None:
            return []
        selection, modes, modes_of = self._selection, self.settings.modes, self.settings.modes_of
        ops = [*selection.ops, *(op for op, api in self._apis.items() if selection.ops and matches(api, selection.ops))]
        by_derivation = any(DERIVATION_MARK in name for name in selection.cases)

        derived = {job.op for job in self._jobs if job.derivation}

        def is_selected(key: CellKey) -> bool:
            plain = key.case.partition(DERIVATION_MARK)[0]
            names = key.op, key.case if by_derivation else plain, key.dtype, key.mode
            is_asked_for = plain == key.case or selection.is_varied or key.op in derived
            return is_asked_for and all(
                map(matches, names, (ops, selection.cases, selection.dtypes, modes or DEFAULT_MODES))
            )

        missing = set(filter(is_selected, self._baseline.cells)) - {
            _key(job, m) for job in self._jobs for m in modes_of(job)
        }
        # Its extended cases and its other derived cases are left out, not gone.
        wider = msgspec.structs.replace(selection, full=selection.full or self._baseline.full)
        if any(DERIVATION_MARK in key.case for key in missing):
            wider = msgspec.structs.replace(wider, vary=["all"], order=2)
        if missing and wider != selection:
            missing -= {
                _key(job, mode) for job in self._with_derivations(select(wider), wider) for mode in modes_of(job)
            }
        return sorted(missing)


def _key(job: Job, mode: str) -> CellKey:
    return CellKey(job.op, job.case, job.dtype, mode)


def _settled(test_id: str, result: Grade) -> Test:
    return Test(printable(test_id), lambda: result)
