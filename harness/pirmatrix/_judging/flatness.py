"""Whether a model's outputs say anything. A trained one may find no boxes, or give zero, for any made-up input."""

import contextlib

import numpy as np

from .._data import dtypes
from .._data.case import Case
from .._data.dtypes import Array
from .._data.trials import Trial
from .observations import Observations, OpBug, Paddle

FLAT = 1e-4  # between the largest and the smallest element, relative to their size


def is_flat(seen: Observations, forward: Trial) -> bool:
    if not any(map(_is_telling, forward.values.values())):
        return True
    with contextlib.suppress(OpBug):
        return seen.in_worker(_ignores_inputs, seen.first_mode)
    return False


def _is_telling(output: Array) -> bool:
    """A lone number tells unless it is where a probability, a count or a flag ends."""
    wide = dtypes.widen(output).ravel() + 0.0
    if wide.size <= 1:
        return bool(wide.size) and wide[0] not in (0, 1)
    return not np.abs(wide - wide[0]).max() <= FLAT * np.abs(wide).max()


def _ignores_inputs(case: Case, paddle: Paddle, mode: str) -> bool:
    """As a detector does that pads its empty list of boxes."""
    floats = {path: array for path, array in case.inputs.items() if dtypes.is_inexact(array)}
    if len(floats) < len(case.inputs) or not floats:  # the outputs may follow from the ids alone
        return False
    noise = {
        path: np.asarray(case.rng(f"noise {path}").normal(size=it.shape)).astype(it.dtype)
        for path, it in floats.items()
    }
    own, other = (paddle.forward(it, mode).values for it in (case, case.with_arrays(noise)))
    return bool(own) and own.keys() == other.keys() and all(np.array_equal(own[path], other[path]) for path in own)
