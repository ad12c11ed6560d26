"""Finding where a model's fault starts. The verdict is made before this looks, and does not depend on what it finds."""

import contextlib

from .._data.modes import MODES, PREDICTOR, SOT
from .._data.results import ALL_PASSES, ONEDNN, Cell, FirstDifference
from .._data.traces import Trace
from .._judging.cells import Judgement, judge_mode
from .._judging.findings import NUMERIC_KINDS, DetailedFinding
from .._judging.observations import Observations, OpBug
from .._judging.status import is_fault
from . import in_files, in_layers, in_training, predictor, switches
from .search import Location, Search

NO_OPERATOR = "a returned input"


def locate(judged: Judgement) -> Location | None:
    """None unless the cell fails, and is a model's, a program's or the Predictor's, or may fail through a pass."""
    seen, mode, fault = judged.seen, judged.mode, fault_to_locate(judged)
    if fault is None or not (judged.cell.is_model or mode == PREDICTOR or _has_room_for_a_pass(judged, fault)):
        return None
    search, found = Search(seen, mode, fault), Location(FirstDifference(phase=fault.finding.phase))
    with contextlib.suppress(OpBug):  # looking inside crashed, and what was found until then stands
        if mode == PREDICTOR:
            predictor.find_cure(search, found)
        elif obeys_switches(seen, mode) and _may_be_a_pass(judged, fault):
            switches.find_cure(search, found)
        if seen.case.trains:
            in_training.find(search, judged.faults, found)
        elif seen.case.parts == "operators" or (found.difference.pass_ and mode == PREDICTOR):
            in_files.find(search, found)
        elif seen.case.parts and mode != SOT:  # which would have to read our probes' code
            in_layers.find(search, found)
    return found


def note_location(cell: Cell, smallest: Judgement) -> None:
    """`smallest` is the cell's own judgement, or that of a smaller program with the same fault."""
    if (location := locate(smallest)) is None:
        return
    difference, job = location.difference, smallest.seen.job
    origin = difference.pass_
    if listing := job.maker.listing(job.key(smallest.seen.settings.seed)):
        difference.program = listing.lines
        # Switching all passes or oneDNN off says less than the operators do.
        is_vague = origin in ("", ONEDNN, ALL_PASSES)
        origin = ", ".join(sorted(set(listing.operators))) or NO_OPERATOR if is_vague else origin
    cell.first_difference = difference if location.is_known else None
    # A larger program may have another fault as well.
    located = {(it.kind, it.phase) for it in smallest.cell.findings if not it.blocks}
    for finding in cell.findings:
        finding.origin = origin if (finding.kind, finding.phase) in located else ""


def fault_to_locate(judged: Judgement) -> DetailedFinding | None:
    faults = (it for it in judged.faults if not it.finding.blocks and it.finding.kind not in ("timeout", "state"))
    return next(faults, None) if is_fault(judged.cell) and not judged.seen.dry_run else None


def obeys_switches(seen: Observations, mode: str) -> bool:
    return mode != PREDICTOR and "pir" in (MODES[mode].executor, seen.ir_of(mode))


def _has_room_for_a_pass(judged: Judgement, fault: DetailedFinding) -> bool:
    """Wrong numbers from several operators. A pass does not depend on the values, so the plain case is enough."""
    return fault.finding.kind in NUMERIC_KINDS and len(fault.trial.ops) > 1 and not judged.seen.job.derivation


def _may_be_a_pass(judged: Judgement, fault: DetailedFinding) -> bool:
    """A program ran or was about to, its fault repeats, and the first mode does not have it."""
    seen, trial = judged.seen, fault.trial
    if "flaky" in judged.cell.causes or (trial.failure and trial.failure.is_check):
        return False
    others = judge_mode(seen, seen.first_mode).cell.findings if judged.mode != seen.first_mode else []
    return all((it.kind, it.subject) != (fault.finding.kind, fault.finding.subject) for it in others)


def trace_to_record(seen: Observations) -> Trace | None:
    """Of a model, in its first mode, so that another build can be compared with it point by point."""
    if not seen.case.parts or not seen.trials(seen.first_mode)[0].finished:
        return None
    with contextlib.suppress(OpBug):
        return in_files.whole_trace(seen) if seen.case.parts == "operators" else in_layers.whole_trace(seen)
    return None
