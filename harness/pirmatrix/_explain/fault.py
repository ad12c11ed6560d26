"""Which of a cell's findings to follow, and in which trial it arose."""

from __future__ import annotations

from dataclasses import dataclass

from .._data.results import Cell, Finding
from .._data.trials import Brief, Expectation, Observations, Target, Tensor, Trial
from .._judging.compare import compare
from .._judging.other_mode import expectations_for

ENDINGS = ("crash", "timeout", "exception")  # worst first
_GRADIENT, _INPUT = "gradient of ", "input "


@dataclass(frozen=True)
class Fault:
    cell: Cell
    finding: Finding
    trial: Trial
    forward: Trial
    brief: Brief
    expectation: Expectation | None

    @property
    def is_gradient(self) -> bool:
        return self.finding.subject.startswith(_GRADIENT)

    @property
    def is_input(self) -> bool:
        return self.finding.subject.startswith(_INPUT)

    @property
    def path(self) -> str:
        """Of the output that the finding is about, or of the input."""
        return self.finding.subject.removeprefix(_GRADIENT).removeprefix(_INPUT)

    @property
    def target(self) -> Target | None:
        if self.expectation is None:
            return None
        if self.is_gradient:
            return self.expectation.grads.get(self.trial.variant, {}).get(self.path)
        return (self.expectation.changed_inputs if self.is_input else self.expectation.outputs).get(self.path)

    def tensor_in(self, trial: Trial) -> Tensor | None:
        if self.is_input:
            return Tensor(trial.changed_inputs.get(self.path))
        return trial.grads.get(self.path) if self.is_gradient else trial.outputs.get(self.path)


def identity(finding: Finding) -> tuple[str, str]:
    return finding.kind, finding.subject or finding.phase


def faults_of(cell: Cell) -> set[tuple[str, str]]:
    return {identity(finding) for finding in cell.findings if not finding.blocks}


def leading_fault(cell: Cell, brief: Brief, observations: Observations) -> Fault | None:
    """The finding that gave the cell its outcome. For a blocked cell, that is the one that blocks it."""
    if not cell.findings or cell.mode not in observations:
        return None
    finding = min(cell.findings, key=lambda it: (it.blocks, (*ENDINGS, it.kind).index(it.kind), it.kind == "graph"))
    expectation = expectations_for([cell.mode], brief, observations)[cell.mode]
    trials = observations[cell.mode]

    def shows(trial: Trial) -> bool:
        if finding.kind in ENDINGS:
            ending = trial.death.outcome if trial.death else trial.failure and "exception"
            return (ending, trial.variant.phase) == (finding.kind, finding.phase)
        found = compare(cell.mode, observations | {cell.mode: [trial]}, expectation, brief).findings
        return identity(finding) in map(identity, found)

    in_phase = [trial for trial in trials if trial.variant.phase == finding.phase] or trials
    labelled = [trial for trial in in_phase if trial.variant.label and trial.variant.label in finding.message]
    trial = next(filter(shows, trials), (labelled or in_phase)[0])
    return Fault(cell, finding, trial, trials[0], brief, trial.expectation or expectation)
