"""Dtype names, and moving arrays between a dtype and full precision."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]

FLOATS = ("bfloat16", "float16", "float32", "float64")  # coarsest first
HALVES = FLOATS[:2]
COMPLEX = {"complex64": "float32", "complex128": "float64"}
# Stored values only: they have no gradients, and do not set a case's precision.
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
NAMES = (*FLOATS, *COMPLEX, "bool", "int8", "int16", "int32", "int64", "uint8", *FLOAT8)


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(bfloat16_library(), name) if name in ("bfloat16", *FLOAT8) else name)


def name_of(array: Array) -> str:
    return _name(array.dtype)


@cache
def _name(dtype: np.dtype[Any]) -> str:
    """NumPy works it out anew each time, in Python."""
    return dtype.name


def abbreviated(name: str) -> str:
    """As in f32, bf16, i64 and c128."""
    return re.sub("loat|nt|omplex", "", name)


def float_info(name: str) -> Any:
    return (bfloat16_library() if name in ("bfloat16", *FLOAT8) else np).finfo(numpy_dtype(name))


def bfloat16_library() -> Any:
    """Imported on first use, since that takes longer than all our other imports together."""
    import ml_dtypes

    return ml_dtypes


def precision(name: str | None) -> str | None:
    """The real float dtype that sets a dtype's rounding, or None if it is exact."""
    return name if name in FLOATS else COMPLEX.get(name or "")


def coarsest(names: Iterable[str | None]) -> str | None:
    return min(filter(None, map(precision, names)), key=FLOATS.index, default=None)


def finest(names: Iterable[str | None]) -> str | None:
    return max(filter(None, map(precision, names)), key=FLOATS.index, default=None)


def family(name: str) -> str:
    if precision(name) or name in FLOAT8:
        return "complex" if name in COMPLEX else "float"
    return "integer" if "int" in name else name


def is_inexact(array: Array) -> bool:
    return precision(name_of(array)) is not None


def is_float8(array: Array) -> bool:
    return name_of(array) in FLOAT8


def widen(array: Array) -> Array:
    """A copy in float64 or complex128. Exact dtypes stay as they are."""
    if not is_inexact(array) and not is_float8(array):
        return array.copy()
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def narrow(array: Array, real: str) -> Array:
    """Round to the precision of the float dtype `real`."""
    with np.errstate(all="ignore"):
        if array.dtype.kind == "c":
            return array.astype(np.complex128 if real == "float64" else np.complex64)
        return array.astype(numpy_dtype(real))
