"""From a cell's id to its job, and to what a results file says of it."""

import contextlib
import difflib
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from .._cases.call_syntax import BadCall
from .._cases.catalogue.derived_cases import sample_of
from .._cases.catalogue.entries import catalogue
from .._cases.derivations import AXES
from .._cases.selection import Vary, jobs_named, with_derivations
from .._data.errors import UsageError, suggestion
from .._data.modes import MODES
from .._data.plan import Job
from .._data.results import DERIVATION_MARK, TORCH, Cell, Results, Selection
from .._data.results_file import read_results, stored_path

_WHERE = " Name your own ops with --ops, or a call with --call or --calls."


@dataclass(frozen=True)
class Stored:
    path: Path
    results: Results
    cell: Cell  # of the plain case, if the run did not have the derived case

    @property
    def ops_paths(self) -> list[Path]:
        return list(map(self.located, self.results.selection.ops_paths))

    @property
    def against(self) -> list[str]:
        return [judge if judge == TORCH else str(self.located(judge)) for judge in self.results.selection.against]

    def located(self, path: str) -> Path:
        """Paths are stored as typed, so from another folder they are looked for beside the file."""
        typed = stored_path(path)
        return typed if typed.exists() else self.path.parent / typed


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


class Found(NamedTuple):
    job: Job  # the plain one, if the cell is of a derived case
    mode: str
    op_files: dict[str, str]


def find_job(cell_id: str, selection: Selection, stored: Stored | None, default: Path) -> Found:
    """Among all that the selection offers. Ids are compared whole, since a case's name may hold '-'."""
    op, selection = _op_of(cell_id), replace(selection, cases=[cell_id.partition("[")[2].partition("-")[0]])
    try:
        jobs, op_files, known = jobs_named(op, selection, stored.cell if stored else None)
    except BadCall as why:
        raise UsageError(f"{stored and stored.path}: the call of {cell_id} cannot be run: {why}") from None
    if not jobs:
        ids: list[str] = []
        with contextlib.suppress(UsageError):  # the user's own ops may be known from the last run alone
            is_useful = default.is_file() and not selection.ops_paths
            ids = [cell.id for cell in read_results(default).cells] if is_useful else []
        close = difflib.get_close_matches(op, [*known, *catalogue()], n=1, cutoff=0.8)
        hint = _nearest(cell_id, ids, 0.8) or (f" Did you mean {cell_id.replace(op, close[0], 1)}?" if close else "")
        raise UsageError(f"there is no op {op!r}.{hint or suggestion(op, known) or _WHERE}")
    for job, mode in itertools.product(jobs, MODES):
        derived = rf"(?:{re.escape(DERIVATION_MARK)}.*)?"
        is_of_op = job.op == op or job.maker.definition
        if is_of_op and re.fullmatch(
            rf"\[{re.escape(job.case)}{derived}-{job.dtype}-{mode}\]", cell_id.removeprefix(op)
        ):
            return Found(job, mode, op_files if job.maker.definition else {})
    raise _no_cell(cell_id, jobs)


def as_derived(found: Found, cell_id: str, vary: Vary) -> Job:
    """The job of the cell itself."""
    wanted = f"{found.job.op}[{cell_id.partition('[')[2]}"
    if wanted == _id_of(found.job, found.mode):
        return found.job
    everything = Selection(vary=list(AXES), order=2, full=True, dtypes=[found.job.dtype])
    jobs = with_derivations([sample_of(found.job)], everything, vary)
    if job := next((job for job in jobs if _id_of(job, found.mode) == wanted), None):
        return job
    raise _no_cell(cell_id, jobs)


def _no_cell(cell_id: str, jobs: Iterable[Job]) -> UsageError:
    ids = (_id_of(job, mode) for job in jobs for mode in MODES)
    return UsageError(f"there is no cell {cell_id}. An id is op[case-dtype-mode].{_nearest(cell_id, ids)}")


def _id_of(job: Job, mode: str) -> str:
    return f"{job.id[:-1]}-{mode}]"


def script_name(cell_id: str) -> Path:
    return Path("repro_" + re.sub(r"\W+", "_", cell_id).strip("_")[:200] + ".py")


def _op_of(cell_id: str) -> str:
    return cell_id.partition("[")[0]


def _nearest(cell_id: str, known: Iterable[str], cutoff: float = 0.0) -> str:
    lowered = {it.lower(): it for it in known}
    close = difflib.get_close_matches(cell_id.lower(), lowered, n=1, cutoff=cutoff)
    return f" Did you mean {lowered[close[0]]}?" if close else ""
