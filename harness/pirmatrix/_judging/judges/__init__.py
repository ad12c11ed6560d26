"""The judges. Each is a module that fits `Judge`, and a trial has to satisfy all of them."""

from typing import Protocol

from ..._data.trials import Trial
from ..expected import Expectation
from ..observations import Observations
from . import differences, other_mode, pytorch, recording, reference


class Judge(Protocol):
    def expect(self, seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
        """None if it has nothing to say. A second look follows a mismatch, and may cost more."""


JUDGES: tuple[Judge, ...] = (reference, pytorch, recording, differences, other_mode)  # the more trusted first
