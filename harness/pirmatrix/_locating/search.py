"""What the ways to look inside a model share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from .._data.results import FirstDifference
from .._data.traces import Point, Trace, distance
from .._data.trials import Trial
from .._judging.cells import judge_mode
from .._judging.findings import DetailedFinding
from .._judging.judges.recording import RECORDING
from .._judging.observations import Observations
from .._judging.tolerance import TOLERANCES, at_depth

MAX_PLOTTED = 200
VANISHES = "The fault goes away when the values inside the model are fetched."


@dataclass
class Location:
    difference: FirstDifference
    operators: list[tuple[str, str]] = field(default_factory=list)  # the whole program's, each with its sublayer
    suspects: list[int] = field(default_factory=list)  # places among those

    @property
    def is_known(self) -> bool:
        return self.difference != FirstDifference(phase=self.difference.phase)

    def note(self, text: str) -> None:
        self.difference.note = f"{self.difference.note} {text}".strip()


@dataclass(frozen=True)
class Search:
    seen: Observations
    mode: str
    fault: DetailedFinding

    @property
    def tolerance(self) -> float:
        precision = self.seen.case.precision or "float32"
        return at_depth(precision, self.seen.case.depth) or TOLERANCES[precision]

    @property
    def recorded(self) -> Trace | None:
        """If it is the recording that the fault is against."""
        recorded = self.seen.recorded
        return recorded.entry.trace if recorded and self.fault.finding.judge == RECORDING else None

    def is_cured_in(self, trials: list[Trial]) -> bool:
        """Whether the mode, had it given these, would be rid of the fault. It may keep another that it has now."""
        if not (left := self._symptoms_in(trials)):
            return True
        return left <= {it for it in self.seen.once(_symptoms, self.mode) if it[0] != self.fault.finding.kind}

    def is_same_in(self, trials: list[Trial]) -> bool:
        """Whether the mode, had it given these, would have just the faults that it has."""
        return self._symptoms_in(trials) == self.seen.once(_symptoms, self.mode)

    def _symptoms_in(self, trials: list[Trial]) -> set[tuple[str, str, str]]:
        return _symptoms(replace(self.seen, by_mode=self.seen.by_mode | {self.mode: trials}), self.mode)

    def errors(self, got: Trace, expected: Trace, of_gradients: bool = False) -> list[tuple[Point, float]]:
        """Over the tolerance, at each point that both have."""
        others = {point.key: point for point in expected.points}
        pairs = [(it, other) for it in got.points if (other := others.get(it.key))]
        if of_gradients:
            return [
                (a, distance(a.gradient or [0.0] * len(b.gradient), b.gradient) / self.tolerance)
                for a, b in pairs
                if b.gradient
            ]
        return [(a, distance(a.value, b.value) / self.tolerance) for a, b in pairs if a.value and b.value]


def _symptoms(seen: Observations, mode: str) -> set[tuple[str, str, str]]:
    return {(it.kind, it.phase, it.subject) for it in judge_mode(seen, mode).cell.findings}


def plotted(errors: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """A long model is thinned to the worst of each stretch."""
    points = [(label, float(f"{min(error, 1e9):.3g}")) for label, error in errors]
    step = -(-len(points) // MAX_PLOTTED) or 1
    return [max(points[start : start + step], key=lambda point: point[1]) for start in range(0, len(points), step)]
