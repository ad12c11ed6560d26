"""From a cell's id to its job, and to what a results file says of it."""

import contextlib
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._data.errors import UsageError, suggestion
from .._data.modes import MODES
from .._data.plan import Job
from .._data.results import TORCH, Cell, Results
from .._data.results_file import read_results
from .._sources.calls.lists import job_of, jobs_in
from .._sources.calls.syntax import BadCall
from .._sources.catalogue.entries import catalogue, catalogue_jobs
from .._sources.op_files import Definition, find_ops
from .._sources.saved.cases import saved_jobs
from .._sources.selection import jobs_of, with_variations
from .._sources.variations import AXES

_WHERE = " Name your own ops with --ops, or a call with --call or --calls."


@dataclass(frozen=True)
class Stored:
    path: Path
    results: Results
    cell: Cell  # of the plain case, if the run did not have the variation

    @property
    def ops_paths(self) -> list[Path]:
        return list(map(self.located, self.results.selection.ops_paths))

    @property
    def against(self) -> list[str]:
        return [judge if judge == TORCH else str(self.located(judge)) for judge in self.results.selection.against]

    def located(self, path: str) -> Path:
        """Paths are stored as typed, so from another folder they are looked for beside the file."""
        return Path(path) if Path(path).exists() else self.path.parent / path


def stored_cell(cell_id: str, given: Path | None, default: Path) -> Stored | None:
    """A file that was named has to hold the cell. The default one may be anything."""
    results = read_results(given) if given else None
    if results is None and default.is_file():
        with contextlib.suppress(UsageError):
            results = read_results(default)
    if results is None:
        return None
    cells = {cell.id: cell for cell in results.cells}
    if cell := cells.get(cell_id) or cells.get(re.sub(r"\+[^-]*", "", cell_id)):
        return Stored(given or default, results, cell)
    op = _op_of(cell_id)
    same_op = [cell.id for cell in results.cells if cell.op == op]
    if given:
        raise UsageError(f"{given} has no cell {cell_id}.{_nearest(cell_id, same_op or cells)}")
    return None


def find_job(cell_id: str, ops_paths: Sequence[str], default: Path) -> tuple[Job, str, dict[str, str]]:
    """The job, the mode and the op's file. Ids are compared whole, since a case's name may hold '-'."""
    entries, op = find_ops(ops_paths), _op_of(cell_id)
    if op not in entries and ops_paths and op in (built_in := find_ops()):  # they may have shared a run
        entries = built_in
    if op not in entries and (jobs := catalogue_jobs(op)):
        return *_among(jobs, cell_id, {}), {}
    if op not in entries:
        ids: list[str] = []
        with contextlib.suppress(UsageError):  # the user's own ops may be known from the last run alone
            ids = [cell.id for cell in read_results(default).cells] if default.is_file() and not ops_paths else []
        close = difflib.get_close_matches(op, [*entries, *catalogue()], n=1, cutoff=0.8)
        hint = _nearest(cell_id, ids, 0.8) or (f" Did you mean {cell_id.replace(op, close[0], 1)}?" if close else "")
        raise UsageError(f"there is no op {op!r}.{hint or suggestion(op, entries) or _WHERE}")
    return *_among(jobs_of(entries[op], extended=True), cell_id, {op: entries[op].op}), {op: entries[op].op_file}


def find_call(cell_id: str, lists: Sequence[Path], stored: Stored | None, lines: Sequence[str] = ()) -> tuple[Job, str]:
    """As `find_job`, in the catalogue or in these call lists and lines. With none, the stored cell holds its line."""
    shipped = [job for job in catalogue_jobs(_op_of(cell_id)) if re.match(rf"[^[]*\[{job.case}[-+]", cell_id)]
    if shipped:
        return _among(shipped, cell_id, {})
    if stored and not lists and not lines:
        try:
            return _among([job_of(stored.cell.call, stored.cell.case).plain], cell_id, {})
        except BadCall as why:
            raise UsageError(f"{stored.path}: the call of {cell_id} cannot be run: {why}") from None
    jobs = list(jobs_in(map(str, lists), lambda _: None, lines))
    # A line that was typed is worth suggesting, whatever its API.
    return _among([job for job in jobs if job.op == _op_of(cell_id) or job.call in lines], cell_id, {})


def find_saved(
    cell_id: str, models: Sequence[Path], shapes: Sequence[str], inputs: Path | None
) -> tuple[Job, str] | None:
    """As `find_job`, if the cell is of one of these saved models."""
    jobs = [it for it in saved_jobs(list(map(str, models)), shapes, str(inputs or "")) if it.op == _op_of(cell_id)]
    return _among(jobs, cell_id, {}) if jobs else None


def _among(jobs: list[Job], cell_id: str, ops: Mapping[str, Definition]) -> tuple[Job, str]:
    varied = [job for job in jobs if cell_id.startswith(f"{job.op}[{job.case}+")]
    jobs = jobs + with_variations(varied, ops, AXES, order=2)
    cells = {f"{job.id[:-1]}-{mode}]": (job, mode) for job in jobs for mode in MODES}
    if cell_id not in cells:
        raise UsageError(f"there is no cell {cell_id}. An id is op[case-dtype-mode].{_nearest(cell_id, cells)}")
    return cells[cell_id]


def script_name(cell_id: str) -> Path:
    return Path("repro_" + re.sub(r"\W+", "_", cell_id).strip("_")[:200] + ".py")


def _op_of(cell_id: str) -> str:
    return cell_id.partition("[")[0]


def _nearest(cell_id: str, known: Iterable[str], cutoff: float = 0.0) -> str:
    close = difflib.get_close_matches(cell_id, list(known), n=1, cutoff=cutoff)
    return f" Did you mean {close[0]}?" if close else ""
