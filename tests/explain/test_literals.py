"""A script's arrays are the run's, bit for bit."""

import base64
import zlib

import numpy as np
import pytest

from pirmatrix._data.dtypes import NAMES, numpy_dtype
from pirmatrix._explain.literals import HELPERS, array_text


@pytest.mark.parametrize("dtype", NAMES)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (4, 12), (30, 7)])
def test_an_array_is_written_exactly(dtype, shape):
    rng = np.random.default_rng(0)
    array = np.asarray(rng.uniform(0, 100, shape) * (1 - 2j if "complex" in dtype else 1)).astype(numpy_dtype(dtype))
    if "float" in dtype and array.size > 4:
        array.flat[:4] = np.nan, *((448, -448) if dtype == "float8_e4m3fn" else (np.inf, -np.inf)), -0.0
    scope = {"np": np, "base64": base64, "zlib": zlib}
    exec("\n".join(HELPERS.values()), scope)
    read = eval(array_text(array), scope)
    array = array.astype("float32") if "float8" in dtype else array  # Paddle takes none, so a script casts it
    assert (read.shape, read.tobytes()) == (shape, array.tobytes())
    assert read.dtype.name == array.dtype.name.replace("bfloat16", "uint16")
