"""A function, in dynamic mode, as the judge of its method, its operators and its in-place form."""

import contextlib
from dataclasses import replace

import numpy as np

from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.modes import DYNAMIC
from ..._data.trials import FORWARD, Subject, Trial
from ..expected import Expectation, Judge, Target
from ..observations import Observations, OpBug, Paddle
from . import leeway

FUNCTION = "function"


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    targets: leeway.Targets = {}
    with contextlib.suppress(OpBug):  # a fault of the function, which shows in its own row
        targets = seen.in_worker(_targets) if seen.case.has_plain_form and not seen.dry_run else {}
    # In a graph, an in-place form may return the new value and leave its operand alone.
    is_written = mode == DYNAMIC and trial.variant == FORWARD
    targets = {it: target for it, target in targets.items() if it.role == "output" or is_written}
    if not targets:
        return None
    targets = leeway.with_rounding(seen, trial, targets, slack=True) if second_look else targets
    return Expectation(FUNCTION, None, leeway.as_allowed(seen, mode, targets, second_look))


def _targets(case: Case, paddle: Paddle) -> leeway.Targets:
    assert case.callee.plain_form is not None
    trial = paddle.forward(replace(case, callee=replace(case.callee, function=case.callee.plain_form)), DYNAMIC)
    targets = {
        Subject("output", path): Target(dtypes.widen(value), FUNCTION, case.info.input_scale, dtypes.name_of(value))
        for path, value in trial.values.items()
        if trial.finished and not trial.outputs[path].is_python and case.can_be_written(value)
    }
    if result := targets.get(Subject("output", tree.OUT)):
        changed = [it for it in case.overwritable if not np.array_equal(dtypes.widen(case.arrays[it]), result.value)]
        targets |= {Subject("input", path): result for path in changed}
    return targets


JUDGE = Judge(FUNCTION, "the function", "what the function gives in dynamic mode", expect, is_independent=False)
