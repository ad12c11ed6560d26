"""Another mode as the judge of whatever no reference speaks of: dynamic mode, or legacy mode where that has nothing."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.modes import DYNAMIC, LEGACY, PIR, mode_title
from ..._data.trials import Subject, Trial, Variant
from ..expected import Expectation, Judge, Target
from ..observations import CONTIGUOUS, Observations, OpBug, Paddle
from ..tolerance import deviation
from . import leeway, reference


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if reference.has_values(seen):
        inputs = {} if trial.variant.trainable or not trial.executed else _unmodelled_inputs(seen)
        return Expectation(DYNAMIC, None, inputs) if inputs else None
    judge = next((it for it in seen.once(_judging_modes) if seen.trials(it) and seen.trials(it)[0].has_result), None)
    if judge is None:
        return None
    forward, variant = seen.trials(judge)[0], trial.variant
    others = seen.once(_gradients, variant) if variant.trainable else dict(_inputs(seen, judge, trial))
    targets = seen.once(_outputs, judge) | others
    targets = leeway.with_rounding(seen, trial, targets) if second_look else targets
    return Expectation(judge, forward.structure, leeway.as_allowed(seen, mode, targets, second_look))


def judge_of(mode: str) -> Judge:
    if mode == CONTIGUOUS:
        return replace(
            JUDGE, name=mode, title="contiguous tensors", origin="what dynamic mode gives with contiguous tensors"
        )
    return replace(JUDGE, name=mode, title=f"{mode_title(mode)} mode", origin=f"what {mode_title(mode)} mode gives")


def _judging_modes(seen: Observations) -> list[str]:
    modes = seen.job.maker.modes.judging
    is_strided = DYNAMIC in modes and (seen.case.form.strided or _misreads_a_view(seen))
    return [CONTIGUOUS if mode == DYNAMIC and is_strided else mode for mode in modes]


def _misreads_a_view(seen: Observations) -> bool:
    """Dynamic mode differs from a graph, and no longer does once its views are copies."""
    if seen.dry_run or not seen.trials(DYNAMIC)[0].has_result:
        return False
    graphs = (seen.trials(mode)[0] for mode in (PIR, LEGACY))
    values = next((it.values for it in graphs if it.has_result), None)
    if values is None:
        return False

    def agrees(trial: Trial | None) -> bool:
        own, precision = trial.values if trial else {}, seen.case.precision
        return (
            bool(own)
            and own.keys() == values.keys()
            and not any(
                own[path].shape != it.shape or deviation(own[path], Target(dtypes.widen(it)), precision).wrong
                for path, it in values.items()
            )
        )

    with contextlib.suppress(OpBug):
        return not agrees(seen.trials(DYNAMIC)[0]) and agrees(seen.in_worker(_without_views))
    return False


def _without_views(case: Case, paddle: Paddle) -> Trial | None:
    return paddle.forward_without_views(case)


def _outputs(seen: Observations, judge: str) -> leeway.Targets:
    values, scale = seen.trials(judge)[0].values, seen.case.input_scale
    return {Subject("output", path): Target(dtypes.widen(value), judge, scale) for path, value in values.items()}


def _gradients(seen: Observations, variant: Variant) -> leeway.Targets:
    """Freezing one input must not change another's gradient, so the first variant that has it speaks for the rest."""
    targets, judging = {}, seen.once(_judging_modes)
    for path in variant.trainable:
        trials = ((mode, it) for mode in judging for it in seen.trials(mode) if it.has_result)
        found = next(
            (pair for pair in trials if pair[1].variant.output == variant.output and path in pair[1].grads), None
        )
        if found:
            judge, grad = found[0], found[1].grads[path]
            if grad is not None and grad.value is not None:
                targets[Subject("gradient", path)] = Target(dtypes.widen(grad.value), judge)
            elif judge != LEGACY:  # a gradient that dynamic mode lacks is a difference too. Legacy mode lacks many
                targets[Subject("gradient", path)] = Target(np.zeros(seen.case.inputs[path][0]), judge, is_absent=True)
    return targets


def _inputs(seen: Observations, judge: str, trial: Trial) -> Iterator[tuple[Subject, Target]]:
    forward = seen.trials(judge)[0]
    for path, value in forward.changed_inputs.items():
        # In a graph, an in-place API may return the new value and leave its operand alone.
        is_returned = [it.tobytes() for it in forward.values.values()] == [value.tobytes()]
        if path in trial.changed_inputs or not is_returned:
            yield Subject("input", path), Target(dtypes.widen(value), judge, seen.case.input_scale)


def _unmodelled_inputs(seen: Observations) -> dict[Subject, Target]:
    """Those that the call may overwrite, or that are state, where the reference leaves them as they are."""
    eager = seen.trials(DYNAMIC)[0]
    modelled = reference.expect(seen, DYNAMIC, eager, False) if eager.changed_inputs else None
    return {
        Subject("input", path): Target(dtypes.widen(value), DYNAMIC, seen.case.input_scale)
        for path, value in eager.changed_inputs.items()
        if modelled and Subject("input", path) not in modelled.targets
        if path in seen.case.overwritable or seen.in_worker(reference.is_unread, path)
    }


JUDGE = Judge("", "another mode", "", expect, is_independent=False)
