"""Findings, with what is behind each, and joining those that several trials show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from .._data.results import Finding, Kernel, Outcome
from .._data.text import printable, without_numbers
from .._data.trials import Subject, Trial
from .expected import Target

MAX_DETAIL = 2000
NUMERIC_KIND = {"output": "value", "gradient": "grad", "input": "input-changed"}  # by a subject's role
NUMERIC_KINDS = (*NUMERIC_KIND.values(), "property")


@dataclass(frozen=True)
class DetailedFinding:
    """A finding, with the trial and the arrays behind it."""

    finding: Finding
    trial: Trial
    subject: Subject | None = None
    target: Target | None = None


@dataclass(frozen=True)
class Diagnosis:
    outcome: Outcome
    cause: str | None
    message: str
    kernel: Kernel | None = None
    further_causes: tuple[str, ...] = ()

    def extended(self, sentence: str, cause: str | None = None, kernel: Kernel | None = None) -> "Diagnosis":
        causes = (*self.further_causes, *filter(None, [cause]))
        return replace(self, message=f"{self.message}\n{sentence}", kernel=kernel or self.kernel, further_causes=causes)


class Diagnosed(NamedTuple):
    diagnosis: Diagnosis
    fault: DetailedFinding


def causes_of(found: Iterable[Diagnosed]) -> list[str]:
    return [cause for diagnosis, _ in found for cause in (diagnosis.cause, *diagnosis.further_causes) if cause]


def joined(found: Iterable[Diagnosed], trials: Sequence[Trial]) -> list[Diagnosed]:
    """A fault that showed in an earlier trial needs no second finding, and that one says where else it shows."""
    alike: dict[tuple[str, ...], list[Diagnosed]] = defaultdict(list)
    for it in found:
        finding = it.fault.finding
        raised = without_numbers(finding.got) if finding.kind in ("exception", "op-bug") else ""
        alike[finding.kind, finding.subject or finding.phase, raised, it.diagnosis.outcome].append(it)
    return [_as_one(group, trials) for group in alike.values()]


def _as_one(group: Sequence[Diagnosed], trials: Sequence[Trial]) -> Diagnosed:
    diagnosis, fault = group[0]
    first, variants = fault.finding, list(dict.fromkeys(it.fault.trial.variant.name for it in group))
    sized = [it.fault.finding for it in group if None not in (first.error, it.fault.finding.error)]
    finding = structs.replace(
        first,
        message=printable(diagnosis.message),
        blocks=diagnosis.outcome in ("blocked", "absent", "not-run"),
        got=printable(first.got),
        detail=printable(first.detail[-MAX_DETAIL:]),
        has_unused_output=fault.trial.variant.output is not None,
        variants=variants if len(variants) < sum(_could_show(fault, trial) for trial in trials) else [],
        error=max((it.error or 0.0 for it in sized), default=None),
        wrong=max((it.wrong for it in sized), default=first.wrong),
    )
    return Diagnosed(diagnosis, replace(fault, finding=finding))


def _could_show(fault: DetailedFinding, trial: Trial) -> bool:
    if fault.subject is None:
        return bool(fault.finding.subject) or trial.variant.phase == fault.finding.phase
    roles = {"output": True, "gradient": fault.subject.path in trial.variant.trainable}
    return roles.get(fault.subject.role, not trial.variant.trainable)
