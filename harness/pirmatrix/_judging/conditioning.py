"""A second look at a job whose numbers did not match: how far may rounding alone move its results?"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Problem
from .._data.dtypes import Array
from .._data.trials import Expectation, Target
from .reference import call_reference, evaluate, wide_inputs

SAMPLES = 4
MARGIN = 3.0


def conditioned(problem: Problem) -> Expectation:
    """The expectation, with slack wherever a change of the inputs in their last place moves it."""
    inputs = wide_inputs(problem)
    center = evaluate(problem, inputs)
    center.unread_inputs = _unread_inputs(problem, center)
    if problem.precision is None:
        return center
    try:
        pairs = [(_nudged(problem, sample, 1), _nudged(problem, sample, -1)) for sample in range(SAMPLES)]
    except Exception:  # a nudged input may leave the reference's domain, and then there is no slack to give
        return center

    for name, table in _tables(center).items():
        sides = [(_tables(up).get(name, {}), _tables(down).get(name, {})) for up, down in pairs]
        for path, target in table.items():
            table[path] = _with_slack(target, [(up.get(path), down.get(path)) for up, down in sides])
    return center


def _tables(expectation: Expectation) -> dict[Any, dict[str, Any]]:
    tables: dict[Any, dict[str, Any]] = {"outputs": expectation.outputs, "inputs": expectation.changed_inputs}
    return tables | expectation.grads


def _nudged(problem: Problem, sample: int, sign: int) -> Expectation:
    epsilon = float(dtypes.float_info(problem.precision or "float64").eps)

    def nudge(path: str, value: Array) -> Array:
        if not dtypes.is_inexact(value):
            return value
        noise = problem.rng(f"nudge {sample} {path}").choice([-1.0, 1.0], value.shape)
        return np.asarray(value * (1 + sign * epsilon * noise))

    return evaluate(problem, {path: nudge(path, value) for path, value in wide_inputs(problem).items()}, nudge)


def _with_slack(target: Target, pairs: Sequence[tuple[Target | None, Target | None]]) -> Target:
    if not dtypes.is_inexact(target.value):
        return target
    movement = np.zeros(target.value.shape)
    for up, down in pairs:
        if up is not None and down is not None and up.value.shape == down.value.shape == target.value.shape:
            # The smaller side only: a jump, as in ceil, moves one side and is no licence to be off by one.
            with np.errstate(invalid="ignore"):
                smaller = np.minimum(np.abs(up.value - target.value), np.abs(down.value - target.value))
            movement = np.maximum(movement, np.where(np.isfinite(smaller), smaller, 0))
    typical = np.median(movement) if movement.size else 0
    return dataclasses.replace(target, slack=target.slack + MARGIN * np.maximum(movement, typical))


def _unread_inputs(problem: Problem, center: Expectation) -> frozenset[str]:
    """Inputs that the result does not depend on, such as batch norm's running statistics in training."""
    inputs = wide_inputs(problem)

    def is_unread(path: str) -> bool:
        try:
            result, _ = call_reference(problem, {**inputs, path: np.full_like(inputs[path], np.nan)})
        except Exception:
            return False
        outputs = dict(tree.leaves(result, tree.OUT))
        return all(np.array_equal(outputs.get(name, ()), target.value) for name, target in center.outputs.items())

    return frozenset(path for path, value in inputs.items() if dtypes.is_inexact(value) and is_unread(path))
