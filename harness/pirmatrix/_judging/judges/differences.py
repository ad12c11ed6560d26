"""Differences of Paddle's own forward, in float64, as the judge of its gradients.

A few random directions are enough to pass. Only a gradient that fails them is differenced element by element.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._cases.apis.lookup import not_derivatives
from ..._data import dtypes
from ..._data.case import MAX_ALONE, Case, CaseInfo
from ..._data.dtypes import Array
from ..._data.modes import DYNAMIC, PIR
from ..._data.trials import Subject, Trial
from ..expected import Expectation, Judge, Target
from ..observations import Observations, OpBug, Paddle
from ..tolerance import deviation, finite_size
from . import leeway
from .gradients import Function, slopes_along

DIFFERENCES = "differences"
FEW_DIRECTIONS, MANY_DIRECTIONS = 2, 16
MAX_GROUPS = 256  # of equal elements. An input with more is differenced along random directions only
MAX_ELEMENTS = 2**20
MAX_PARAMETERS = 2**16  # elements. Differences take some 150 forward passes of a model
TOLERANCE = {"float64": 2e-5, "float32": 5e-4}
MAX_ROUNDING = 1e-6  # in a slope that is truly zero, as for attention's key bias. Its size depends on the processor
SAME_RESULT = 2**-5  # how far a mode's outputs may be from those in float64, if they are of the same function


@dataclass(frozen=True)
class _Slopes:
    """Of each output's product with its cotangent: a column for an output, and a row for a direction."""

    values: Array
    errors: Array
    directions: Array
    # By the output that gets a cotangent. Every mode and variant asks for the same few.
    targets: dict[str | None, Target] = field(default_factory=dict)


@dataclass(frozen=True)
class _FirstLook:
    """The outputs that have gradients, in float64, and each input's slopes along a few directions."""

    outputs: dict[str, Target]
    slopes: dict[str, _Slopes]


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    case = seen.case
    if (
        (case.has_reference and case.form.is_ordinary)
        or case.allowed.draw
        or not trial.variant.trainable
        or seen.dry_run
    ):
        return None
    try:
        first = seen.once(_first_look)
        if isinstance(first, str):
            return _skipped(first)
        values = trial.values
        if not all(_is_same(values.get(path), value) for path, value in first.outputs.items()):
            return _skipped("in float64 the call gives another result")
        return _expectation(seen, trial, first, second_look)
    except OpBug:
        return _skipped("in float64 the call fails or crashes")


def _first_look(seen: Observations) -> _FirstLook | str:
    """Or why no trial can be judged."""
    case = seen.case
    if sum(math.prod(case.inputs[path][0]) for path in case.state) > MAX_PARAMETERS:
        return "the model is too large"
    if not seen.trials(DYNAMIC)[0].has_result:
        return "dynamic mode gives no result"
    if case.allowed.other_gradient or not not_derivatives().isdisjoint(seen.trials(PIR)[0].ops):
        return "by design, an operator's gradient is not its derivative"
    first = seen.in_worker(_outputs_and_slopes)
    if not isinstance(first, str) and _has_free_phase(seen, first.outputs):
        return "the phase of a complex vector is a free choice"
    return first


def _skipped(why: str) -> Expectation:
    return Expectation(DIFFERENCES, None, {}, skipped=why)


def _has_free_phase(seen: Observations, outputs: Mapping[str, Target]) -> bool:
    is_complex = any(it.value.dtype.kind == "c" for it in outputs.values())
    return is_complex and bool(leeway.allowed_in(seen, PIR).signs)


def _is_same(own: Array | None, wide: Target) -> bool:
    if own is None or own.shape != wide.value.shape:
        return False
    found = deviation(own, wide, "float32", SAME_RESULT)
    return not found.wrong and bool(np.isfinite(own).all())


