"""With no reference, one mode's results are what the others should produce."""

from __future__ import annotations

from .. import _dtypes as dtypes
from .._observation import Brief, Expectation, Observations, Target, Tensor
from .._registry.plan import DYNAMIC, LEGACY
from .latitude import allowing


def expectation_for(mode: str, brief: Brief, observations: Observations) -> Expectation | None:
    """None for a random op, whose trials each bring their own."""
    expectation = None if brief.random else brief.expectation or anchored(observations)
    if expectation is None or brief.latitude is None:
        return expectation
    return allowing(brief.latitude, expectation, brief, observations, mode)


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
