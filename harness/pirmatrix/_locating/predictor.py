"""The part of the Predictor without which a fault goes away."""

import bisect
from collections.abc import Sequence

import numpy as np

from .._data.case import Callee, Case
from .._data.modes import PREDICTOR
from .._data.results import ALL_PASSES, ONEDNN
from .._data.trials import Trial
from .._judging.observations import OpBug, Paddle
from .search import Location, Search


def find_cure(search: Search, found: Location) -> None:
    """A single pass says more than oneDNN, which many passes go with."""
    seen, difference = search.seen, found.difference

    def is_cured(names: Sequence[str]) -> bool:
        try:
            trial = seen.in_worker(_without, tuple(names))
        except OpBug:
            return False
        return search.is_cured_in([trial])

    known = seen.in_worker(_usual_passes) if search.fault.trial.death else search.fault.trial.passes
    # Without the pass that places operators on oneDNN, none runs there.
    passes = [name for name in known if "placement" not in name]
    changing = (name for name in passes if known[name])
    difference.pass_ = next((name for name in changing if is_cured([name])), "")
    if not difference.pass_ and passes and is_cured(passes):  # not every pass says that it changed something
        last = passes[bisect.bisect_left(range(1, len(passes)), True, key=lambda count: is_cured(passes[:count]))]
        difference.pass_ = last if is_cured([last]) else ""
    if not difference.pass_:
        difference.pass_ = next((name for name in (ONEDNN, ALL_PASSES) if is_cured([name])), "")


def _without(case: Case, paddle: Paddle, names: tuple[str, ...]) -> Trial:
    return paddle.forward(case, PREDICTOR, switched_off=names)


def _usual_passes(case: Case, paddle: Paddle) -> dict[str, bool]:
    """A crash takes the Predictor's log with it, so another program shows which passes there are."""
    other = Case(case.key, "float32", {"x": np.ones(2, "float32")}, Callee(lambda paddle, x: paddle.tanh(x)))
    return dict.fromkeys(paddle.forward(other, PREDICTOR).passes, False)