def _expectation(seen: Observations, trial: Trial, first: _FirstLook, second_look: bool) -> Expectation:
    def target_for(path: str, in_full: bool) -> Target:
        slopes = seen.in_worker(_full_slopes, list(first.outputs), path) if in_full else first.slopes[path]
        output = trial.variant.output
        if output not in slopes.targets:
            weights = np.array([output in (None, it) for it in first.outputs], float)
            slopes.targets[output] = _target(seen, slopes, weights, path)
        return slopes.targets[output]

    targets, without_gradient = {}, []
    sizes = (size for path, size in _sizes(seen.case).items() if path in trial.variant.trainable)
    skipped = "an input is too large" if max(sizes, default=0) > MAX_ELEMENTS else ""
    for path in (it for it in first.slopes if it in trial.variant.trainable):
        subject, shape = Subject("gradient", path), seen.case.inputs[path][0]
        target = target_for(path, in_full=False)
        tensor = trial.tensor(subject)
        grad = tensor.value if tensor and tensor.value is not None and tensor.value.shape == shape else None
        if np.isinf(target.error).any() or (grad is not None and deviation(grad, target, seen.case.precision).wrong):
            target = target_for(path, in_full=True)
        if np.isinf(target.error).all():
            skipped = "the result is not smooth at these inputs"
        # `to_static` gives zeros where the other modes give no gradient.
        elif (tensor is None or (grad is not None and not grad.any())) and not _has_gradient_in_some_mode(seen, path):
            if path in seen.case.form.has_gradient:
                targets[subject] = target
            elif target.value.any():
                without_gradient.append(path)
        elif target.value.any() or not seen.case.allowed.surrogate_gradient:
            targets[subject] = target
    if second_look:
        targets = leeway.with_rounding(seen, trial, targets, slack=True)
    return Expectation(DIFFERENCES, None, targets, skipped=skipped, without_gradient=tuple(without_gradient))


def _sizes(case: CaseInfo) -> dict[str, int]:
    """Of the inputs that may be differenced."""
    return {path: math.prod(case.inputs[path][0]) for path in case.differentiable[:MAX_ALONE]}


def _has_gradient_in_some_mode(seen: Observations, path: str) -> bool:
    grads = (trial.grads.get(path) for mode in seen.default_modes for trial in seen.trials(mode))
    return any(grad is not None and grad.value is not None for grad in grads)


