"""`paddle`: making tensors."""

import math
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import cast, full_like, nearly
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")


def _full(shape: Any, value: Any, dtype: str | None = None) -> Any:
    filled = np.full(shape, np.asarray(value).item())
    # For a truth or a complex number, each release infers a dtype in its own way.
    return Typed(filled, None) if dtype is None and filled.dtype.kind in "bc" else cast(filled, dtype or "float32")


api(
    "zeros",
    "[2,3]",
    tensor_shape='i32[2], "int64"',
    sizes_as_tensors="[2, i32[]]",
    one_size="i32[1]",
    inputs={"shape": m.small},
    numpy=lambda shape, dtype=None: _full(shape, 0, dtype),
    torch=lambda shape, dtype: torch.zeros(shape, dtype=dtype),
)
api(
    "ones",
    "[2,3]",
    tensor_shape='i32[2], "int64"',
    inputs={"shape": m.small},
    numpy=lambda shape, dtype=None: _full(shape, 1, dtype),
    torch=lambda shape, dtype: torch.ones(shape, dtype=dtype),
)
api(
    "empty",
    "[2,3]",
    sizes_as_tensors="[2, i32[2,1,1]]",
    dtype='[3], dtype="float64"',
    inputs={"shape": m.small},
    allows=[allow.UNSET],
)
NARROW_RANGE = allow.because("It may draw any number of the range", "no_spread", least_tolerance=1e-5)


def uniform(shape: Any, low: Any, high: Any) -> Any:
    return nearly(np.full(shape, low), (low, high) == (2.0, 2.000001))


api("rand", "[2,3]", tensor_shape="i32[2]", dtype='[3], dtype="float64"', inputs={"shape": m.small})
api("randn", "[2,3]", tensor_shape="i32[2]", dtype='[3], dtype="float64"', inputs={"shape": m.small})
api("standard_normal", "[2,3]", dtype='[3], dtype="float64"', inputs={"shape": m.small})
api(
    "uniform",
    "[2,3]",
    seed="[2,3], min=-2.0, max=3.0, seed=7",
    dtype='[3], dtype="float64"',
    no_spread="[3], min=2.0, max=2.000001",
    inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE},
    allows=[NARROW_RANGE],
    numpy=lambda shape, dtype=None, min=-1.0, max=1.0: Typed(uniform(shape, min, max), dtype or "float32"),
)
api(
    "full",
    "[2,3], 1.5",
    tensor_value='[2,3], f32[1], "float32"',
    fraction='[2,3], 0.1, "float64"',
    beyond_floats='[2], 9007199254740993, "int64"',
    truth="[2,3], True",
    inputs={"shape": m.small},
    numpy=_full,
    torch=tensors.full,
)
api(
    "zeros_like",
    "f32[2,3]",
    dtype='f32[2,3], "int32"',
    numpy=lambda x, dtype=None: full_like(x, 0, dtype),
    torch=torch.zeros_like,
)
api(
    "ones_like",
    "f32[2,3]",
    dtype='f32[2,3], "int32"',
    numpy=lambda x, dtype=None: full_like(x, 1, dtype),
    torch=torch.ones_like,
)
api("empty_like", "f32[2,3]", dtype='f32[2,3], "int32"', allows=[allow.UNSET])
api("rand_like", "f32[2,3]", dtype='f32[2,3], dtype="float64"')
api("randn_like", "f32[2,3]", dtype='f32[2,3], dtype="float64"')
api(
    "full_like",
    "f32[2,3], 1.5",
    dtype='f32[2,3], 2, "int32"',
    fraction="f64[2,3], 0.1",
    numpy=full_like,
    torch=lambda x, value, dtype: torch.full_like(x, tensors.number(value), dtype=dtype),
)


def _bounds(start: Any, end: Any, step: Any, dtype: str | None) -> list[Any]:
    bounds = [np.asarray(it).item() for it in ((0, start, step) if end is None else (start, end, step))]
    only_if("int" not in (dtype or "") or not any(it % 1 for it in bounds), "fractions as the bounds of integers")
    steps, is_exact = (bounds[1] - bounds[0]) / bounds[2], not any(it * 1024 % 1 for it in bounds)
    only_if(is_exact or abs(steps - round(steps)) > 1e-3, "a length that rounding decides")
    return bounds


