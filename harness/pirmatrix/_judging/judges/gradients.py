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
    def slope(path: str, step: Array) -> tuple[Array, Array]:
        """Each output's change along `step`, and the rounding error in that figure."""
        up, down = (function({**point, path: np.asarray(point[path] + sign * step)}) for sign in (1, -1))
        changes, noise = [], []
        for name, cotangent in cotangents.items():
            high, low = np.asarray(up[name]), np.asarray(down[name])
            moved = (high != low) & np.isfinite(high) & np.isfinite(low)
            changes.append(np.sum(np.real(np.conj(cotangent) * (high - low)), where=moved) / 2)
            noise.append(4e-16 * np.sqrt(np.sum(np.abs(cotangent * high) ** 2, where=moved)))
        return np.array(changes), np.array(noise)

    def derivative(path: str, direction: Array, size: float) -> tuple[Array, Array]:
        """Richardson's extrapolation from two steps. Their disagreement bounds the error."""
        (near, noise), (far, _) = slope(path, direction * size), slope(path, direction * 2 * size)
        return (4 * near - far / 2) / (3 * size), (np.abs(near - far / 2) + 16 * noise) / size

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
        pairs = np.array([derivative(path, step, size) for step in steps]).reshape(-1, 2, len(cotangents))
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


def _unit_steps(value: Array, units: Sequence[complex]) -> Iterator[Array]:
    for index in range(value.size):
        for unit in units:
            step = np.zeros_like(value)
            step.flat[index] = unit
            yield step
