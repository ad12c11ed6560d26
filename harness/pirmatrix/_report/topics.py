"""The heading that each op stands under, and the few words on its line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from .._data.causes import CAUSES
from .._data.modes import PIR, mode_title
from .._data.results import KINDS, Cell, Finding, FirstDifference, OpVerdict
from .._data.text import listed
from . import source, summary
from .changes import changes_text
from .model import Report, Run
from .terminal import length


class Topic(Enum):
    """In the order in which they are printed."""

    NEW = "New since the recording"
    WORSE = "Worse than in the run before"
    BETTER = "Better than in the run before"
    DIFFERENT = "Changed, and neither worse nor better"
    PIR_ALONE = "Wrong only under PIR"
    PIR_UNCOMPARED = "Wrong under PIR, in a run with no mode outside PIR"
    EVERY_MODE = "Wrong in every mode that ran"
    SOME_MODES = "Wrong under PIR and in another mode"
    OTHER_MODES = "Wrong only in other modes"
    SAME = "Wrong in the recorded build too"
    BLOCKED = "Cannot run under PIR here"
    SOME_LOADERS = "Runs under PIR, but not with every loader"
    CPU_WHEEL = "No kernel in this CPU wheel, and no fault found"
    UNVERIFIED = "Not fully checked"
    MIGRATED = "Works under PIR"
    ABSENT = "Not in this release"
    MISSING = "Not in the last run"

    @property
    def is_news(self) -> bool:
        """Whether a large run still names its ops."""
        return list(Topic).index(self) <= list(Topic).index(Topic.OTHER_MODES)


_OF_DIRECTION = {"worse": Topic.WORSE, "better": Topic.BETTER, "different": Topic.DIFFERENT}
_OF_STATUS = {
    "diverged": Topic.PIR_UNCOMPARED,  # in a file that leaves the faulty cells out
    "blocked": Topic.BLOCKED,
    "unverified": Topic.UNVERIFIED,
    "migrated": Topic.MIGRATED,
    "absent": Topic.ABSENT,
}
_KINDS = {
    "crash": "crash",
    "timeout": "timeout",
    "value": "wrong output",
    "state": "the layer builds other state",
    "grad": "wrong gradient",
    "shape": "wrong shape",
    "dtype": "wrong dtype",
    "structure": "wrong form of result",
}
_NO_KERNEL = "no kernel"
_ERROR_CODE = re.compile(r"^\(\w+\) ")  # such as "(InvalidArgument)", which would fill a short line
_CAUSES = {  # in fewer words than their meanings
    "decomposed": "other operators ran in its place",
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


@dataclass(frozen=True)
class Entry:
    """One op of a report."""

    name: str
    topic: Topic
    faults: Sequence[Cell] = ()  # the cells that put it under its topic, worst first

    @property
    def first_difference(self) -> FirstDifference | None:
        return next((cell.first_difference for cell in self.faults if str(cell.first_difference or "")), None)


def entries(report: Report, *, with_changes: bool = True) -> dict[Topic, list[Entry]]:
    """Every op once, the worst of each topic first. Of several runs, the last one speaks for an unchanged op."""
    found: dict[Topic, list[Entry]] = {topic: [] for topic in Topic}
    for name in report.op_names:
        entry = _entry(report, name, with_changes)
        found[entry.topic].append(entry)
    for members in found.values():
        members.sort(key=lambda entry: _severity(entry.faults[0]) if entry.faults else (True, len(KINDS)))
    return {topic: members for topic, members in found.items() if members}


def _entry(report: Report, name: str, with_changes: bool) -> Entry:
    run = report.runs[-1]
    if name not in run.ops:
        return Entry(name, Topic.MISSING)
    op, cells = run.ops[name], run.cells.get(name, ())
    if new := [cell for cell in cells if cell.change == "new"]:
        return Entry(name, Topic.NEW, sorted(new, key=_severity))
    directions = {change.direction for it in report.runs for change in it.changes.get(name, ())}
    if directions and with_changes:
        return Entry(name, next(topic for direction, topic in _OF_DIRECTION.items() if direction in directions))
    if (failed := [cell for cell in cells if cell.failed]) and all(cell.change == "same" for cell in failed):
        return Entry(name, Topic.SAME, sorted(failed, key=_severity))
    if faults := summary.faults_by_reach(cells):
        reach = min(faults, key=summary.REACHES.index)
        return Entry(name, Topic[reach.upper()], sorted(faults[reach], key=_severity))
    if op.causes == ["load-refused"] and any(cell.is_pir and cell.outcome == "pass" for cell in cells):
        return Entry(name, Topic.SOME_LOADERS)
    return Entry(name, Topic.CPU_WHEEL if is_blocked_by_cpu_wheel(run, op) else _OF_STATUS[op.status])


def is_blocked_by_cpu_wheel(run: Run, op: OpVerdict) -> bool:
    """All that it lacks are kernels that the wheel has in no dtype, and that a GPU build may have."""
    results = run.results
    if (results.build.accelerator, results.device, op.status, op.causes) != ("cpu", "cpu", "blocked", ["no-kernel"]):
        return False
    pir = [cell for cell in run.cells.get(op.name, ()) if cell.is_pir]
    lacks = {dtype for cell in pir for _, dtype in cell.missing_kernels("cpu") if dtype not in op.gaps}
    is_denied = bool(op.source) and source.worst(source.holding_up(op)) not in ("phi", "unread")
    return not any(lacks) and not is_denied


def worst_finding(cell: Cell) -> Finding | None:
    faults = (it for it in cell.findings if not it.blocks)
    return min(faults, key=lambda it: (it.change == "same", summary.kind_rank(it)), default=None)


def _severity(cell: Cell) -> tuple[bool, int]:
    finding = worst_finding(cell)
    return bool(cell.stand_ins), summary.kind_rank(finding) if finding else len(KINDS)


def words(report: Report, entry: Entry, room: int) -> str:
    """The most telling words, which may be longer than `room`, and whichever of the rest fit in it."""
    text, *rest = [part for part in _parts(report, entry) if part] or [""]
    for part in rest:
        if length(longer := f"{text}; {part}") <= room:
            text = longer
    return text


def _parts(report: Report, entry: Entry) -> list[str]:
    run = report.runs[-1]
    if entry.topic is Topic.MISSING:
        return []
    if entry.topic in _OF_DIRECTION.values():
        steps = [it.changes[entry.name] for it in report.runs if entry.name in it.changes]
        first = next(change for step in steps for change in step if _OF_DIRECTION[change.direction] is entry.topic)
        return [f"{', then '.join(map(changes_text, steps))}; {mode_title(first.key.mode)} {first.why}"]
    op, cells = run.ops[entry.name], run.cells.get(entry.name, ())
    if entry.faults:
        cell = entry.faults[0]
        others = [it for it in cells if it.job_id == cell.job_id and not it.is_pir]
        is_lone = entry.topic is Topic.PIR_ALONE and all(it.outcome != "pass" for it in others)
        what, *values = _fault(cell)
        what = f"at {cell.place}: {what}" if cell.place else what
        return [what, "no other mode runs it" * is_lone, *values, cell.dtype]
    if op.status == "blocked":
        causes = [_blocker(cause, op, cells, run.results.device) for cause in op.causes]
        if entry.topic is Topic.CPU_WHEEL and op.wiring == "verified":
            causes = [_passes(cells), *(text for text in causes if text != _NO_KERNEL)]
        return [source.op_note(op), *causes, summary.uncompared_note(cells)]
    if op.status == "migrated":
        return [summary.sot_note(cells), *summary.check_notes(op), _passes(cells)]
    causes = [summary.uncompared_note(cells) if it == "not-compared" else _meaning(it) for it in op.causes]
    return [*causes, summary.gradient_note(op)] if causes else summary.check_notes(op)


def place(difference: FirstDifference) -> str:
    """A first difference, where there is no room for its sentences."""
    step = f"step {difference.step}" if difference.step else ""
    return ", ".join(filter(None, [step, difference.parameter, difference.layer, difference.op, difference.pass_]))


def kind_words(finding: Finding) -> str:
    return _KINDS.get(finding.kind, finding.kind) + _phase_words(finding)


def _phase_words(finding: Finding) -> str:
    if finding.phase == "forward" or finding.kind in ("grad", "missing-grad"):
        return ""
    return " with gradients on" if finding.kind == "value" else " in backward"


def _fault(cell: Cell) -> list[str]:
    mode = "" if cell.mode == PIR else f"{mode_title(cell.mode)}: "
    if (finding := worst_finding(cell)) is None:
        return [mode + cell.outcome]
    phase = _phase_words(finding)
    name, colon, text = finding.got.partition(": ")
    if finding.kind == "exception" and colon and name.isidentifier():
        return [f"{mode}{name}{phase}: {_ERROR_CODE.sub('', text)}"]
    if finding.kind not in _KINDS or not finding.got:
        return [mode + finding.message.partition("\n")[0]]
    what = f"wrong {finding.subject}" if finding.kind == "grad" and finding.subject else _KINDS[finding.kind] + phase
    if finding.is_unsettled:
        other = f"{finding.expected} in {mode_title(finding.judge)} mode"
        return [
            f"{mode}differs from {mode_title(finding.judge)} mode",
            "no third judge",
            f"{finding.got} here, {other}",
        ]
    if finding.expected:
        return [mode + what, f"got {finding.got}, expected {finding.expected}"]
    return [f"{mode}{what} ({finding.got})"]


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
