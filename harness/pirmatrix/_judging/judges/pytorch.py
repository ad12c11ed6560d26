"""PyTorch as a judge, on request. It runs in a worker, on the CPU and in float64."""

from dataclasses import replace

from ..._data import dtypes
from ..._data.case import Case
from ..._data.results import TORCH
from ..._data.trials import Trial
from ..evaluations import ByOutput
from ..expected import Expectation, Judge
from ..observations import Observations, OpBug, Paddle
from . import leeway, libraries, refusals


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
    from ..torch_mapping import evaluation

    return libraries.conditioned(case, evaluation.evaluate, ["float32"])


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
