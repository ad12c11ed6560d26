"""How often each integer from `low` up to, and not including, `high` occurs. Others are ignored. No backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

# The kernel takes the counts' dtype as a number: its place in phi::DataType.
COUNT_DTYPES = {7: "int32", 9: "int64"}


def inputs(
    rng: np.random.Generator,
    dtype: str = "int32",
    shape: Sequence[int] = (40,),
    low: int = 2,
    high: int = 7,
    counts: str | None = None,
    default_dtype: bool = False,
) -> dict[str, Any]:
    x = rng.integers(low - 2, high + 2, size=shape).astype(dtype)
    return {"x": x, "low": low, "high": high, "dtype": None if default_dtype else counts or dtype}


def call(paddle: Any, x: Any, low: int, high: int, dtype: str | None) -> Any:
    return paddle.incubate.nn.functional.int_bincount(x, low, high, dtype)


def reference(x: Any, low: int, high: int, dtype: str | None) -> Any:
    # That None means the dtype of x is what the function's branch for legacy programs says.
    return np.bincount(x[(low <= x) & (x < high)] - low, minlength=high - low).astype(dtype or x.dtype)


def kernel(x: Any, low: int, high: int, **attributes: int) -> Any:
    # A parameter named dtype would get the kernel's dtype, and not this attribute.
    if attributes["dtype"] not in COUNT_DTYPES:
        raise ValueError(f"the real kernel counts only in int32 and int64, and not in DataType {attributes['dtype']}")
    # An empty tensor has no memory, and arrives as None.
    return reference(np.zeros(0, "int64") if x is None else x, low, high, COUNT_DTYPES[attributes["dtype"]])


op = Op(
    "int_bincount",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.int_bincount",
    fused=("int_bincount",),
    counterpart="Tested against Python's list.count.",
    stand_ins=[StandIn("int_bincount", kernel, ("int32", "int64"))],
)
