"""One mode's trials against all the judges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from .._data.modes import DYNAMIC
from .._data.results import REFERENCE, Compared
from .._data.trials import Subject, Trial
from .expected import Expectation
from .findings import NUMERIC_KINDS, DetailedFinding
from .finiteness import first_not_finite
from .judges import INDEPENDENT, JUDGES
from .observations import Observations
from .tolerance import is_zero
from .trial_checks import Checked, ExpectedTrial, Found, Measured, Unchecked, check_trial

_WORTH_A_SECOND_LOOK = (*NUMERIC_KINDS, "missing-grad", "shape", "not-finite")


@dataclass(frozen=True)
class Comparison:
    trials: list[Trial]  # those that count, the forward first
    found: Sequence[Found] = ()
    expectations: Sequence[Expectation] = ()  # of any trial, with those that only say why a judge is silent
    of_forward: Sequence[Expectation] = ()  # those with something to compare

    @cached_property
    def faults(self) -> list[DetailedFinding]:
        """One for each trial that shows it."""
        return [it for it in self.found if isinstance(it, DetailedFinding)]

    @cached_property
    def checked(self) -> dict[Subject, int]:
        """How many elements a judge had values for."""
        return {it.subject: it.elements for it in self.found if isinstance(it, Checked)}

    @property
    def compared(self) -> Compared:
        gradients = sum(subject.role == "gradient" for subject in self.checked)
        return Compared(len(self.checked) - gradients, gradients, sum(self.checked.values()))

    @property
    def errors(self) -> dict[str, float]:
        largest: dict[Subject, float] = {}
        for it in self.found:
            if isinstance(it, Measured):
                largest[it.subject] = max(largest.get(it.subject, 0.0), it.ratio)
        return {str(subject): float(f"{ratio:.3g}") for subject, ratio in largest.items()}

    @cached_property
    def judges(self) -> list[str]:
        """Those that had values."""
        return list(dict.fromkeys(it.judge for it in self.found if isinstance(it, Checked)))

    @property
    def not_judged(self) -> dict[str, str]:
        return {it.judge: it.skipped for it in self.expectations if it.skipped and it.judge not in self.judges}

    @property
    def against(self) -> str:
        """The reference, or the mode that stood in for one."""
        judges = (it.judge for it in self.of_forward if it.judge == REFERENCE or it.judge not in INDEPENDENT)
        return next(judges, "") if self.trials[0].finished else ""

    def unchecked_causes(self, mode: str) -> Iterator[str]:
        """Of the results that no judge checked in any trial."""
        for subject, cause in {it.subject: it.cause for it in self.found if isinstance(it, Unchecked)}.items():
            # What dynamic mode leaves in an input judges the other modes, while the reference judges its outputs.
            is_judging = self.checked and (subject.role, mode, cause) == ("input", DYNAMIC, "self-compared")
            if cause and subject not in self.checked and not is_judging:
                yield cause


def compare(seen: Observations, mode: str, meaningful: Sequence[Trial]) -> Comparison:
    """A trial that is not among the `meaningful` ones counts too if a judge expects a gradient of it."""
    first = _compared(seen, mode, meaningful, second_look=False)
    if any(fault.finding.kind in _WORTH_A_SECOND_LOOK for fault in first.faults):
        return _compared(seen, mode, first.trials, second_look=True)
    return first


def _compared(seen: Observations, mode: str, meaningful: Sequence[Trial], second_look: bool) -> Comparison:
    def said_of(trial: Trial) -> list[Expectation]:
        return list(filter(None, (judge.expect(seen, mode, trial, second_look) for judge in JUDGES if trial.structure)))

    said = {trial: said_of(trial) for trial in seen.trials(mode)}
    expected = [
        ExpectedTrial(seen, mode, trial, [it for it in found if it.targets or it.structure or it.broken_property])
        for trial, found in said.items()
        if trial in meaningful or _expects_gradient(found)
    ]
    return Comparison(
        [it.trial for it in expected],
        [found for it in expected for found in _all_checks(it)],
        [it for found in said.values() for it in found],
        expected[0].expectations,
    )


def _all_checks(it: ExpectedTrial) -> list[Found]:
    found = list(check_trial(it))
    return [
        *found,
        *filter(None, [first_not_finite(it, {one.subject for one in found if isinstance(one, DetailedFinding)})]),
    ]


def _expects_gradient(expectations: list[Expectation]) -> bool:
    targets = (target for it in expectations for subject, target in it.targets.items() if subject.role == "gradient")
    return any(not target.free and not is_zero(target) for target in targets)