def _target(seen: Observations, slopes: _Slopes, weights: Array, path: str) -> Target:
    shape, dtype = seen.case.inputs[path]
    with np.errstate(invalid="ignore"):
        value, error = slopes.values @ weights, slopes.errors @ weights
        # Where many slopes are uncertain, the forward is noisy, and the others only look certain by chance.
        error = np.maximum(error, np.sort(finite_size(error))[3 * (error.size - 1) // 4])
        # At a kink, a jump or the edge of the domain, there is no slope to compare with.
        size = finite_size(value)
        is_known = np.isfinite(value) & ((error <= 1e-3 * (size + np.median(size))) | (error <= 1e-8))
        is_known |= np.all((np.abs(value) <= error) & (error <= MAX_ROUNDING))
    value, error = np.where(is_known & (size > error), value, 0), np.where(is_known, 2 * error, np.inf)
    tolerance = TOLERANCE.get(seen.case.precision or "", 0.0)
    # A complex input on the real axis is moved along that axis only, which says nothing of the imaginary part.
    is_whole = value.size == math.prod(shape) and dtype not in dtypes.COMPLEX
    if is_whole and np.array_equal(slopes.directions, np.eye(*slopes.directions.shape)):
        return Target(value.reshape(shape), DIFFERENCES, error=error.reshape(shape), tolerance=tolerance)
    return Target(value, DIFFERENCES, error=error, directions=slopes.directions, shape=shape, tolerance=tolerance)


def _in_float64(case: Case) -> Case:
    return case.with_arrays({path: dtypes.widen(array) for path, array in case.arrays.items()}).with_form(strided="")


def _outputs_and_slopes(case: Case, paddle: Paddle) -> _FirstLook | str:
    """Or why the outputs cannot be differenced."""
    trial = paddle.forward(wide := _in_float64(case), DYNAMIC)
    tensors = {path: value for path, value in trial.values.items() if not trial.outputs[path].is_python}
    outputs = {path: value for path, value in tensors.items() if dtypes.is_inexact(value)}
    if not trial.finished or not outputs:
        return "the call does not run in float64"
    if dtypes.coarsest(map(dtypes.name_of, outputs.values())) != "float64":
        return "the result is not float64 even if the inputs are"
    if not all(np.isfinite(dtypes.widen(value)).all() for value in (*outputs.values(), *case.arrays.values())):
        return "an input or an output is not finite"
    # A result that is rounded on its way rises in steps, and is flat between them.
    moved = {path: it * 1.0123456789 for path, it in wide.arrays.items() if path in case.info.differentiable}
    outputs_at = paddle.outputs_near(wide)
    for path, value in outputs_at(moved).items():
        has_moved = (
            path in outputs
            and value.shape == outputs[path].shape
            and value.any()  # zeros fit any precision
            and np.mean(value != outputs[path]) > 0.5
        )
        if has_moved and np.array_equal(dtypes.narrow(value, "float32"), value):
            return "the result has less precision than float64"
    paths = [path for path, size in _sizes(case.info).items() if 0 < size <= MAX_ELEMENTS]
    return _FirstLook(
        {path: Target(value) for path, value in outputs.items()},
        {path: _slopes(case, outputs_at, outputs, path, in_full=False) for path in paths},
    )


def _full_slopes(case: Case, paddle: Paddle, outputs: list[str], path: str) -> _Slopes:
    outputs_at = paddle.outputs_near(_in_float64(case))
    center = {name: value for name, value in outputs_at({}).items() if name in outputs}
    return _slopes(case, outputs_at, center, path, in_full=True)


def _slopes(case: Case, outputs_at: Function, center: dict[str, Array], path: str, in_full: bool) -> _Slopes:
    def function(point: Mapping[str, Any]) -> Mapping[str, Array]:
        values = outputs_at(point)
        is_alike = all(name in values and values[name].shape == value.shape for name, value in center.items())
        return values if is_alike else {name: np.full_like(value, np.nan) for name, value in center.items()}

    value = dtypes.widen(case.arrays[path])
    directions = _directions(value, case.rng(f"differences {path}"), in_full)
    # Where many elements move at once, a smaller step keeps them from crossing a kink.
    step = 1e-5 * min(float(np.sqrt(np.mean(np.abs(value) ** 2))) or 1, 10) / (10 if value.size > MAX_GROUPS else 1)
    cotangents = {name: case.cotangent(name, output) for name, output in center.items()}

    def along(direction: Array) -> tuple[Array, Array]:
        return slopes_along(function, {path: value}, cotangents, path, direction.reshape(value.shape), step, center)

    with np.errstate(all="ignore"):
        slopes, errors = np.array(list(map(along, directions))).swapaxes(0, 1)
        if len(np.unique(value)) < value.size:  # where breaking a tie meets a kink, any share of the gradient is fair
            parting = case.rng(f"parting {path}").uniform(-1, 1, value.size)
            errors += [along(row * parting)[1] if np.count_nonzero(row) > 1 else 0 * errors[0] for row in directions]
    # A saturated result, as a softmax's 1, hides the moves that are below its last place.
    errors += [
        np.finfo(float).eps * np.linalg.norm(cotangents[it] * center[it]) / (np.abs(value).max() or 1)
        for it in cotangents
    ]
    if case.allowed.kink_at_zero:
        errors[directions[:, value.ravel() == 0].any(axis=1)] = np.inf
    return _Slopes(slopes, errors, directions)


def _directions(value: Array, rng: np.random.Generator, in_full: bool) -> Array:
    """Equal elements move together, so that ties stay ties and a symmetric or Hermitian matrix stays one."""
    flat = value.ravel()
    _, first, groups = np.unique(flat.real + 1j * np.abs(flat.imag), return_index=True, return_inverse=True)
    units = [np.ones(flat.size), *([1j * np.sign(flat.imag)] if flat.imag.any() else [])]
    if (in_full or flat.size <= FEW_DIRECTIONS) and len(first) <= MAX_GROUPS and len(first) * flat.size <= MAX_ELEMENTS:
        return np.array([unit * (groups == group) for group in np.argsort(first) for unit in units])
    shape = MANY_DIRECTIONS if in_full else FEW_DIRECTIONS, len(first)
    return np.asarray(
        sum(unit * (rng.uniform(0.5, 1, shape) * rng.choice([-1, 1], shape))[:, groups] for unit in units)
    )


def computed_for(seen: Observations) -> dict[Any, Any]:
    """What the worker has answered so far. It holds for any case that is the same in dynamic mode."""
    return {
        key: it
        for key, it in seen.computed.items()
        if key[0] in (_outputs_and_slopes, _full_slopes) and not isinstance(it, OpBug)
    }


JUDGE = Judge(
    DIFFERENCES,
    "differences",
    "from finite differences of Paddle's own forward, in float64",
    expect,
    judges_outputs=False,
    loss="differences no longer judge its gradients",
)
