"""A layer's parameters and buffers as arrays that are the same on every build."""

import math
import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array

MAX_ELEMENTS = 2**28


class Built(NamedTuple):
    layer: Any
    arrays: dict[str, Array]  # for each of its tensors, by name
    computed: list[str]  # those that are the layer's own work: nobody drew them


_built_ahead: dict[Callable[[Any], Any], tuple[Any, dict[str, Array]]] = {}


def build_ahead(paddle: Any, build: Callable[[Any], Any]) -> None:
    """For the next case that needs it, in this process and in each that is forked from it."""
    _built_ahead.clear()
    _built_ahead[build] = _built_twice(paddle, build)


def built_with_state(paddle: Any, build: Callable[[Any], Any], rng: Callable[[str], np.random.Generator]) -> Built:
    """What differs between two builds of the layer was drawn at random."""
    layer, other = _built_ahead.pop(build) if build in _built_ahead else _built_twice(paddle, build)
    arrays = {name: _array(tensor) for name, tensor in tensors_of(layer).items()}
    parameters = [name for name, _ in layer.named_parameters() if name in arrays and dtypes.is_inexact(arrays[name])]
    repeated = [name for name in arrays if name in other and arrays[name].tobytes() == other[name].tobytes()]
    drawn = set(parameters).difference(repeated)
    defaults = {name for name in parameters if not arrays[name].any() or (arrays[name] == 1).all()}
    # Zeros and ones would hide a bias or a scale that is ignored. Beside loaded weights they may have been loaded too.
    is_fresh = drawn | defaults == set(parameters)
    redrawn = drawn | (defaults if is_fresh else set())
    for name in redrawn:
        arrays[name] = _drawn(rng(name), arrays[name], name in drawn).astype(arrays[name].dtype, copy=False)
    return Built(layer, arrays, [name for name in repeated if name not in redrawn])


def tensors_of(layer: Any) -> dict[str, Any]:
    return {name: it for name, it in (*layer.named_parameters(), *layer.named_buffers()) if it._is_initialized()}


def _built_twice(paddle: Any, build: Callable[[Any], Any]) -> tuple[Any, dict[str, Array]]:
    """A layer, and the arrays of another."""
    other = {name: _array(tensor) for name, tensor in tensors_of(_built(paddle, build, 1)).items()}
    return _built(paddle, build, 2), other


def _built(paddle: Any, build: Callable[[Any], Any], seed: int) -> Any:
    for set_seed in (paddle.seed, np.random.seed, random.seed):
        set_seed(seed)
    layer = build(paddle)
    if not isinstance(layer, paddle.nn.Layer):
        raise TypeError(f"it must return a paddle.nn.Layer, not {type(layer).__name__}")
    if sum(math.prod(tensor.shape) for tensor in tensors_of(layer).values()) > MAX_ELEMENTS:
        raise ValueError(f"its parameters and buffers have more elements than the limit of {MAX_ELEMENTS:,}")
    for part in layer.sublayers(include_self=True):
        if hasattr(part.forward, "rollback"):  # under `@to_static`, dynamic mode would not be dynamic
            part.forward.rollback()
    return layer


def _array(tensor: Any) -> Array:
    array = np.asarray(tensor.numpy())
    return array.view(dtypes.numpy_dtype("bfloat16")) if array.dtype == np.uint16 else array


def _drawn(rng: np.random.Generator, like: Array, is_weight: bool) -> Array:
    """Weights are scaled by their shape alone, so that no release's initialisers play a part."""
    noise = rng.random(like.shape, np.float32) * 2 - 1
    if not is_weight or like.ndim < 2:
        return np.asarray(noise * 0.2 + (0 if is_weight else dtypes.widen(like)))
    fan = sum(like.shape) / 2 if like.ndim == 2 else math.prod(like.shape[1:])
    return np.asarray(noise * math.sqrt(3 / max(fan, 1)))
