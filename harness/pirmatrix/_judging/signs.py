"""A listed call has no reference, and nothing says that it is differentiable or that its result is unique."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._data import dtypes, tree
from .._data.dtypes import Array
from .._data.modes import DYNAMIC, LEGACY
from .._data.trials import Brief, Expectation, Latitude, Observations, Target, Trial, Variant


def without_idle_backward(observations: Observations) -> Observations:
    """Where dynamic mode has no gradient, another mode may have none or refuse to look for one."""
    idle = {trial.variant for trial in observations.get(DYNAMIC, [])[1:] if trial.finished and not _has_gradient(trial)}
    return {
        mode: [trial for trial in trials if trial.variant not in idle or trial.death or _has_gradient(trial)]
        for mode, trials in observations.items()
    }


def loosened(anchor: Expectation, brief: Brief, observations: Observations) -> Expectation:
    """The anchor's results, as far as they bind the other modes."""
    # In a graph, an in-place API may return a new value and leave its operand alone.
    inputs = {
        path: replace(target, free="values") if tree.argument_of(path) in brief.inplace else target
        for path, target in anchor.changed_inputs.items()
    }
    return replace(anchor, grads=_gradients(observations, brief), changed_inputs=inputs)


def allowing(latitude: Latitude, expectation: Expectation, forward: Trial) -> Expectation:
    """Changed as far as the API leaves this trial free to differ. Its gradients then differ too."""
    changed = _turned(expectation.outputs, forward, latitude.signs)
    for path in latitude.unset.keys() & expectation.outputs.keys():
        changed[path] = replace(expectation.outputs[path], free="shape" if path in latitude.any_shape else "values")
    if not changed:
        return expectation
    grads = {
        variant: {path: target and replace(target, free="values") for path, target in targets.items()}
        for variant, targets in expectation.grads.items()
    }
    return replace(expectation, outputs=expectation.outputs | changed, grads=grads)


def _has_gradient(trial: Trial) -> bool:
    return any(grad is not None and (grad.value is None or np.any(grad.value)) for grad in trial.grads.values())


def _gradients(observations: Observations, brief: Brief) -> dict[Variant, dict[str, Target | None]]:
    """With zeros where the anchor has none, so that a leak is a difference too.

    Freezing one input must not change another's gradient, so the variant with all trainable speaks for the rest.
    """
    by_output: dict[str | None, dict[str, Target]] = {}
    for trial in (trial for mode in (DYNAMIC, LEGACY) for trial in observations.get(mode, [])[1:] if trial.has_result):
        targets = by_output.setdefault(trial.variant.output, {})
        for path, grad in trial.grads.items():
            if path not in targets:
                value = None if grad is None else grad.value
                value = np.zeros(brief.inputs[path][0]) if value is None else dtypes.widen(value)
                targets[path] = Target(value)
    variants = {trial.variant for trials in observations.values() for trial in trials[1:]}
    return {
        variant: {path: known[path] for path in variant.trainable}
        for variant in variants
        if (known := by_output.get(variant.output, {})).keys() >= set(variant.trainable)
    }


def _turned(targets: Mapping[str, Target], forward: Trial, signs: Mapping[str, int]) -> dict[str, Target]:
    """Those factors of a decomposition in which the trial chose other signs or phases, one choice for them all."""
    turned, shared = {}, None
    for path, axis in signs.items():
        tensor, target = forward.outputs.get(path), targets.get(path)
        if tensor is None or target is None or tensor.value is None:
            continue
        if tensor.value.shape != target.value.shape or target.value.ndim < 2:
            continue
        got, want = (_as_columns(dtypes.widen(value), axis) for value in (tensor.value, target.value))
        overlap = np.sum(np.conj(want) * got, axis=-2, keepdims=True)
        with np.errstate(all="ignore"):
            phases = np.where(np.abs(overlap) > 0, overlap / np.abs(overlap), 1)
        if shared is None:
            shared = phases
        elif shared.shape[:-1] == phases.shape[:-1]:
            common = min(shared.shape[-1], phases.shape[-1])
            phases[..., :common] = shared[..., :common]
        if not np.allclose(phases, 1, rtol=0, atol=1e-6):
            turned[path] = replace(target, value=_as_columns(want * phases, axis))
    return turned


def _as_columns(matrix: Array, axis: int) -> Array:
    return matrix if axis == -1 else np.conj(np.swapaxes(matrix, -1, -2))
