"""Gradients of a reference: exact through autograd where it traces, else by central differences."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import make_vjp

from ..._data.dtypes import Array
from ..expected import Target

MAX_ELEMENTWISE = 1024  # above this many elements, an input is differenced along random directions
DIRECTIONS = 16
STEP = 1e-5

Function = Callable[[Mapping[str, Any]], Mapping[str, Any]]
ByOutput = dict[str | None, dict[str, Target]]  # None: all outputs together


def gradients(
    function: Function,
    point: Mapping[str, Array],
    cotangents: Mapping[str, Array],
    alone: Sequence[str],
    rng: np.random.Generator,
) -> ByOutput:
    """The gradient of Re<cotangent, output> by each input, for all outputs together and for each of `alone`."""
    weights = {key: np.array([float(key in (None, path)) for path in cotangents]) for key in (None, *alone)}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            return _exact(function, point, cotangents, weights)
        except Exception:  # plain NumPy fails on a tracer in many ways
            return _differenced(function, point, cotangents, weights, rng)


def _exact(
    function: Function, point: Mapping[str, Array], cotangents: Mapping[str, Array], weights: Mapping[Any, Array]
) -> ByOutput:
    def losses(values: Sequence[Any]) -> Any:
        outputs = function(dict(zip(point, values, strict=True)))
        if any(getattr(outputs[path], "dtype", None) == np.dtype(object) for path in cotangents):
            raise TypeError("plain NumPy wrapped the tracer in an array")
        return anp.array([anp.sum(anp.real(np.conj(c) * outputs[path])) for path, c in cotangents.items()])

    pullback, _ = make_vjp(losses)(tuple(point.values()))
    result: ByOutput = {}
    for key, weight in weights.items():
        # autograd's gradient by a complex input is the conjugate of Paddle's.
        grads = {path: np.asarray(np.conj(grad)) for path, grad in zip(point, pullback(weight), strict=True)}
        for path, grad in grads.items():
            # Some of its rules divide by the input, as prod's does, where the function itself is smooth.
            if grad.shape != point[path].shape or not np.isfinite(grad).all():
                raise ArithmeticError(f"no usable gradient of {path}")
        result[key] = {path: Target(grad) for path, grad in grads.items()}
    return result


def _differenced(
    function: Function,
    point: Mapping[str, Array],
    cotangents: Mapping[str, Array],
    weights: Mapping[Any, Array],
    rng: np.random.Generator,
) -> ByOutput:
    result: ByOutput = {key: {} for key in weights}
    for path, value in point.items():
        units = (1, 1j) if value.dtype.kind == "c" else (1,)
        size = STEP * float(np.clip(np.sqrt(np.mean(np.abs(value) ** 2)) if value.any() else 1, 1e-3, 1))
        directions = None
        steps: Iterator[Array]
        if value.size > MAX_ELEMENTWISE:
            directions = np.asarray(sum(unit * rng.choice([-1.0, 1.0], (DIRECTIONS, value.size)) for unit in units))
            # Many elements move at once, so a smaller step keeps them from crossing a kink such as relu's.
            steps, size = (row.reshape(value.shape) for row in directions), size / 100
        else:
            steps = _unit_steps(value, units)
        pairs = np.array([slopes_along(function, point, cotangents, path, step, size) for step in steps]).reshape(
            -1, 2, len(cotangents)
        )
        for key, weight in weights.items():
            slopes, errors = pairs[:, 0] @ weight, pairs[:, 1] @ weight
            if directions is not None:
                result[key][path] = Target(slopes, error=errors, directions=directions, shape=value.shape)
            else:
                shape = (*value.shape, len(units))
                grad = np.asarray(slopes.reshape(shape) @ np.array(units))
                floor = 1e-8 * np.abs(grad).max(initial=0)  # rounding inside the reference, which no step reveals
                result[key][path] = Target(grad, error=errors.reshape(shape).sum(-1) + floor)
    return result


def slopes_along(
    function: Function,
    point: Mapping[str, Array],
    cotangents: Mapping[str, Array],
    path: str,
    direction: Array,
    size: float,
    center: Mapping[str, Array] | None = None,
) -> tuple[Array, Array]:
    """For each output, the slope of Re<cotangent, output>, by Richardson's extrapolation, and a bound on its error.

    Given the outputs at the `center`, that bound also covers a kink there, and outputs that are not finite spoil it.
    """
    results = [function({**point, path: np.asarray(point[path] + n * size * direction)}) for n in (1, -1, 2, -2)]
    slopes, errors = [], []
    for name, cotangent in cotangents.items():
        up, down, far_up, far_down = (np.asarray(result[name]) for result in results)
        if center:
            rise, fall, far_rise, far_fall = (it - center[name] for it in (up, down, far_up, far_down))
            # What is left of the bend once a parabola's is taken away.
            kink = 2 * _product(cotangent, rise + fall) - _product(cotangent, far_rise + far_fall) / 2
            has_moved = (rise != 0) | (fall != 0)
        else:
            is_finite = np.isfinite([up, down, far_up, far_down]).all(axis=0)
            up, down, far_up, far_down = (np.where(is_finite, it, 0) for it in (up, down, far_up, far_down))
            kink, has_moved = 0.0, up != down
        near, far = _product(cotangent, up - down) / 2, _product(cotangent, far_up - far_down) / 4
        noise = 4e-16 * np.linalg.norm(np.ravel(cotangent * up * has_moved))
        slopes.append((4 * near - far) / (3 * size))
        errors.append((abs(near - far) + abs(kink) + 16 * noise) / size)
    return np.array(slopes), np.array(errors)


def _product(cotangent: Array, change: Array) -> float:
    return float(np.vdot(cotangent, change).real)


def _unit_steps(value: Array, units: Sequence[complex]) -> Iterator[Array]:
    for index in range(value.size):
        for unit in units:
            step = np.zeros_like(value)
            step.flat[index] = unit
            yield step
