"""The heading that each op stands under, and the few words on its line."""

from collections.abc import Sequence
from enum import Enum

from .._data.causes import CAUSES
from .._data.modes import PIR, mode_title
from .._data.results import Cell, OpVerdict
from .._data.text import counted, listed
from . import source, summary
from .blockers import DYNAMIC_ONLY
from .changes import DIRECTIONS, changes_text
from .faults import wording
from .faults.grouping import Spread
from .model import Report, Run


class Topic(Enum):
    """In the order in which they are printed."""

    NEW = "New since the recording"
    WORSE = "Regressed since the run before"
    FAILING = "New since the run before, and failing"
    RETIRED = "Without legacy support since the run before"
    BETTER = "Better than in the run before"
    DIFFERENT = "Changed, and neither worse nor better"
    PIR_ALONE = Spread.PIR_ALONE.value
    PIR_UNCOMPARED = Spread.PIR_UNCOMPARED.value
    EVERY_MODE = Spread.EVERY_MODE.value
    SOME_MODES = Spread.SOME_MODES.value
    OTHER_MODES = Spread.OTHER_MODES.value
    SAME = "Wrong in the recorded build too"
    BLOCKED = "Cannot run under PIR here"
    SOME_LOADERS = "Runs under PIR, but not with every loader"
    CPU_WHEEL = "No kernel in this CPU wheel, and no fault found"
    DYNAMIC_ONLY = "For dynamic mode only, by design"
    UNVERIFIED = "Not fully checked"
    MIGRATED = "Works under PIR"
    ABSENT = "Not in this release"
    MISSING = "Not in the last run"

    @property
    def is_news(self) -> bool:
        """Whether a large run still names its ops."""
        return list(Topic).index(self) <= list(Topic).index(Topic.OTHER_MODES)


_OF_DIRECTION = {direction: Topic[direction.upper()] for direction in DIRECTIONS}
_OF_STATUS = {
    "diverged": Topic.PIR_UNCOMPARED,  # in a file that leaves the faulty cells out
    "blocked": Topic.BLOCKED,
    "unverified": Topic.UNVERIFIED,
    "migrated": Topic.MIGRATED,
    "absent": Topic.ABSENT,
}
_NO_KERNEL = "no kernel"
_CAUSES = {  # in fewer words than their meanings
    "decomposed": "other operators ran in its place",
    "other-form": "its function, or another form of it, is not migrated",
    "dry-run": "a dry run starts no kernel",
    "nothing-to-compare": "nothing to compare it with",
    "random": "its values are random",
    "rejected": "no mode accepts the call",
    "cpu-fallback": "falls back to the CPU",
    "fluid-kernel": "no phi kernel",
    "no-pir-op": "no PIR operator",
    "no-pir-api": "no PIR branch in Python",
    "no-pir-grad": "no backward under PIR",
    "unimplemented": "the kernel raises Unimplemented",
}


def ops_by_topic(report: Report) -> dict[Topic, list[str]]:
    """Every op once, the one with the worst fault first. Of several runs, the last one speaks for an unchanged op."""
    run, found = report.runs[-1], {topic: list[str]() for topic in Topic}
    places = {op: place for place, op in enumerate(run.faults_by_op)}
    for name in sorted(report.op_names, key=lambda it: places.get(it, len(places))):
        found[_topic(report, name)].append(name)
    return {topic: names for topic, names in found.items() if names}


def _topic(report: Report, name: str) -> Topic:
    run = report.runs[-1]
    if name not in run.ops:
        return Topic.MISSING
    op, cells = run.ops[name], run.cells.get(name, ())
    if any(cell.change == "new" for cell in cells):
        return Topic.NEW
    if directions := {change.direction for it in report.runs for change in it.changes.get(name, ())}:
        return next(topic for direction, topic in _OF_DIRECTION.items() if direction in directions)
    if {cell.change for cell in cells if cell.failed} == {"same"}:
        return Topic.SAME
    if spread := run.spread(name):
        return Topic[spread.name]
    if op.causes == ["load-refused"] and any(cell.is_pir and cell.outcome == "pass" for cell in cells):
        return Topic.SOME_LOADERS
    if op.causes == [DYNAMIC_ONLY]:
        return Topic.DYNAMIC_ONLY
    return Topic.CPU_WHEEL if is_blocked_by_cpu_wheel(run, op) else _OF_STATUS[op.status]


def is_blocked_by_cpu_wheel(run: Run, op: OpVerdict) -> bool:
    """All that it lacks are kernels that the wheel has in no dtype, and that a GPU build may have."""
    results = run.results
    if (results.build.accelerator, results.device, op.status, op.causes) != ("cpu", "cpu", "blocked", ["no-kernel"]):
        return False
    pir = [cell for cell in run.cells.get(op.name, ()) if cell.is_pir]
    lacks = {dtype for cell in pir for _, dtype in cell.missing_kernels("cpu") if dtype not in op.gaps}
    is_denied = bool(op.source) and source.worst(source.holding_up(op)) not in ("phi", "unread")
    return not any(lacks) and not is_denied


def words(report: Report, name: str, topic: Topic) -> str:
    return "; ".join(filter(None, _parts(report, name, topic)))


def _parts(report: Report, name: str, topic: Topic) -> list[str]:
    run = report.runs[-1]
    if topic in (Topic.MISSING, Topic.DYNAMIC_ONLY):
        return []
    if topic in _OF_DIRECTION.values():
        return [", then ".join(changes_text(it.changes[name]) for it in report.runs if name in it.changes)]
    op, cells = run.ops[name], run.cells.get(name, ())
    if faults := run.faults_by_op.get(name):
        first = next((it for it in faults if it.spread_in(name).name == topic.name), faults[0])
        mode = "" if (cell := first.in_op(name).cell).mode == PIR else f"{mode_title(cell.mode)}: "
        return [mode + wording.brief(first, name), f"{counted(len(faults) - 1, 'more fault')}" * (len(faults) > 1)]
    if op.status == "blocked":
        causes = [_blocker(cause, op, cells, run.results.device) for cause in op.causes]
        if topic is Topic.CPU_WHEEL and op.with_stand_ins == "verified":
            causes = [_passes(cells), *(text for text in causes if text != _NO_KERNEL)]
        return [source.op_note(op), *causes, summary.uncompared_note(cells)]
    if op.status == "migrated":
        notes = [summary.sot_note(cells), *(it for it in summary.check_notes(op) if it != summary.NO_REFERENCE)]
        return notes if any(notes) else [_passes(cells)]
    causes = [summary.uncompared_note(cells) if it == "not-compared" else _meaning(it) for it in op.causes]
    return [*causes, summary.gradient_note(op)] if causes else summary.check_notes(op)


def _passes(cells: Sequence[Cell]) -> str:
    count = sum(cell.is_pir and cell.outcome == "pass" for cell in cells)
    return "1 PIR cell passes" if count == 1 else f"{count:,} PIR cells pass" if count else ""


def _blocker(cause: str, op: OpVerdict, cells: Sequence[Cell], device: str) -> str:
    if cause != "no-kernel":
        return _meaning(cause)
    lacking = dict.fromkeys(
        f"{kernel.name} in {dtype}" if dtype else kernel.name
        for cell in cells
        if cell.is_pir
        for kernel, dtype in cell.missing_kernels(device)
        if dtype not in op.gaps
    )
    return _NO_KERNEL if list(lacking) in ([], [op.name]) else f"{_NO_KERNEL}: {listed(lacking)}"


def _meaning(cause: str) -> str:
    return _CAUSES.get(cause) or (CAUSES[cause].meaning if cause in CAUSES else cause)
