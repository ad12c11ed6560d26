"""Whether a fault is new since the recorded build, was there already, or is gone."""

from collections.abc import Iterable

from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.recording import Faults, RecordedFault
from .._data.results import FAILURES, Cell, Change, Finding, is_of_variants
from .judges.recording import RECORDING
from .observations import Recorded
from .status import is_fault


def faults_to_record(cells: Iterable[Cell]) -> Faults:
    return {
        cell.mode: {
            phase: [RecordedFault(it.kind, it.subject, it.variants) for it in _faults(cell) if it.phase == phase]
            for phase in _checked_phases(cell)
        }
        for cell in cells
        if is_fault(cell) or not cell.failed
    }


def note_change(cell: Cell, recorded: Recorded, has_variants: bool) -> None:
    """A fault that this run could not show is not fixed."""
    faults = {} if recorded.obstacle else recorded.entry.faults
    if cell.outcome == "pass":
        earlier = [it for phase in _checked_phases(cell) for it in _earlier(faults, cell.mode, phase) or ()]
        cell.change = "fixed" if any(has_variants or not is_of_variants(it.variants) for it in earlier) else ""
    elif is_fault(cell):
        for finding in _faults(cell):
            finding.change = _change(finding, faults, cell.mode)
        changes = {it.change for it in _faults(cell)}
        cell.change = "new" if "new" in changes else "same" if changes == {"same"} else ""


def _faults(cell: Cell) -> list[Finding]:
    return [it for it in cell.findings if not it.blocks]


def _checked_phases(cell: Cell) -> list[str]:
    outcomes = {"forward": cell.forward, "backward": cell.backward}
    return [phase for phase, outcome in outcomes.items() if outcome in ("pass", *FAILURES)]


def _earlier(faults: Faults, mode: str, phase: str) -> list[RecordedFault] | None:
    """Whoever runs PIR programs now ran legacy ones on a build that could not run those."""
    own = faults.get(mode, {}).get(phase)
    return _earlier(faults, LEGACY, phase) if own is None and mode == PIR else own


def _change(finding: Finding, faults: Faults, mode: str) -> Change:
    """Where this mode was not tried, or another fault hid this one, a fault that dynamic mode had is not new."""
    own = _earlier(faults, mode, finding.phase)
    was_hidden = own is None or any(it.subject == finding.subject and it.kind != finding.kind for it in own)
    known = [*(own or ()), *((_earlier(faults, DYNAMIC, finding.phase) or ()) if was_hidden else ())]
    if any(_is_same(finding, it) for it in known):
        return "same"
    return "new" if own is not None or finding.judge == RECORDING else ""


def _is_same(finding: Finding, old: RecordedFault) -> bool:
    has_spread = old.variants and not (finding.variants and set(finding.variants) <= set(old.variants))
    return (finding.kind, finding.subject) == (old.kind, old.subject) and not has_spread
