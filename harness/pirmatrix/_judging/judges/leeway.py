"""What a judge other than a reference has to let pass: draws, unset results, signs, conventions and rounding."""

import contextlib
import math
from dataclasses import replace

import numpy as np

from ..._cases.apis.lookup import allowed_for
from ..._data import dtypes
from ..._data.case import Allowed, Case
from ..._data.modes import DYNAMIC, MODES, PIR
from ..._data.trials import FORWARD, Subject, Tensor, Trial, Variant
from ..expected import Target
from ..observations import Observations, OpBug, Paddle
from ..tolerance import at_depth, deviation
from . import conditioning
from .randomness import may_draw_in_any_order, random_outputs
from .signs import turned

Targets = dict[Subject, Target]


def allowed_in(seen: Observations, mode: str) -> Allowed:
    """An op need not name its API, and the operator that makes its result says as much."""
    stated, operators = seen.case.allowed, seen.trials(mode)[0].ops
    return stated if stated.signs or stated.unset or stated.unseeded or not operators else allowed_for(operators[-1])


def as_allowed(seen: Observations, mode: str, targets: Targets, second_look: bool) -> Targets:
    """Changed as far as the API leaves this mode free to differ. What follows from its outputs then differs too."""
    allowed = allowed_in(seen, PIR if mode == DYNAMIC and second_look else mode)  # dynamic mode has no operators
    flipped = turned(targets, seen.trials(mode)[0], allowed.signs)
    free = dict.fromkeys(allowed.unset, ("uninitialised", False))
    if (second_look or seen.once(_may_draw_in_any_order, mode)) and not seen.dry_run:
        free |= dict.fromkeys(allowed.unseeded, ("random", False))
        free = {path: ("random", any_shape) for path, any_shape in drawn_outputs(seen, mode).items()} | free
    cause = next((cause for cause, _ in free.values()), "unjudged-gradient" if flipped else "")
    if not cause:
        return targets
    changed = {subject: replace(target, free=cause) for subject, target in targets.items() if subject.role != "output"}
    for path, (cause, any_shape) in free.items():
        if (subject := Subject("output", path)) in targets:
            changed[subject] = replace(targets[subject], free=cause, any_shape=any_shape)
    return targets | flipped | changed


def _may_draw_in_any_order(seen: Observations, mode: str) -> bool:
    return may_draw_in_any_order(seen.trials(mode)[0].ops)


def drawn_outputs(seen: Observations, mode: str) -> dict[str, bool]:
    """Those that depend on the seed, each with whether its shape does."""
    with contextlib.suppress(OpBug):  # a fault of that mode, which shows in its own cell
        return seen.in_worker(random_outputs, seen.first_mode if seen.trials(seen.first_mode)[0].has_result else mode)
    return {}


def without_conventions(seen: Observations, trial: Trial, targets: Targets) -> Targets:
    """At a tie or a kink, any of several gradients is right. Differences judge what is left."""
    if not trial.variant.trainable or not seen.in_worker(_has_special_values):
        return targets
    return {it: target for it, target in targets.items() if it.role != "gradient" or trial.tensor(it) is None}


def with_rounding(seen: Observations, judged: Trial, targets: Targets, slack: bool = False) -> Targets:
    """Allowing for the noise in Paddle's own result, which is larger than a reference's, and perhaps with slack."""
    noise = max(conditioning.NOISE, 30 * float(dtypes.float_info(seen.case.precision or "float64").eps))
    found, variant = dict(targets), judged.variant
    for subject, target in targets.items():
        mode = target.judge if target.judge in MODES else DYNAMIC
        is_needed = slack or _noise_matters(seen, judged.tensor(subject), target, noise)
        trial = seen.trial(mode, variant) if is_needed else None
        with contextlib.suppress(OpBug):
            trials = [trial, *seen.in_worker(_nudged_trials, mode, variant)] if trial and not trial.death else []
            values = [tensor.value for it in trials if (tensor := it.tensor(subject)) and tensor.value is not None]
            if len(values) > 1 and all(value.shape == target.array_shape for value in values):
                center, *nudged = (target.view(dtypes.widen(value)) for value in values)
                moves = conditioning.movements(center, nudged)
                quiet = conditioning.without_noise(target, moves, noise)
                is_paired = slack and len(moves) == 2 * conditioning.PAIRS
                found[subject] = replace(quiet, slack=conditioning.slack_from(moves)) if is_paired else quiet
    return found


def _noise_matters(seen: Observations, tensor: Tensor | None, target: Target, noise: float) -> bool:
    """Whether taking the tiny elements for zero would change the finding. To learn if they are costs eight trials."""
    tiny = conditioning.tiny_elements(target, noise)
    if not tiny.any() or tensor is None or tensor.value is None or tensor.value.shape != target.array_shape:
        return bool(tiny.any())
    precision, zeroed = seen.case.precision, replace(target, value=np.where(tiny, 0, target.value))
    tolerance = at_depth(precision, seen.case.depth)
    kept, dropped = (deviation(tensor.value, it, precision, tolerance) for it in (target, zeroed))
    if kept.wrong and dropped.wrong:
        return not math.isclose(kept.error, dropped.error, rel_tol=0.01)
    return bool(kept.wrong or dropped.wrong)


def _has_special_values(case: Case, _: Paddle) -> bool:
    values = [dtypes.widen(array).ravel() for array in case.arrays.values() if dtypes.is_inexact(array)]
    joined = np.concatenate([[0.0], *values])
    return not np.isfinite(joined).all() or len(np.unique(joined)) < len(joined)


def _nudged_trials(case: Case, paddle: Paddle, mode: str, variant: Variant) -> list[Trial]:
    trials = []
    for nudge in conditioning.nudges(case):
        nudged = case.with_arrays({path: nudge(path, array) for path, array in case.arrays.items()})
        forward = paddle.forward(nudged, mode)
        trials.append(forward if variant == FORWARD else paddle.backward(nudged, mode, forward, variant))
    return trials
