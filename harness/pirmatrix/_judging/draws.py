"""A random op's reference, which follows what Paddle drew in each trial."""

from __future__ import annotations

import copy
import dataclasses
import functools

from .._data import dtypes
from .._data.case import Problem
from .._data.trials import Failure, Trial
from .reference import evaluate, wide_inputs


def follow_draw(problem: Problem, trial: Trial) -> None:
    """Give the trial an expectation of its own, or say which property its outputs break."""
    assert problem.op.reference is not None
    drawn = [dtypes.widen(tensor.value) for tensor in trial.outputs.values() if tensor.value is not None]
    given = copy.copy(problem)
    given.op = dataclasses.replace(problem.op, reference=functools.partial(problem.op.reference, drawn))
    try:
        trial.expectation = evaluate(given, wide_inputs(problem))
    except AssertionError as broken:
        trial.broken_properties.append(str(broken) or "an assertion of the reference does not hold")
    except Exception as error:
        trial.failure = Failure(f"reference() failed with {type(error).__name__}", str(error), "op-bug")
