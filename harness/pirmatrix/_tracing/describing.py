"""A call's arguments as a call list has them. Of the user's data only small integer tensors, and ranges, are kept."""

import decimal
import math
import re
from typing import Any

import numpy as np
import paddle

from .._cases.call_syntax import MAX_NESTING, DtypeSpec, RangedTensor, StatedTensor, TensorSpec
from .._data import dtypes
from .._paddle import compat

MAX_STATED = 16  # elements of an integer tensor whose values are kept
MAX_ITEMS = 64  # of a list
UNKNOWN_SIZE = 2  # in place of a graph's -1
_PLAIN_TEXT = re.compile(r"[\w ,.:>*()-]{0,100}", re.ASCII)
_TENSORS = (paddle.Tensor, paddle.base.framework.Variable, paddle.pir.Value, np.ndarray)
_DTYPES = (type(paddle.base.core.VarDesc.VarType.FP32), paddle.base.core.DataType)


class Unwritable(Exception):
    """Why a call cannot be a line."""


def form_of(value: Any, numbers: list[Any], trains: bool, depth: int = 0) -> Any:
    """What tells calls apart, but for floats and small integer tensors, which go into `numbers`.

    This runs at every call, so it reads no large tensor.
    """
    if isinstance(value, _TENSORS):
        shape = tuple(value.shape)
        if math.prod(shape) <= MAX_STATED and _has_values(value) and _is_whole(value):
            numbers.append(_array(value).tobytes())
        return shape, value.dtype, trains and not getattr(value, "stop_gradient", True)
    if isinstance(value, list | tuple):
        if len(value) > MAX_ITEMS or depth >= MAX_NESTING - 2:
            raise Unwritable(f"a list has over {MAX_ITEMS} items, or is nested too deep")
        return isinstance(value, list), *[form_of(it, numbers, trains, depth + 1) for it in value]
    if isinstance(value, slice):
        return slice, form_of((value.start, value.stop, value.step), numbers, trains, depth + 1)
    if isinstance(value, float | complex | np.inexact):
        numbers.append(repr(value))  # NaN is not equal to itself
        return type(value)
    return (type(value), value) if isinstance(value, (int, str, np.generic, np.dtype, type, *_DTYPES)) else type(value)


def described(value: Any, trains: bool) -> Any:
    if isinstance(value, _TENSORS):
        return _tensor(value, trains)
    if isinstance(value, list | tuple):
        items = [described(it, trains) for it in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, slice):
        return slice(*map(_bound, (value.start, value.stop, value.step)))
    if isinstance(value, _DTYPES):
        return DtypeSpec(_dtype(compat.dtype_name(value)))
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic | bool)):
        return DtypeSpec(_dtype(np.dtype(value).name), is_numpy=True)
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, paddle.base.libpaddle.Place | compat.CPUPlace | paddle.CUDAPlace):
        return None  # the run chooses the device
    if isinstance(value, str) and not _PLAIN_TEXT.fullmatch(value):
        raise Unwritable("an argument is a long or unusual text")
    if (
        value is None
        or value is ...
        or value in (int, float, complex)
        or type(value) in (bool, int, float, complex, str)
    ):
        return value
    raise Unwritable(f"an argument is a {type(value).__name__}")


def _tensor(tensor: Any, trains: bool) -> TensorSpec:
    if isinstance(tensor, paddle.Tensor) and not (
        (tensor.is_dense() and tensor._is_initialized()) or 0 in tensor.shape
    ):
        raise Unwritable("a tensor is sparse, distributed or not initialised")
    shape, dtype = tuple(UNKNOWN_SIZE if size < 0 else size for size in tensor.shape), _dtype(_dtype_name(tensor))
    array = _array(tensor) if _has_values(tensor) and dtype not in dtypes.FLOAT8 else None
    if not _is_whole(tensor):
        is_frozen = not trains or getattr(tensor, "stop_gradient", True)
        ends = None if array is None else _range(array, dtype)
        is_fresh = ends and ends[0] == ends[1] and not is_frozen  # a bias of zeros will move, and would hide a fault
        return RangedTensor(shape, dtype, None if is_fresh else ends, is_frozen)
    if array is None or not array.size:
        return TensorSpec(shape, dtype)
    if array.size <= MAX_STATED:
        return StatedTensor(shape, dtype, tuple(map(int, array.ravel())))
    return RangedTensor(shape, dtype, (int(array.min()), int(array.max())), stop_gradient=False)


def _range(array: Any, dtype: str) -> tuple[float, float] | None:
    """Widened to one digit, so that it does not give away the values of a small tensor."""
    real = np.real(compat.as_declared(array, dtype))
    finite = real[np.isfinite(real)]
    if not finite.size:
        return None
    info = dtypes.float_info(dtypes.precision(dtype) or dtype)
    most, least = _one_digit(min(float(info.max), 1e300), decimal.ROUND_DOWN), float(info.smallest_normal)
    ends = _one_digit(float(finite.min()), decimal.ROUND_FLOOR), _one_digit(float(finite.max()), decimal.ROUND_CEILING)
    low, high = (0.0 if abs(it) < least else min(max(it, -most), most) for it in ends)
    return low, high


def _one_digit(number: float, rounding: str) -> float:
    return float(decimal.Context(1, rounding).create_decimal(f"{number:.6g}"))


def _bound(value: Any) -> int | None:
    if value is not None and not isinstance(value, int | np.integer) and not _has_values(value):
        raise Unwritable("a slice's bound is a value of a graph")
    return None if value is None else int(value)


def _has_values(tensor: Any) -> bool:
    return isinstance(tensor, np.ndarray) or (isinstance(tensor, paddle.Tensor) and tensor._is_initialized())


def _is_whole(tensor: Any) -> bool:
    return _dtype_name(tensor).startswith(("int", "uint8", "bool"))


def _dtype_name(tensor: Any) -> str:
    return compat.dtype_name(tensor.dtype)  # which reads NumPy's uint16 as bfloat16, as Paddle does


def _dtype(name: str) -> str:
    if name not in dtypes.NAMES:
        raise Unwritable(f"a call list has no dtype {name}")
    return name


def _array(tensor: Any) -> Any:
    return tensor if isinstance(tensor, np.ndarray) else tensor.numpy()
