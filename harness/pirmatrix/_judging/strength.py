"""How strong a pass is. The status, the pytest plugin, the reports and the gate all ask here."""

from collections.abc import Iterable
from typing import NamedTuple

from .._data.causes import CAUSES
from .._data.results import Evidence

_WITHOUT_KERNEL = {
    "stand-in": "passed around a stand-in, not on Paddle's own kernel",
    "graph": "passed as a graph, and no kernel ran",
    "none": "nothing ran",
}


class Strength(NamedTuple):
    evidence: Evidence
    unchecked: tuple[str, ...]  # the causes that say what was not checked

    @property
    def is_on_kernel(self) -> bool:
        return self.evidence == "kernel"

    @property
    def is_full(self) -> bool:
        """Paddle's own kernel ran, and a judge checked what it gave."""
        return self.is_on_kernel and not self.unchecked

    @property
    def label(self) -> str:
        """A word or two for a pass that is not full."""
        return ", ".join(self.unchecked) if self.is_on_kernel else self.evidence

    @property
    def shortfall(self) -> str:
        """The same as a sentence."""
        return _WITHOUT_KERNEL.get(self.evidence) or ". ".join(CAUSES[cause].meaning for cause in self.unchecked)


def strength_of(evidence: Evidence, causes: Iterable[str]) -> Strength:
    return Strength(evidence, tuple(cause for cause in causes if cause in CAUSES and CAUSES[cause].unchecked))
