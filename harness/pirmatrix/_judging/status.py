"""From an op's cells to its status."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from .._cases.apis.lookup import aliases_of
from .._cases.catalogue.entries import catalogue, forms_of
from .._cases.stored_cells import is_of_catalogue, lacks_reference
from .._data.causes import CAUSES, blocks_pir, is_by_design
from .._data.dtypes import HALVES
from .._data.results import DERIVATION_MARK, EVIDENCE, Cell, OpVerdict, Shards, Status
from .judges import INDEPENDENT
from .strength import strength_of

NOT_PADDLES_FAULT = {"op-bug", "wrong-executor", "internal-error"}
_DTYPE_CAUSES = {"no-kernel", "cpu-fallback", "dtype-rejected"}


def verdicts(
    cells: Iterable[Cell], device: str, shards: Shards | None = None, apis: Mapping[str, str] | None = None
) -> list[OpVerdict]:
    """`apis` has the dotted names of the ops with short ones."""
    by_op: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_op[cell.op].append(cell)
    jobs = shards.jobs if shards else {}
    own = {it: _verdict(it, (apis or {}).get(it, ""), by_op[it], device, jobs.get(it, 0)) for it in sorted(by_op)}
    sampled = {name: own[name].status for name in own if any(map(is_of_catalogue, by_op[name]))}
    is_partial = bool(shards and shards.missing)
    return [_with_other_forms(it, sampled, is_partial) if it.name in sampled else it for it in own.values()]


def is_fault(cell: Cell) -> bool:
    """Whether Paddle is wrong, raises or crashes here."""
    return cell.failed and not NOT_PADDLES_FAULT.intersection(cell.causes)


def _verdict(name: str, api: str, cells: Sequence[Cell], device: str, jobs_in_run: int) -> OpVerdict:
    pir = [cell for cell in cells if cell.is_pir]
    gaps = _gaps(cells, device)
    counted = [cell for cell in pir if _is_meant_to_run(cell) and cell.job_id not in gaps]
    status, causes = _status(cells, pir, counted)
    # Another shard may hold the cell that fails, or the dtype or option that works.
    is_open = status == "migrated" or all(_lacks_dtype(cell, device) for cell in counted)
    if is_open and causes != ["no-api"] and len({cell.job_id for cell in cells}) < jobs_in_run:
        status, causes = "unverified", ["missing-shard"]
    return OpVerdict(
        name,
        status,
        causes,
        api,
        aliases_of(name),
        evidence=min((cell.evidence for cell in _telling(status, counted)), key=EVIDENCE.index, default="none"),
        faulty_modes=list(dict.fromkeys(cell.mode for cell in cells if is_fault(cell))),
        gaps=sorted({cell.dtype for cell in pir if cell.job_id in gaps}),
        has_reference=not any(map(lacks_reference, (cell for cell in cells if not _is_derived(cell)))),
        judges=[judge for judge in INDEPENDENT if any(judge in cell.judges for cell in pir)],
        without_gradient=sorted({path for cell in pir for path in cell.without_gradient if not _is_derived(cell)}),
        with_stand_ins=_with_stand_ins(counted),
    )


def _with_other_forms(verdict: OpVerdict, statuses: Mapping[str, Status], is_partial: bool) -> OpVerdict:
    """A form does not repeat its function's dtypes and edges, and a function is not done while a form is wrong."""
    api = catalogue().get(verdict.name)
    if api is None or verdict.status != "migrated":
        return verdict
    others = [api.record.name] if api.is_form else forms_of(api.name)
    found = [statuses[name] for name in others if name in statuses]
    if "diverged" in found or (api.is_form and found not in ([], ["migrated"])):
        return replace(verdict, status="unverified", causes=["other-form"])
    is_open = is_partial and len(found) < len(others)
    return replace(verdict, status="unverified", causes=["missing-shard"]) if is_open else verdict


def _is_meant_to_run(cell: Cell) -> bool:
    """A call that this release lacks, or that no mode accepts, says nothing of PIR."""
    is_refused = cell.outcome == "blocked" and not {"rejected", "no-second-derivative"}.isdisjoint(cell.causes)
    is_rejected = is_refused and not any(map(blocks_pir, cell.causes))
    return cell.outcome != "absent" and not is_rejected and not _is_unsuited(cell)


def _with_stand_ins(counted: Sequence[Cell]) -> Literal["verified", "faulty"] | None:
    around_stand_ins = [cell for cell in counted if cell.stand_ins]
    if any(map(is_fault, around_stand_ins)):
        return "faulty"
    return "verified" if around_stand_ins and all(cell.outcome == "pass" for cell in around_stand_ins) else None


