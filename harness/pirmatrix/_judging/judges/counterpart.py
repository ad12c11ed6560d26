"""An API's counterpart in NumPy as the judge of its outputs and their dtypes. It runs in a worker, in float64.

Differences then judge the gradients of a forward that is known to be right.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..._cases.apis.counterparts import Typed, Unmapped, only_if
from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.text import shortened
from ..._data.trials import Subject, Trial
from ..evaluations import ByOutput, Nudge, may_excuse_nan, rounded, unknown_at_nan, unmoved
from ..expected import Expectation, Judge, Target
from ..observations import Observations, OpBug, Paddle
from ..tolerance import allowed_tolerance
from . import leeway, libraries, refusals

NUMPY = "numpy"
_COMPLEX_OF = {real: name for name, real in dtypes.COMPLEX.items()}


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if not seen.case.has_counterpart or seen.dry_run:
        return None
    try:
        found = seen.in_worker(conditioned if second_look else evaluate)
    except OpBug:
        return Expectation(NUMPY, None, {}, skipped="in NumPy the call crashes or does not end")
    if trial.structure == "None" and seen.case.overwritable:  # an in-place form need not return anything
        written = [Subject("input", path) for path in seen.case.overwritable if path in trial.changed_inputs]
        found = replace(found, structure=None, targets=dict(zip(written, found.targets.values(), strict=False)))
    if not found.targets:
        return found
    return replace(found, targets=leeway.as_allowed(seen, mode, found.targets, second_look))


def accepts(seen: Observations, mode: str, trial: Trial) -> bool:
    """NumPy takes more than Paddle documents, so it vouches only for an API's sample calls."""
    found = expect(seen, mode, trial, False) if seen.case.form.is_known_valid else None
    is_excused = refusals.is_documented(seen, mode, trial) or refusals.takes_other_types(seen)
    return bool(found and found.targets) and not is_excused


def evaluate(case: Case, _: Paddle) -> Expectation:
    return _evaluated(case, unmoved, "float64")[None]


def conditioned(case: Case, _: Paddle) -> Expectation:
    narrower = list(dict.fromkeys(["float32", case.precision or "float32"]))
    return libraries.conditioned(case, _evaluated, narrower)[None]


def _evaluated(case: Case, nudge: Nudge, precision: str) -> ByOutput:
    """Whatever goes wrong here says nothing of Paddle, so it only makes the judge skip."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            inputs = {path: rounded(nudge(path, dtypes.widen(it)), precision) for path, it in case.arrays.items()}
            return {None: _expectation(case, inputs, is_wide=precision == "float64")}
    except Exception as error:
        text = shortened(str(error).partition("\n")[0], 160)
        why = text if isinstance(error, Unmapped) else f"in NumPy the call raises {type(error).__name__}: {text}"
        return {None: Expectation(NUMPY, None, {}, skipped=why)}


def _expectation(case: Case, inputs: dict[str, Array], is_wide: bool) -> Expectation:
    assert case.callee.counterpart is not None
    floats = [dtypes.widen(it) for it in inputs.values() if dtypes.is_inexact(it)]
    only_if(not case.allowed.needs_finite or all(np.isfinite(it).all() for it in floats), "NaN or infinity here")
    result = case.callee.counterpart(case.precision, **tree.substitute(case.arguments, inputs))
    is_tied, is_excused = case.allowed.tied_indices and _has_ties(case, inputs), may_excuse_nan(floats)
    targets = {}
    for path, leaf in tree.leaves(result, tree.OUT):
        given = leaf.value if isinstance(leaf, Typed) else leaf
        if tree.is_literal(given):
            continue
        value, name = dtypes.widen(np.asarray(given)), dtypes.name_of(np.asarray(given))
        if is_wide and dtypes.precision(name) not in (None, "float64"):
            raise TypeError(f"it computed in {name}")
        only_if(case.can_be_written(value), "a result that its operand cannot hold")
        if is_tied and name.startswith("int") and path != "out[0]":  # of values and indices, the values come first
            continue
        targets[Subject("output", path)] = Target(
            value,
            NUMPY,
            case.info.input_scale,
            leaf.dtype if isinstance(leaf, Typed) else _dtype(case, given),
            error=unknown_at_nan(value) if is_excused and dtypes.is_inexact(value) else 0.0,
            tolerance=allowed_tolerance(case.allowed, case.precision),
        )
    only_if(targets, "the choice among ties" if is_tied else "this result")
    return Expectation(
        NUMPY, tree.outline(result, lambda it: repr(it) if tree.is_literal(it) else tree.TENSOR), targets
    )


def _dtype(case: Case, result: Any) -> str | None:
    """None where that is for the API to choose: for floats made of integers, and in mixed precision."""
    if not isinstance(result, np.ndarray | np.generic):
        return None
    if result.dtype.kind not in "fc":
        return result.dtype.name
    given = {dtypes.precision(dtypes.name_of(it)) for it in case.arrays.values()} - {None}
    is_mixed_precision = len(given) > 1 and not (case.form.is_tentative and given.isdisjoint(dtypes.HALVES))
    real = None if is_mixed_precision else dtypes.finest(given)
    return _COMPLEX_OF.get(real or "") if result.dtype.kind == "c" else real


def _has_ties(case: Case, inputs: dict[str, Array]) -> bool:
    """A stable sort leaves no choice among them."""
    first = dtypes.widen(next(iter(inputs.values())))
    return bool(np.isnan(first).any()) or (len(np.unique(first)) < first.size and not case.arguments.get("stable"))


JUDGE = Judge(
    NUMPY, "NumPy", "from the formula, in NumPy", expect, accepts, knows_nan=True, loss="NumPy no longer judges it"
)
