"""Running an op's reference."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Problem
from .._data.dtypes import Array
from .._data.trials import TENSOR, Expectation, Target
from .gradients import gradients

REFERENCE = "reference"


def wide_inputs(problem: Problem) -> dict[str, Array]:
    return {path: dtypes.widen(array) for path, array in problem.arrays.items()}


def call_reference(problem: Problem, inputs: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The result, and the private copies of the inputs that the reference was free to update."""
    assert problem.op.reference is not None
    copies = {path: value.copy() if isinstance(value, np.ndarray) else value for path, value in inputs.items()}
    with np.errstate(all="ignore"):
        return problem.op.reference(**tree.substitute(problem.arguments, copies)), copies


def evaluate(problem: Problem, inputs: Mapping[str, Array], cotangent_noise: Any = None) -> Expectation:
    """Outputs and gradients at `inputs`. `cotangent_noise(path, value)` may disturb each cotangent."""
    result, after = call_reference(problem, inputs)
    outputs = {path: _target(path, leaf) for path, leaf in tree.leaves(result, tree.OUT) if leaf is not None}
    if not outputs:
        raise TypeError("it returned no array")
    expectation = Expectation(REFERENCE, tree.outline(result, lambda x: "None" if x is None else TENSOR), outputs)
    for path, before in inputs.items():
        if after[path].tobytes() != before.tobytes():
            expectation.changed_inputs[path] = Target(after[path])

    cotangents = {
        path: problem.cotangent(path, target.value.shape, target.value.dtype.kind == "c")
        for path, target in outputs.items()
        if dtypes.is_inexact(target.value)
    }
    if cotangent_noise:
        cotangents = {path: cotangent_noise(path, value) for path, value in cotangents.items()}
    if variants := problem.variants(list(cotangents)):

        def function(values: Mapping[str, Any]) -> dict[str, Any]:
            return dict(tree.leaves(call_reference(problem, {**inputs, **values})[0], tree.OUT))

        point = {path: inputs[path] for path in problem.differentiable}
        alone = [variant.output for variant in variants if variant.output]
        by_output = gradients(function, point, cotangents, alone, problem.rng("directions"))
        for variant in variants:
            expectation.grads[variant] = {path: by_output[variant.output][path] for path in variant.trainable}
    return expectation


def _target(path: str, leaf: Any) -> Target:
    if not isinstance(leaf, np.ndarray | np.generic | numbers.Number) or np.asarray(leaf).dtype.kind in "OUS":
        raise TypeError(f"{path} is a {type(leaf).__name__}, not an array of numbers")
    value = np.asarray(leaf)
    # A reference works in float64, so a narrower float is a statement about the result's dtype.
    stated = dtypes.name_of(value) if dtypes.precision(dtypes.name_of(value)) not in (None, "float64") else None
    return Target(dtypes.widen(value), stated)
