"""One stand-in as Paddle calls it: C++ arguments in, NumPy in the middle, output tensors out."""

import contextlib
import ctypes
import inspect
import math
from collections.abc import Callable, Iterator
from ctypes import c_int64, c_void_p
from typing import Any

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array
from ..._data.stand_in import StandIn
from .bridge import Unavailable
from .signature import Kind, Signature

# In the C++ ABI all other arguments go by address, so ctypes can make a function of any kernel's signature.
_BY_VALUE: dict[Kind, Any] = {
    Kind.BOOL: ctypes.c_bool,
    Kind.INT32: ctypes.c_int,
    Kind.INT64: c_int64,
    Kind.FLOAT: ctypes.c_float,
    Kind.DOUBLE: ctypes.c_double,
    Kind.DATA_TYPE: ctypes.c_int,
}
_SINGLE: dict[Kind, Callable[[str], Any]] = {
    Kind.BOOL: lambda word: word == "1",
    Kind.INT32: int,
    Kind.INT64: int,
    Kind.FLOAT: float.fromhex,
    Kind.DOUBLE: float.fromhex,
    Kind.STRING: str,
    Kind.DATA_TYPE: str,
    Kind.SCALAR: lambda word: int(word) if word.lstrip("-").isdecimal() else float.fromhex(word),
}
_ITEMS = {
    Kind.BOOLS: Kind.BOOL,
    Kind.INT32S: Kind.INT32,
    Kind.INT64S: Kind.INT64,
    Kind.FLOATS: Kind.FLOAT,
    Kind.DOUBLES: Kind.DOUBLE,
    Kind.STRINGS: Kind.STRING,
    Kind.INT_ARRAY: Kind.INT64,
}
_Body = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


class Kernel:
    def __init__(self, bridge: ctypes.CDLL, stand_in: StandIn, signature: Signature) -> None:
        self.bridge, self.stand_in, self.signature = bridge, stand_in, signature
        self.ran = False
        self.error: Exception | None = None
        body = inspect.signature(stand_in.body)
        self._wants_dtype = "dtype" in body.parameters and "dtype" not in signature.parameters
        try:
            body.bind(**dict.fromkeys([*signature.parameters, *(["dtype"] if self._wants_dtype else [])]))
        except TypeError as error:
            raise Unavailable(f"its body does not fit ({', '.join(signature.parameters)}): {error}") from None

    @contextlib.contextmanager
    def registered(self, dtype: str) -> Iterator[None]:
        kinds = self.signature.kinds
        letters = "".join(kind.value for kind in kinds).encode()
        body = _Body(lambda device, arguments: self._run(dtype, device, arguments))

        def call_directly(device: int, *values: Any) -> None:
            held = {i: _BY_VALUE[kind](values[i]) for i, kind in enumerate(kinds) if kind in _BY_VALUE}
            addresses = [ctypes.addressof(held[i]) if i in held else value for i, value in enumerate(values)]
            self.bridge.call_directly(body, device, letters, (c_void_p * len(kinds))(*addresses))

        c_types = [_BY_VALUE.get(kind, c_void_p) for kind in kinds]
        direct = ctypes.CFUNCTYPE(None, c_void_p, *c_types)(call_directly)
        key = self.stand_in.kernel.encode(), dtype.encode()
        self.bridge.add_kernel(*key, letters, body, direct)
        try:
            yield
        finally:
            self.bridge.remove_kernel(*key)

    def _run(self, dtype: str, device: int, arguments: int) -> None:
        self.ran = True
        parameters, outputs = self.signature.parameters, self.signature.outputs
        targets = [self._tensors(arguments, len(parameters) + index) for index in range(len(outputs))]
        try:
            values = {name: self._value(arguments, i, kind) for i, (name, kind) in enumerate(parameters.items())}
            with np.errstate(all="ignore"):
                result = self.stand_in.body(**values, **({"dtype": dtype} if self._wants_dtype else {}))
            results = result if isinstance(result, tuple) else (result,)
            for tensors, kind, value in zip(targets, outputs.values(), results, strict=True):
                for tensor, array in zip(tensors, (value or []) if kind is Kind.OUTPUT_LIST else [value], strict=False):
                    if tensor and array is not None:
                        self._write(device, tensor, np.asarray(array), dtype)
        except Exception as error:
            # An exception cannot cross C++, and the next kernel would crash on an output with no memory.
            self.error = self.error or error
            for tensor in (tensor for tensors in targets for tensor in tensors if tensor):
                self._write(device, tensor, np.zeros([max(size, 0) for size in self._shape(tensor)]), dtype)

    def _value(self, arguments: int, index: int, kind: Kind) -> Any:
        words = [
            self.bridge.word_at(arguments, index, k).decode() for k in range(self.bridge.words_at(arguments, index))
        ]
        if kind in _SINGLE:
            return _SINGLE[kind](*words)
        if kind in _ITEMS:
            return list(map(_SINGLE[_ITEMS[kind]], words))
        arrays = [self._read(tensor, kind in (Kind.TENSOR, Kind.LIST)) for tensor in self._tensors(arguments, index)]
        if all(array is None for array in arrays):
            return [] if kind is Kind.LIST else None
        return arrays if kind in (Kind.LIST, Kind.OPTIONAL_LIST) else arrays[0]

    def _tensors(self, arguments: int, index: int) -> list[int | None]:
        return [self.bridge.tensor_at(arguments, index, k) for k in range(self.bridge.count_at(arguments, index))]

    def _shape(self, tensor: int) -> list[int]:
        return [self.bridge.size_of(tensor, axis) for axis in range(self.bridge.rank_of(tensor))]

    def _read(self, tensor: int | None, is_required: bool) -> Array | None:
        """A tensor with no elements has no memory, as an absent one has none."""
        if not tensor or not (self.bridge.data_of(tensor) or (is_required and 0 in self._shape(tensor))):
            return None
        shape, dtype = self._shape(tensor), dtypes.numpy_dtype(self.bridge.dtype_of(tensor).decode())
        size = math.prod(shape) * dtype.itemsize
        memory = ctypes.string_at(self.bridge.data_of(tensor), size) if size else b""
        return dtypes.widen(np.frombuffer(memory, dtype).reshape(shape))

    def _write(self, device: int, tensor: int, array: Array, dtype: str) -> None:
        if not dtypes.precision(dtype):  # an integer operand picked the kernel, so its results have another dtype
            inferred_dtype = self.bridge.dtype_of(tensor).decode()
            dtype = inferred_dtype if dtypes.precision(inferred_dtype) else dtype
        array = dtypes.narrow(array, dtype) if array.dtype == np.float64 else array
        # A real kernel fills the shape that Paddle inferred, so a wrong one has to show.
        inferred = self._shape(tensor)
        shape = inferred if math.prod(inferred) == array.size and min(inferred, default=0) >= 0 else array.shape
        sizes = (c_int64 * len(shape))(*shape)
        data = self.bridge.allocate(device, tensor, array.dtype.name.encode(), sizes, len(shape))
        ctypes.memmove(data, array.tobytes(), array.nbytes)
