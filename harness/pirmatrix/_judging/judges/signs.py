"""The signs or phases of a decomposition's vectors, which each implementation may choose."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array
from ..._data.trials import Subject, Trial
from ..expected import Target


def turned(targets: Mapping[Subject, Target], forward: Trial, signs: Mapping[str, int]) -> dict[Subject, Target]:
    """Those factors in which the trial chose otherwise, turned to match. One choice has to fit them all."""
    found, shared = {}, None
    for path, axis in signs.items():
        value, target = forward.values.get(path), targets.get(Subject("output", path))
        if value is None or target is None or value.shape != target.value.shape or value.ndim < 2:
            continue
        got, want = (_as_columns(dtypes.widen(it), axis) for it in (value, target.value))
        overlap = np.sum(np.conj(want) * got, axis=-2, keepdims=True)
        with np.errstate(all="ignore"):
            phases = np.where(np.abs(overlap) > 0, overlap / np.abs(overlap), 1)
        if shared is None:
            shared = phases
        elif shared.shape[:-1] == phases.shape[:-1]:
            common = min(shared.shape[-1], phases.shape[-1])
            phases[..., :common] = shared[..., :common]
        if not np.allclose(phases, 1, rtol=0, atol=1e-6):
            found[Subject("output", path)] = replace(target, value=_as_columns(want * phases, axis))
    return found


def _as_columns(matrix: Array, axis: int) -> Array:
    return matrix if axis == -1 else np.conj(np.swapaxes(matrix, -1, -2))
