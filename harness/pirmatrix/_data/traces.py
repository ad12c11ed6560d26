"""What was seen inside a model: a sketch of the values at each point, small enough to send and to record."""

from typing import Literal

import msgspec
import numpy as np

from . import dtypes
from .dtypes import Array

SKETCH = 64
_NOT_FINITE = 1e99
_SIGNS = np.where(np.random.default_rng(0).random(4099) < 0.5, np.float32(-1), np.float32(1))  # a prime of them


class Point(msgspec.Struct, omit_defaults=True):
    key: str  # the same in every mode and build
    side: Literal["input", "output", "parameter"] = "output"
    layer: str = ""  # the sublayer whose input, output or parameter it is
    outer: str = ""  # the one that called it
    shape: tuple[int, ...] = ()
    value: list[float] = []
    gradient: list[float] = []
    steps: list[int] = []  # the operators that made it from the earlier points, as places in `Trace.operators`


class Trace(msgspec.Struct, omit_defaults=True):
    points: list[Point] = []  # in the order in which they were reached
    operators: list[str] = []  # the program's, if there is one
    raised_in: str | None = None  # the sublayer whose Python code raised
    problem: str = ""  # why it has no values


def sketch(array: Array) -> list[float]:
    """Signed sums, so that every element counts and a wrong scale shows as it is."""
    flat = array.ravel() if array.dtype == np.float32 else dtypes.widen(array).ravel()
    flat = np.concatenate([flat.real, flat.imag]) if flat.dtype.kind == "c" else flat
    with np.errstate(all="ignore"):
        signed = flat * np.resize(_SIGNS, flat.size)
        sums = (
            np.add.reduceat(signed, np.unique(np.arange(SKETCH) * flat.size // SKETCH), dtype=float)
            if flat.size
            else [0]
        )
    return list(map(float, np.nan_to_num(sums, nan=_NOT_FINITE, posinf=_NOT_FINITE, neginf=-_NOT_FINITE)))


def distance(got: list[float], expected: list[float]) -> float:
    """Relative to the size of the expected values."""
    if got == expected:
        return 0.0
    if len(got) != len(expected):
        return _NOT_FINITE
    return min(float(np.linalg.norm(np.subtract(got, expected)) / (np.linalg.norm(expected) or 1e-30)), _NOT_FINITE)
