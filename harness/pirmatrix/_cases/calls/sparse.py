"""Sparse operands. A line writes them as it does dense ones, so the API decides which they are."""

from typing import Any

import numpy as np

from ..._data.dtypes import Array
from ..call_syntax import Call, TensorSpec

_METHODS = ("coalesce", "is_coalesced", "to_dense", "nnz", "indices", "values")
_ELEMENTWISE = ("add", "subtract", "multiply", "divide", "is_same_shape")
_POSITIONS = {"addmm": [1], "mask_as": [1], "masked_matmul": [2], "sparse_coo_tensor": [], "sparse_csr_tensor": []}
_DENSE_RESULTS = ("matmul", "mv", "addmm", "pca_lowrank", "attention", "is_same_shape", *_METHODS[1:])


def is_sparse(call: Call) -> bool:
    return call.namespace.startswith("paddle.sparse") or (call.is_method and call.name in _METHODS)


def has_sparse_result(call: Call) -> bool:
    return is_sparse(call) and call.name not in _DENSE_RESULTS


def sparse_operands(call: Call) -> list[str]:
    """Their names among the call's arguments."""
    if not is_sparse(call):
        return []
    if call.name[:1].isupper():  # a layer's positional arguments are its constructor's
        return ["x"]
    arguments = list(call.arguments.items())
    shapes = [value.shape if isinstance(value, TensorSpec) else () for _, value in arguments]
    is_pair = call.name in _ELEMENTWISE and shapes[:1] == shapes[1:2]
    positions = _POSITIONS.get(call.name, [0, 1] if is_pair else [0])
    return [key for index, (key, _) in enumerate(arguments) if index in positions and shapes[index]]


def thinned(call: Call, array: Array) -> dict[str, Any]:
    """Two thirds of the array, as the arguments of `sparse_coo_tensor`. Operands of one shape share their pattern."""
    has_channels = array.ndim > 1 and any(it in call.name.lower() for it in ("conv", "pool", "norm"))
    grid = array.shape[:-1] if has_channels else array.shape
    kept = np.nonzero(np.arange(np.prod(grid)).reshape(grid) % 3 != 1)
    return {"indices": np.array(kept, np.int64), "values": array[kept], "shape": list(array.shape)}


def coo_tensor(paddle: Any, indices: Any, values: Any, shape: list[int]) -> Any:
    """By default Paddle would freeze the values. Scripts copy this function."""
    return paddle.sparse.sparse_coo_tensor(indices, values, shape, stop_gradient=values.stop_gradient)


class Densified(np.ndarray):
    """A sparse operand as a counterpart gets it."""

    stored: Array  # true where it has an element, which may be a zero


def densified(indices: Array, values: Array, shape: list[int]) -> Densified:
    dense = np.zeros(shape, values.dtype).view(Densified)
    dense.stored = np.zeros(shape, bool)
    dense[tuple(indices)], dense.stored[tuple(indices)] = values, True
    return dense