def _arange(start: Any = 0, end: Any = None, step: Any = 1, dtype: str | None = None) -> Any:
    values = np.arange(*_bounds(start, end, step, dtype))
    if dtype is None and any(isinstance(it, np.ndarray) for it in (start, end, step)):
        return Typed(values, None)
    return cast(values, dtype or ("int64" if values.dtype.kind == "i" else "float32"))


def _range(start: Any = 0, end: Any = None, step: Any = 1, dtype: str | None = None) -> Any:
    start, end, step = _bounds(start, end, step, dtype)
    return cast(start + step * np.arange(math.floor((end - start) / step) + 1), dtype or "float32")


api(
    "arange",
    "1, 7, 2",
    floats='0.5, 2.0, 0.25, dtype="float32"',
    tensors="i64[], i64[], i64[]",
    end_only="5",
    downward="2.0, -1.1, -0.5",
    dtype='1, 4, dtype="float64"',
    inputs={"start": m.between(1, 2), "end": m.between(5, 9), "step": m.between(0.5, 2)},
    numpy=_arange,
    torch=tensors.arange,
)
api(
    "range",
    "1, 7, 2",
    downward="2.0, -1.0, -0.5",
    dtype='1, 4, dtype="int64"',
    inputs={"start": m.between(1, 2), "end": m.between(5, 9), "step": m.between(0.5, 2)},
    numpy=_range,
)


def _spaced(start: Any, stop: Any, num: int, dtype: str | None) -> Any:
    start, stop = np.asarray(start).item(), np.asarray(stop).item()
    is_exact = not (start % 1 or stop % 1 or (stop - start) / max(num - 1, 1) * 1024 % 1)
    only_if("int" not in (dtype or "") or is_exact, "integers that rounding decides")
    return np.linspace(start, stop, num)


def _logspace(start: Any, stop: Any, num: int, base: Any = 10.0, dtype: str | None = None) -> Any:
    return cast(np.asarray(base).item() ** _spaced(start, stop, num, dtype), dtype or "float32")


api(
    "linspace",
    "0.0, 2.0, 5",
    tensors="f32[1], f32[1], i32[1]",
    one_point="0.5, 2.0, 1",
    dtype='0.1, 0.7, 4, dtype="float64"',
    inputs={"start": None, "stop": None, "num": m.between(3, 9), "base": m.between(2, 3)},
    numpy=lambda start, stop, num, dtype=None: cast(_spaced(start, stop, num, dtype), dtype or "float32"),
    torch=lambda start, stop, num, dtype: torch.linspace(tensors.number(start), tensors.number(stop), num, dtype=dtype),
)
api(
    "logspace",
    "0.0, 2.0, 5",
    base="-1.0, 3.0, 5, base=2.0",
    tensors="f32[], f32[], i32[], f32[]",
    dtype='0.1, 0.7, 4, dtype="float64"',
    inputs={"start": None, "stop": None, "num": m.between(3, 9), "base": m.between(2, 3)},
    numpy=_logspace,
    torch=lambda start, stop, num, base, dtype: torch.logspace(
        tensors.number(start), tensors.number(stop), num, tensors.number(base), dtype=dtype
    ),
)
api(
    "eye",
    "3, 4",
    square="3",
    tensors="i32[], i32[]",
    dtype='2, dtype="int32"',
    inputs={"num_rows": m.small, "num_columns": m.small},
    numpy=lambda rows, num_columns=None, dtype=None: cast(np.eye(rows, num_columns), dtype or "float32"),
    torch=lambda rows, num_columns, dtype: torch.eye(rows, rows if num_columns is None else num_columns, dtype=dtype),
)
api(
    "tril_indices",
    "3, 4, 1",
    below="4, 3, -1",
    dtype='2, 2, dtype="int32"',
    numpy=lambda row, col, offset=0, dtype="int64": np.array(np.tril_indices(row, offset, col)),
)
api(
    "triu_indices",
    "3, 4, 1",
    square="3, offset=-1",
    dtype='2, 2, dtype="int32"',
    numpy=lambda row, col=None, offset=0, dtype="int64": np.array(np.triu_indices(row, offset, col)),
)
api("is_complex", torch=torch.is_complex)
api("is_floating_point", torch=torch.is_floating_point)
