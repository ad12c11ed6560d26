"""Another mode as the judge of whatever no reference speaks of: dynamic mode, or legacy mode where that has nothing."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.modes import DYNAMIC, LEGACY
from ..._data.trials import FORWARD, Subject, Trial, Variant
from ..._sources.allowances import allowed_for
from ..expected import Expectation, Target
from ..observations import Observations, OpBug, Paddle
from . import conditioning, reference
from .randomness import random_outputs
from .signs import turned

_JUDGING_MODES = (DYNAMIC, LEGACY)  # PIR is never a judge


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if seen.case.has_reference:
        inputs = {} if trial.variant.trainable or not trial.executed else _unmodelled_inputs(seen)
        return Expectation(DYNAMIC, None, inputs) if inputs else None
    judge = next((it for it in _JUDGING_MODES if seen.trials(it) and seen.trials(it)[0].has_result), None)
    if judge is None:
        return None
    forward, scale = seen.trials(judge)[0], seen.case.input_scale
    targets = {Subject("output", p): Target(dtypes.widen(value), judge, scale) for p, value in forward.values.items()}
    targets |= dict(_gradients(seen, trial.variant) if trial.variant.trainable else _inputs(seen, judge, trial))
    if second_look:
        with contextlib.suppress(OpBug):  # a fault of the judging mode, which shows in its own cell
            targets = _without_noise(seen, trial.variant, targets)
            for path, any_shape in seen.in_worker(random_outputs, judge).items():
                subject = Subject("output", path)
                targets[subject] = replace(targets[subject], free="random", any_shape=any_shape)
    return Expectation(judge, forward.structure, _as_allowed(seen, seen.trials(mode)[0], targets))


def _gradients(seen: Observations, variant: Variant) -> Iterator[tuple[Subject, Target]]:
    """Freezing one input must not change another's gradient, so the first variant that has it speaks for the rest."""
    for path in variant.trainable:
        trials = ((mode, it) for mode in _JUDGING_MODES for it in seen.trials(mode) if it.has_result)
        found = next(
            (pair for pair in trials if pair[1].variant.output == variant.output and path in pair[1].grads), None
        )
        if found:
            judge, grad = found[0], found[1].grads[path]
            if grad is None or grad.value is None:  # then a gradient in another mode is a difference too
                yield Subject("gradient", path), Target(np.zeros(seen.case.inputs[path][0]), judge, is_absent=True)
            else:
                yield Subject("gradient", path), Target(dtypes.widen(grad.value), judge)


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
        if tree.argument_of(path) in seen.case.allowed.overwrite or seen.in_worker(reference.is_unread, path)
    }


def _as_allowed(seen: Observations, forward: Trial, targets: dict[Subject, Target]) -> dict[Subject, Target]:
    """Changed as far as the API leaves this mode free to differ. What follows from its outputs then differs too."""
    # An op need not name its API, and the operator that makes its result says as much.
    stated, inferred = seen.case.allowed, allowed_for(forward.ops[-1] if forward.ops else "")
    flipped = turned(targets, forward, stated.signs or inferred.signs)
    unset = {Subject("output", path) for path in stated.unset or inferred.unset} & targets.keys()
    targets = targets | flipped | {subject: replace(targets[subject], free="uninitialised") for subject in unset}
    cause = next((target.free for target in targets.values() if target.free), "unjudged-gradient" if flipped else "")
    return {it: replace(target, free=cause) if it.role != "output" else target for it, target in targets.items()}


def _without_noise(seen: Observations, variant: Variant, targets: dict[Subject, Target]) -> dict[Subject, Target]:
    """A mode computes in the case's own precision, so its noise is larger than a reference's."""
    noise = max(conditioning.NOISE, 30 * float(dtypes.float_info(seen.case.precision or "float64").eps))
    cleaned = dict(targets)
    for subject, target in targets.items():
        if conditioning.tiny_elements(target, noise).any():
            tensors = [it.tensor(subject) for it in seen.in_worker(_nudged_trials, target.judge, variant)]
            values = [dtypes.widen(it.value) for it in tensors if it and it.value is not None]
            cleaned[subject] = conditioning.without_noise(target, conditioning.movements(target, values), noise)
    return cleaned


def _nudged_trials(case: Case, paddle: Paddle, mode: str, variant: Variant) -> list[Trial]:
    cases = [
        case.with_arrays({p: nudge(p, array) for p, array in case.arrays.items()})
        for nudge in conditioning.nudges(case)
    ]
    trials = [(it, paddle.forward(it, mode)) for it in cases]
    return [forward if variant == FORWARD else paddle.backward(it, mode, forward, variant) for it, forward in trials]
