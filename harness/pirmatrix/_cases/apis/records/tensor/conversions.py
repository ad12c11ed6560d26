"""`paddle.Tensor`: conversions and copies."""

import functools
from typing import Any

import numpy as np

from ....._data import dtypes
from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, dtype_name, only_if
from ...formulas import cast
from ...record import Namespace
from ...torch_adapters import tensors

api = Namespace("paddle.Tensor")

_FITS_ANY_DTYPE = m.between(0, 4)

api(
    "astype",
    'f32[2,3], "float64"',
    to_integer='f32[2,3], "int32"',
    same_dtype='f32[2,3], "float32"',
    inputs={"x": _FITS_ANY_DTYPE},
    numpy=lambda x, dtype: cast(x, dtype_name(dtype)),
    torch=tensors.cast,
)

# Each dtype has a method of its own name, and most have one of PyTorch's name too.
for _dtype, _alias in {
    **{"bfloat16": "", "float16": "half", "float32": "float", "float64": "double", "bool": ""},
    **{"int8": "char", "uint8": "byte", "int16": "short", "int32": "int", "int64": "long"},
    **{"complex64": "cfloat", "complex128": "cdouble"},
}.items():
    api(
        _dtype,
        "f64[2,3]" if _dtype == "float32" else "f32[2,3]",
        aliases=_alias,
        inputs={"x": m.few if _dtype == "bool" else _FITS_ANY_DTYPE},
        numpy=functools.partial(cast, dtype=_dtype),
    )


def _like(x: Any, other: Any) -> Any:
    """A counterpart gets its floats widened, so it cannot tell which dtype `other` had."""
    return Typed(x.astype(other.dtype), None) if dtypes.is_inexact(other) else cast(x, other.dtype.name)


def _to(x: Any, *targets: Any, dtype: Any = None, device: Any = None, blocking: bool = True) -> Any:
    only_if(not any(isinstance(it, np.ndarray) for it in targets), "the dtype of another tensor")
    named = [it for it in (dtype, *targets) if it not in (None, "cpu", True, False)]
    return cast(x, dtype_name(named[0])) if named else x


api("type_as", "f32[2,3], f64[1]", to_integer="f32[2,3], i32[1]", inputs={"x": _FITS_ANY_DTYPE}, numpy=_like)
api(
    "to",
    'f32[2,3], "float64"',
    with_device='f32[2,3], "cpu", "int32"',
    other_tensor="f32[2,3], f64[1]",
    inputs={"x": _FITS_ANY_DTYPE},
    numpy=_to,
)
api("cpu", "f32[2,3]", numpy=lambda x: x)
api("contiguous", "f32[2,3]", numpy=lambda x: x, torch=lambda x: x.clone())
api(
    "detach",
    "f32[2,3]",
    allows=[allow.because("It is there to stop the gradient", constant=("self",))],
    numpy=lambda x: x,
    torch=lambda x: x.detach(),
)
api(
    "repeat",
    "f32[2,3], [2,1,2]",
    separate_numbers="f32[2,3], 1, 2",
    inputs={"x": None, "repeats": m.small},
    numpy=lambda x, repeats: np.tile(x, repeats),
)
api(
    "split_with_sizes",
    "f32[4,3], [1,3]",
    dim="f32[2,4], [1,2,1], dim=-1",
    numpy=lambda x, sizes, dim=0: np.split(x, np.cumsum(sizes)[:-1], dim),
)

# To Python's values

api(
    "item",
    "f32[1]",
    flat_index="f32[2,3], 4",
    coordinates="f32[2,3], 1, 0",
    allows=[allow.DYNAMIC_ONLY],
    numpy=lambda x, *index: x.item(*index),
    torch=lambda x, *index: (x.flatten()[index] if len(index) == 1 else x[index]).item(),
)
api("numpy", "f32[2,3]", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: x)
api("__len__", "f32[2,3]", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: len(x), torch=lambda x: len(x))
for _name in ("__bool__", "__nonzero__"):
    api(
        _name,
        "f32[1]",
        zero="f32[]{0}",
        negative="f32[]{-2}",
        inputs={"x": m.POSITIVE},
        allows=[allow.DYNAMIC_ONLY],
        numpy=lambda x: bool(x),
        torch=lambda x: bool(x),
    )
api(
    "__int__",
    "f32[]",
    one_element="f32[1]",
    inputs={"x": m.WIDE},
    allows=[allow.DYNAMIC_ONLY],
    numpy=lambda x: int(x.item()),
    torch=lambda x: int(x),
)
api(
    "__float__",
    "f32[]",
    one_element="f32[1]",
    allows=[allow.DYNAMIC_ONLY],
    numpy=lambda x: float(x.item()),
    torch=lambda x: float(x),
)
api("__complex__", "c64[]", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: complex(x.item()))
api("__index__", "i64[]", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: int(x.item()))

# These compute nothing, and serve call lists only.

api("dim", numpy=lambda x: x.ndim, torch=lambda x: x.ndim)
api("is_contiguous", allows=[allow.SEES_LAYOUT])
api("get_strides", allows=[allow.SEES_LAYOUT])
api("stride", allows=[allow.SEES_LAYOUT])