def _status(cells: Sequence[Cell], pir: Sequence[Cell], counted: Sequence[Cell]) -> tuple[Status, list[str]]:
    causes = _causes(counted)
    if all("no-api" in cell.causes for cell in pir or cells):
        return "absent", ["no-api"]
    blocking = [cause for cause in causes if blocks_pir(cause)]
    # Around a stand-in the build has no kernel to be wrong, so a fault there is in the parts around it.
    if faults := [cell for cell in counted if is_fault(cell) and not cell.stand_ins]:
        of_faults = _causes(faults)
        return "diverged", [cause for cause in causes if cause in blocking or cause in of_faults]
    if blocking:
        return "blocked", blocking
    if not pir:
        return "unverified", ["pir-not-run"]
    if any(cell.is_uncompared for cell in cells):
        return "unverified", ["not-compared"]
    if not counted:
        return "absent" if all(cell.outcome == "absent" for cell in pir) else "unverified", _causes(pir)
    passes = [strength_of(cell.evidence, cell.causes) for cell in counted if cell.outcome == "pass"]
    if len(passes) < len(counted) or not all(it.is_on_kernel for it in passes) or not any(it.is_full for it in passes):
        return "unverified", causes
    if unchecked := _left_unchecked(pir, counted):
        return "unverified", unchecked
    return ("unverified", ["mode-left-out"]) if any(cell.left_out for cell in pir) else ("migrated", [])


def _left_unchecked(pir: Sequence[Cell], passes: Sequence[Cell]) -> list[str]:
    """A full pass covers for no other case. Among its own case's modes, it covers for the one that judged it."""
    jobs = {cell.job_id for cell in passes}
    judges = {(cell.job_id, cell.against) for cell in passes if strength_of(cell.evidence, cell.causes).is_full}
    unexpressed = _causes(
        cell for cell in pir if _is_unsuited(cell) and cell.job_id not in jobs and not _is_derived(cell)
    )
    return unexpressed + list(
        dict.fromkeys(
            cause
            for cell in passes
            if (cell.job_id, cell.mode) not in judges
            for cause in strength_of(cell.evidence, cell.causes).unchecked
            if not CAUSES[cause].is_complete and not (CAUSES[cause].comes_at_edges and _is_at_edge(cell))
        )
    )


def _is_derived(cell: Cell) -> bool:
    return DERIVATION_MARK in cell.case


def _is_at_edge(cell: Cell) -> bool:
    """A sample call's inputs were chosen for float32, and in half precision they may be at the edge of its range."""
    return _is_derived(cell) or (is_of_catalogue(cell) and cell.dtype in HALVES)


def _is_unsuited(cell: Cell) -> bool:
    return cell.outcome == "not-run" and any(map(is_by_design, cell.causes))


def _telling(status: Status, counted: Sequence[Cell]) -> Sequence[Cell]:
    """The cells that decide the status."""
    if status == "blocked":
        return [cell for cell in counted if any(map(blocks_pir, cell.causes))]
    return [cell for cell in counted if is_fault(cell)] if status == "diverged" else counted


def _causes(cells: Iterable[Cell]) -> list[str]:
    return list(dict.fromkeys(cause for cell in cells for cause in cell.causes))


def _lacks_dtype(cell: Cell, device: str) -> bool:
    blocking = set(filter(blocks_pir, cell.causes))
    on_device = cell.kernel is None or device in cell.kernel.devices
    return cell.outcome == "blocked" and bool(blocking) and blocking <= _DTYPE_CAUSES and on_device


def _ran(cell: Cell) -> bool:
    """For results from before a blocked cell said which modes can run it."""
    is_on_kernel = cell.outcome in ("pass", "mismatch") and cell.evidence == "kernel"
    return is_on_kernel or (cell.outcome == "pass" and "dry-run" in cell.causes)


def _gaps(cells: Sequence[Cell], device: str) -> set[str]:
    """The jobs that no mode can run for want of their dtype, if PIR gets further in another dtype."""
    ran = {cell.job_id for cell in cells if cell.runs_in or (cell.compared is None and _ran(cell))}
    pir = [cell for cell in cells if cell.is_pir and _is_meant_to_run(cell)]
    candidates = {cell.job_id: cell.dtype for cell in pir if _lacks_dtype(cell, device) and cell.job_id not in ran}
    working = {cell.dtype for cell in pir if cell.job_id not in candidates}
    return {job for job, dtype in candidates.items() if working - {dtype}}
