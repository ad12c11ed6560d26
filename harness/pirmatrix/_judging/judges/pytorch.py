"""PyTorch as a judge, on request. It runs in a worker, on the CPU and in float64."""

from dataclasses import replace

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.results import TORCH
from ..._data.trials import Subject, Trial
from ..expected import Expectation, Judge, Target
from ..observations import Observations, OpBug, Paddle
from ..tolerance import MAX_SLACK, finite_size
from . import leeway, refusals
from .conditioning import movements, nudges, slack_from, with_slack, without_noise

ByOutput = dict[str | None, Expectation]
FAR = 2**20  # epsilons. After a nudge of one, a result may be rounded just as before
FLOAT32_NOISE, FLOAT64_NOISE = 30 * float(np.finfo(np.float32).eps), 4 * float(np.finfo(np.float64).eps)


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if not seen.settings.uses_torch or seen.dry_run:
        return None
    try:
        by_output = seen.in_worker(conditioned if second_look else evaluate)
    except OpBug:
        return Expectation(TORCH, None, {}, skipped="in PyTorch the call crashes or does not end")
    found = for_trial(by_output, trial)
    if not found.targets:
        return found
    targets = leeway.as_allowed(seen, mode, found.targets, second_look)
    return replace(found, targets=leeway.without_conventions(seen, trial, targets) if second_look else targets)


def accepts(seen: Observations, mode: str, trial: Trial) -> bool:
    if not seen.settings.uses_torch or seen.dry_run or refusals.is_documented(seen, mode, trial):
        return False
    try:
        return bool(seen.in_worker(evaluate)[None].targets)
    except OpBug:
        return False


def for_trial(by_output: ByOutput, trial: Trial) -> Expectation:
    variant = trial.variant
    found = by_output.get(variant.output, by_output[None])
    outputs = {it.path for it in found.targets if it.role == "output"}
    if not outputs <= set(trial.outputs):
        return Expectation(TORCH, None, {}, skipped="in PyTorch the result has other parts")
    # A gradient is a sum over the outputs that get a cotangent, so PyTorch needs them all.
    used = {path for path, value in trial.values.items() if dtypes.is_inexact(value) and variant.output in (None, path)}
    trainable = variant.trainable if used <= outputs and variant.output in by_output else ()
    targets = {it: target for it, target in found.targets.items() if it.role == "output" or it.path in trainable}
    return replace(found, targets=targets)


def evaluate(case: Case, _: Paddle) -> ByOutput:
    from ..torch_mapping import evaluation  # here, since the process that judges never loads PyTorch

    return evaluation.evaluate(case)


def conditioned(case: Case, _: Paddle) -> ByOutput:
    """With slack wherever a change of the inputs in their last place moves the result."""
    from ..torch_mapping import evaluation

    center = evaluation.evaluate(case)
    samples = [evaluation.evaluate(case, nudge) for nudge in nudges(case)] if center[None].targets else []
    if samples and all(sample.keys() == center.keys() for sample in samples):
        center = {output: with_slack(it, [sample[output] for sample in samples]) for output, it in center.items()}
    if samples and case.precision == "float64":
        far = [evaluation.evaluate(case, nudge) for nudge in nudges(case, FAR)]
        center = {key: _with_own_rounding(it, [one[key] for one in far if key in one]) for key, it in center.items()}
    narrow = evaluation.evaluate(case, precision="float32") if samples and case.precision != "float64" else {}
    return center | {output: _as_in_float32(center[output], it) for output, it in narrow.items() if output in center}


def _with_own_rounding(found: Expectation, far: list[Expectation]) -> Expectation:
    """Where terms cancel, as in x - tanh(x), PyTorch's result is no better than the last place of those terms."""

    def widened(subject: Subject, it: Target) -> Target:
        it = without_noise(
            it, movements(it.value, [one.targets[subject].value for one in far if subject in one.targets])
        )
        noise = np.minimum(FLOAT64_NOISE * it.ambient, MAX_SLACK * finite_size(it.value))
        return replace(it, slack=np.maximum(it.slack, noise))

    return replace(found, targets={subject: widened(subject, it) for subject, it in found.targets.items()})


def _as_in_float32(wide: Expectation, narrow: Expectation) -> Expectation:
    """What PyTorch itself loses in float32, as where terms cancel, Paddle may lose too."""
    targets = dict(wide.targets)
    for subject, other in narrow.targets.items():
        if subject in targets and len(moves := movements(targets[subject].value, [other.value])):
            target = without_noise(targets[subject], moves, FLOAT32_NOISE)
            targets[subject] = replace(target, slack=np.maximum(target.slack, slack_from(moves[[0, 0]])))
    return replace(wide, targets=targets)


JUDGE = Judge(
    TORCH,
    "PyTorch",
    "what PyTorch gives",
    expect,
    accepts,
    knows_nan=True,
    has_own_dtypes=True,
    loss="PyTorch no longer judges it",
)
