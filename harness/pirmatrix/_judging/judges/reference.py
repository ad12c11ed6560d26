"""The op's reference as a judge. It runs in a worker, in float64."""

import contextlib
import numbers
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.results import REFERENCE
from ..._data.trials import FORWARD, Subject, Trial, Variant
from ..expected import Expectation, Judge, Target
from ..observations import Observations, Paddle
from . import leeway, refusals
from .conditioning import nudges, with_slack
from .gradients import gradients

ByVariant = dict[Variant, Expectation]


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if not seen.case.has_reference or (seen.case.allowed.draw and not trial.has_result):
        return None
    if not has_values(seen):
        return Expectation(REFERENCE, None, {}, skipped="it does not take these inputs")
    drawn = [list(map(dtypes.widen, trial.values.values()))] if seen.case.allowed.draw else []
    expectations = seen.in_worker(conditioned if second_look else evaluate, *drawn)
    found = expectations.get(trial.variant, expectations[FORWARD])
    if second_look and not seen.case.form.is_ordinary:
        return replace(found, targets=leeway.without_conventions(seen, trial, found.targets))
    return found


def accepts(seen: Observations, mode: str, trial: Trial) -> bool:
    """Whoever wrote the reference also chose the case, unless it is a derived case."""
    return has_values(seen) and (seen.case.form.is_ordinary or not refusals.is_documented(seen, mode, trial))


def has_values(seen: Observations) -> bool:
    """A reference need not be written for a derived case's inputs."""
    case = seen.case
    return case.has_reference and (case.form.is_ordinary or bool(seen.in_worker(evaluate)))


def evaluate(case: Case, _: Paddle, *drawn: list[Array]) -> ByVariant:
    """`drawn` is for a random op, whose reference follows what Paddle drew."""
    if case.reference is None or (case.allowed.draw and not drawn):
        return {}
    try:
        return _evaluated(case, drawn)
    except Exception as broken:
        if not case.form.is_ordinary:
            return {}
        if not drawn or not isinstance(broken, AssertionError):
            raise
        return {FORWARD: Expectation(REFERENCE, None, {}, str(broken) or "an assertion of the reference does not hold")}


def conditioned(case: Case, paddle: Paddle, *drawn: list[Array]) -> ByVariant:
    """With slack wherever a change of the inputs in their last place moves the result."""
    center = evaluate(case, paddle, *drawn)
    with contextlib.suppress(Exception):  # a nudged input may leave the reference's domain, and then there is no slack
        samples = [_evaluated(case, drawn, nudge) for nudge in nudges(case)]
        return {variant: with_slack(it, [sample[variant] for sample in samples]) for variant, it in center.items()}
    return center


def is_unread(case: Case, _: Paddle, path: str) -> bool:
    """Whether the result does not depend on an input, as on batch norm's running statistics in training."""
    inputs = {name: dtypes.widen(array) for name, array in case.arrays.items()}
    with contextlib.suppress(Exception):
        spoilt = inputs | {path: np.full(inputs[path].shape, np.nan)}
        first, second = (dict(tree.leaves(_call(case, (), given)[0], tree.OUT)) for given in (inputs, spoilt))
        return dtypes.is_inexact(inputs[path]) and all(np.array_equal(first[name], second[name]) for name in first)
    return False


def _call(case: Case, drawn: tuple[list[Array], ...], inputs: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The result, and the private copies of the inputs that the reference was free to update."""
    assert case.reference is not None
    copies = {path: value.copy() if isinstance(value, np.ndarray) else value for path, value in inputs.items()}
    with np.errstate(all="ignore"):
        return case.reference(*drawn, **tree.substitute(case.arguments, copies)), copies


def _evaluated(
    case: Case, drawn: tuple[list[Array], ...], nudge: Callable[[str, Array], Array] = lambda _, value: value
) -> ByVariant:
    inputs = {path: nudge(path, dtypes.widen(array)) for path, array in case.arrays.items()}
    result, after = _call(case, drawn, inputs)
    target = partial(_target, ambient=case.info.input_scale)
    outputs = {path: target(leaf) for path, leaf in tree.leaves(result, tree.OUT) if not tree.is_literal(leaf)}
    changed = {Subject("input", p): target(after[p]) for p in inputs if after[p].tobytes() != inputs[p].tobytes()}
    if not outputs and not changed and not case.allowed.overwrite:
        raise TypeError("it returned no array")
    structure = tree.outline(result, lambda leaf: repr(leaf) if tree.is_literal(leaf) else tree.TENSOR)
    results = {Subject("output", path): it for path, it in outputs.items()}
    expectations = {FORWARD: Expectation(REFERENCE, structure, results | changed)}

    values = {path: it.value for path, it in outputs.items() if dtypes.is_inexact(it.value)}
    if variants := case.variants(list(values)):
        by_output = gradients(
            lambda point: dict(tree.leaves(_call(case, drawn, {**inputs, **point})[0], tree.OUT)),
            {path: inputs[path] for path in case.info.differentiable},
            {path: nudge(path, case.cotangent(path, value)) for path, value in values.items()},
            [variant.output for variant in variants if variant.output],
            case.rng("directions"),
        )
        for variant in variants:
            grads = by_output[variant.output]
            targets = {Subject("gradient", path): replace(grads[path], judge=REFERENCE) for path in variant.trainable}
            expectations[variant] = Expectation(REFERENCE, structure, results | targets)
    return expectations


def _target(leaf: Any, ambient: float) -> Target:
    if not isinstance(leaf, np.ndarray | np.generic | numbers.Number) or np.asarray(leaf).dtype.kind in "OUS":
        raise TypeError(f"it returned a {type(leaf).__name__}, not an array of numbers")
    name = dtypes.name_of(value := np.asarray(leaf))
    # A reference works in float64, so a narrower float is a statement about the result's dtype.
    stated = name if dtypes.precision(name) not in (None, "float64") or name in dtypes.FLOAT8 else None
    return Target(dtypes.widen(value), REFERENCE, ambient, stated)


JUDGE = Judge(
    REFERENCE,
    "the reference",
    "from a reference implementation",
    expect,
    accepts,
    knows_nan=True,
    loss="no reference judges it any more",
)
