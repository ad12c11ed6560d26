"""Each time that a fault is seen in a cell, with what tells it from other faults of its origin."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..._data.modes import DYNAMIC, LEGACY, PIR
from ..._data.results import ALL_PASSES, DERIVATION_MARK, FAILURES, NOT_FINITE, ONEDNN, Cell, Finding, is_of_variants
from ..._data.text import with_parameter_names, without_numbers
from ..._judging.status import is_fault

WITHOUT_RESULT = ("crash", "timeout", "exception", "op-bug")
MAX_ROUNDING_ERROR = 1e-5  # only double precision finds so small an error, of a number that passed through float32
_NUMERIC = ("value", "grad", "input-changed", "not-finite")
# Each mode wraps an error in its own way, and the numbers and dtypes in it depend on the case.
_ERROR_CODES = re.compile(r"^(?:\w+: )?(?:\(\w+\) |\w+Error: )?")
_DTYPE = re.compile(r"\b(?:b?float|complex|u?int)#|\b(?:bool|double|float|complex|int)\b")


class Symptom(NamedTuple):
    origin: str
    kind: str = ""
    phase: str = ""
    needs: str = ""  # "frozen" inputs, or an "unused" output
    subject: str = ""
    error: str = ""  # its words, or how large it is
    right_in: tuple[str, ...] = ()  # of dynamic and PIR mode
    change: str = ""


@dataclass(frozen=True)
class Sighting:
    cell: Cell
    finding: Finding
    right_in: list[str]  # the modes outside PIR that ran the same case, and do not have it
    wrong_in: list[str]  # those that have it, or that raised or died on their way there
    symptom: Symptom

    @property
    def is_rounding(self) -> bool:
        return _is_rounding(self.finding)


def sightings_in(cells: Sequence[Cell]) -> Iterator[Sighting]:
    """Among the cells of one op."""
    jobs: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells if any(it.failed for it in cells) else ():
        jobs[cell.job_id].append(cell)
    origins: dict[tuple[str, Symptom], str] = {}  # of the plain cases, which come first
    for job in jobs.values():
        for cell in (it for it in job if it.failed):
            plain, mark, _ = cell.case.partition(DERIVATION_MARK)
            found = [_sighting(cell, finding, job) for finding in _first_findings(cell)]
            for it in {it.symptom: it for it in reversed(found)}.values():
                # A derived case may have no graph to tell its origin by.
                key, own = (plain, it.symptom._replace(origin="")), it.symptom.origin
                origin = origins.get(key, own) if mark and own.startswith("paddle.") else own
                origins |= {} if mark else {key: own}
                yield replace(it, symptom=it.symptom._replace(origin=origin))


def _first_findings(cell: Cell) -> Iterator[Finding]:
    """Without those that follow from another: of a wrong output, its gradients, and of one wrong array, the next."""
    findings = [it for it in cell.findings if not it.blocks] or [Finding(cell.outcome, cell.outcome)]
    has_wrong_output = any(it.kind in ("value", "shape", "dtype") and it.phase == "forward" for it in findings)
    wrong_forms = {(f"declared-{it.kind}", it.subject) for it in findings}
    seen = set()
    for it in findings:
        follows = has_wrong_output and it.kind in _NUMERIC and (it.phase, it.kind) != ("forward", "value")
        key = it.kind, it.phase, it.got if it.kind in WITHOUT_RESULT else is_of_variants(it.variants) and it.variant
        if not follows and key not in seen and (it.kind, it.subject) not in wrong_forms:
            seen.add(key)
            yield it


def is_outside_pir(cell: Cell) -> bool:
    """An op's further modes may run on PIR too, so they neither clear it nor share its blame."""
    return not cell.is_pir and (cell.is_model or cell.mode in (DYNAMIC, LEGACY))


def _sighting(cell: Cell, finding: Finding, job: Sequence[Cell]) -> Sighting:
    outside = [it for it in job if is_outside_pir(it) and it is not cell]
    right = [it.mode for it in job if _is_right(it, finding)]
    wrong = [it.mode for it in outside if is_fault(it) and it.mode not in right]
    symptom = _symptom(cell, finding, tuple(it for it in right if it in (DYNAMIC, PIR)))
    return Sighting(cell, finding, [it.mode for it in outside if it.mode in right], wrong, symptom)


def _is_right(cell: Cell, finding: Finding) -> bool:
    outcome = (cell.backward if finding.phase == "backward" else cell.forward) or cell.outcome
    own = [it for it in cell.findings if it.phase == finding.phase and not it.blocks]
    if outcome not in FAILURES or not own:
        return outcome == "pass"
    # Another variant's fault does not hide this one's.
    needs_variant = is_of_variants(finding.variants)
    ends = (it.kind in WITHOUT_RESULT and (needs_variant or not is_of_variants(it.variants)) for it in own)
    return not any(ends) and all(it.kind != finding.kind for it in own)


def _symptom(cell: Cell, finding: Finding, right_in: tuple[str, ...]) -> Symptom:
    origin = finding.origin or cell.op
    if (start := cell.first_difference) and start.pass_ == origin:  # a pass shows in as many ways as there are programs
        part = start.op or cell.op if origin in (ONEDNN, ALL_PASSES) else ""
        return Symptom(origin, finding.kind if finding.kind in WITHOUT_RESULT else "value", subject=part)
    needs = "" if not is_of_variants(finding.variants) else "unused" if finding.has_unused_output else "frozen"
    symptom = Symptom(origin, finding.kind, finding.phase, needs, change=finding.change)
    if finding.kind in ("exception", "op-bug"):
        text = _ERROR_CODES.sub("", (finding.got or finding.message).partition("[Hint")[0])
        return symptom._replace(error=re.sub(r"#(?:, ?#)+", "#", _DTYPE.sub("#", without_numbers(text))).strip()[:100])
    if finding.kind in WITHOUT_RESULT:
        return symptom
    subject = with_parameter_names(finding.subject, cell.parameters).replace("self.", "")
    subject = re.sub(r"\binputs?$", "x", re.sub(r"\[0\]$", "", subject))
    size = "rounding" if _is_rounding(finding) else "NaN" * (finding.error == NOT_FINITE and bool(cell.occurrence))
    return symptom._replace(subject=subject, error=size, right_in=right_in)


def _is_rounding(finding: Finding) -> bool:
    return finding.kind in _NUMERIC and 0 < (finding.error or 0) < MAX_ROUNDING_ERROR
