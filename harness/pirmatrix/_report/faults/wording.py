"""What every format says of a fault."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..._cases.stored_cells import is_users_code
from ..._data.modes import MODES, PIR, mode_title
from ..._data.results import REFERENCE
from ..._data.text import counted, listed, with_parameter_names
from ..._judging.judges import judge_named
from .grouping import Fault, Spread
from .sightings import Sighting

MAX_OPS = 3
_WHAT = {
    "crash": "crashes",
    "timeout": "hangs",
    "value": "wrong output",
    "grad": "wrong {subject}",
    "not-finite": "NaN or infinity in {subject}",
    "property": "draws wrong random values",
    "state": "builds another {subject}",
    "input-changed": "leaves wrong values in {subject}",
    "missing-grad": "no {subject}",
    "op-bug": "the op's own code raises",
    "shape": "wrong shape of {subject}",
    "dtype": "wrong dtype of {subject}",
    "declared-shape": "wrong declared shape of {subject}",
    "declared-dtype": "wrong declared dtype of {subject}",
    "structure": "wrong form of the result",
    "graph": "the two graphs differ",
}
SPREADS = {
    Spread.PIR_ALONE: "only under PIR",
    Spread.PIR_UNCOMPARED: "under PIR where no other mode ran",
    Spread.EVERY_MODE: "in every mode",
    Spread.SOME_MODES: "under PIR and in another mode",
    Spread.OTHER_MODES: "only in other modes",
    Spread.NOT_PADDLE: "not of Paddle",
}


def headline(faults: Sequence[Fault]) -> str:
    counts = Counter(fault.spread for fault in faults)
    parts = ", ".join(f"{counts[spread]:,} {words}" for spread, words in SPREADS.items() if counts[spread])
    return f"{counted(len(faults), 'distinct fault')}: {parts}" if faults else "No fault was found"


def sentence(fault: Fault) -> str:
    """As in "crashes in the backward with y frozen; in every mode"."""
    return f"{brief(fault)}; {modes(fault)}"


def brief(fault: Fault, op: str = "") -> str:
    """As it shows in one op, or else in its smallest case."""
    sighting = fault.in_op(op) if op else fault.sightings[0]
    variant = sighting.finding.variant if fault.symptom.needs else ""
    conditions = ", ".join(filter(None, [variant, str(fault.condition)]))
    return with_parameter_names(f"{_what(sighting)} {conditions}".strip(), sighting.cell.parameters)


def modes(fault: Fault) -> str:
    names = sorted({cell.mode for cell in fault.cells}, key=lambda it: [*MODES, it].index(it))
    which = f"{listed(map(mode_title, names))} mode"
    if fault.spread is Spread.PIR_ALONE:
        return "only under PIR" + f", in {which}" * (names != [PIR])
    if fault.spread is Spread.PIR_UNCOMPARED:
        return f"in {which}, and no other mode ran the case"
    if fault.spread is Spread.EVERY_MODE and any(not cell.is_pir for cell in fault.cells):
        return "in every mode" + " that ran" * (len(names) < 3)
    return f"in {which}" + ", and the others fail otherwise" * (fault.spread is Spread.EVERY_MODE)


def proof(fault: Fault) -> str:
    """What was seen in its smallest case."""
    finding, names = fault.finding, fault.cell.parameters
    if finding.is_unsettled and finding.got:
        return f"{finding.got} here, {finding.expected} in {mode_title(finding.judge)} mode, and no third judge."
    if finding.kind.startswith("declared-") and finding.expected:
        return f"Declared {finding.got}, and it is {finding.expected}."
    if finding.got and finding.expected:
        judge = f" (by {judge_named(finding.judge).title})" * (finding.judge not in ("", REFERENCE))
        return f"Got {finding.got}, expected {finding.expected}{judge}."
    if finding.kind in ("exception", "op-bug") and finding.got:
        return finding.got.partition("[Hint:")[0].strip().rstrip(".") + "."
    text = f"Killed by {finding.got}" if finding.kind == "crash" and finding.got else finding.message
    return " ".join(with_parameter_names(text, names).split()).rstrip(".") + "."


def reach(fault: Fault, most: int | None = MAX_OPS) -> str:
    named = fault.ops[:most]
    rest = [f"{len(fault.ops) - len(named):,} more"] * (len(fault.ops) > len(named))
    return f"Reaches {listed([*named, *rest])}."


def notes(fault: Fault) -> Iterator[str]:
    """What helps to find it in the user's own code, or to get round it."""
    if "new" in fault.changes:
        yield "It is new since the recording."
    elif fault.changes == {"same"}:
        yield "The recorded build has it too."
    if start := next((it.first_difference for it in fault.cells[:1] if str(it.first_difference or "")), None):
        yield str(start)
    if places := list(dict.fromkeys(cell.place for cell in fault.cells if cell.place)):
        yield f"Called at {listed([*places[:MAX_OPS], *['others'] * (len(places) > MAX_OPS)])}."
    if fault.symptom.needs and all(map(is_users_code, fault.cells)):
        yield "If your code never does that, leave it out with --no-variants."
    if fault.cell.stand_ins:
        yield "A stand-in kernel ran, so the fault is in the code around the kernel."
    if all("flaky" in cell.causes for cell in fault.cells):
        yield "It is flaky: it did not show in a second process."


def _what(sighting: Sighting) -> str:
    finding = sighting.finding
    subject = "the output" if finding.subject == "out" else finding.subject.replace("self.", "")
    if sighting.is_rounding:
        return f"only float32 precision in {subject}"
    if finding.kind == "exception":
        name = finding.got.partition(": ")[0]
        words = f"raises {name}" if name.isidentifier() else "raises"
    else:
        words = _WHAT.get(finding.kind, finding.kind).replace("{subject}", subject or "a result")
        words = f"wrong {subject}" if finding.kind == "value" and "[" in subject else words
    if finding.phase == "forward" or "gradient" in words:
        return words
    return words + (" in the backward" if not finding.subject else " when gradients are taken")
