"""With no reference, one mode's results are what the others should produce."""

from __future__ import annotations

from collections.abc import Iterable

from .._data import dtypes
from .._data.modes import DYNAMIC, LEGACY
from .._data.trials import Brief, Expectation, Observations, Target, Tensor
from .signs import allowing, loosened


def expectations_for(modes: Iterable[str], brief: Brief, observations: Observations) -> dict[str, Expectation | None]:
    """None for a random op, whose trials each bring their own."""
    expectation = None if brief.random else brief.expectation or anchored(observations)
    if expectation is None or brief.latitude is None:
        return dict.fromkeys(modes, expectation)
    expectation = loosened(expectation, brief, observations)
    return {mode: allowing(brief.latitude, expectation, observations[mode][0]) for mode in modes}


def anchored(observations: Observations) -> Expectation | None:
    """Dynamic mode's results, or legacy mode's where dynamic mode has none. PIR is never its own judge."""
    anchors = [mode for mode in (DYNAMIC, LEGACY) if mode in observations and observations[mode][0].has_result]
    if not anchors:
        return None
    forward = observations[anchors[0]][0]
    outputs = {path: target for path, tensor in forward.outputs.items() if (target := _target(tensor))}
    changed = {path: Target(dtypes.widen(value)) for path, value in forward.changed_inputs.items()}
    expectation = Expectation(anchors[0], forward.structure or "", outputs, changed_inputs=changed)
    for mode in anchors:
        for trial in observations[mode][1:]:
            if trial.has_result:
                targets = expectation.grads.setdefault(trial.variant, {})
                for path, grad in trial.grads.items():
                    targets[path] = targets.get(path) or _target(grad)
    return expectation


def _target(tensor: Tensor | None) -> Target | None:
    return None if tensor is None or tensor.value is None else Target(dtypes.widen(tensor.value))
