"""Finding where a model's fault starts. The verdict is made before this looks, and does not depend on what it finds."""

import contextlib

from .._data.modes import PREDICTOR
from .._data.results import FirstDifference
from .._data.traces import Trace
from .._judging.cells import Judgement
from .._judging.observations import Observations, OpBug
from .._judging.status import is_fault
from . import in_files, in_layers, predictor
from .search import Location, Search


def locate(judged: Judgement) -> Location | None:
    """None unless the cell fails, and is a model's or the Predictor's."""
    seen, mode = judged.seen, judged.mode
    faults = [
        fault for fault in judged.faults if not fault.finding.blocks and fault.finding.kind not in ("timeout", "state")
    ]
    if not (faults and is_fault(judged.cell)) or seen.dry_run or not (seen.case.parts or mode == PREDICTOR):
        return None
    search, found = Search(seen, mode, faults[0]), Location(FirstDifference(phase=faults[0].finding.phase))
    with contextlib.suppress(OpBug):  # looking inside crashed, and what was found until then stands
        if mode == PREDICTOR:
            predictor.find_cure(search, found)
        if seen.case.parts == "operators" or found.difference.pass_:
            in_files.find(search, found)
        elif seen.case.parts:
            in_layers.find(search, found)
    return found


def trace_to_record(seen: Observations) -> Trace | None:
    """Of a model, in its first mode, so that another build can be compared with it point by point."""
    if not seen.case.parts or not seen.trials(seen.first_mode)[0].finished:
        return None
    with contextlib.suppress(OpBug):
        return in_files.whole_trace(seen) if seen.case.parts == "operators" else in_layers.whole_trace(seen)
    return None
