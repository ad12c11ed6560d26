"""`paddle`: casts and copies."""

from typing import Any

import numpy as np

from ....._data import tree
from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import cast
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "cast",
    'f32[2,3], "float64"',
    to_integer='f32[2,3], "int32"',
    from_integer='i64[2,3], "float32"',
    to_half='f32[2,3], "float16"',
    negative='f32[4]{-2.7,-0.5,0.5,2.7}, "int64"',
    to_bool='f32[3]{0,0.5,-2}, "bool"',
    inputs={"x": m.between(0, 4)},
    numpy=cast,
    torch=tensors.cast,
)
api(
    "assign",
    "f32[2,3]",
    output="f32[2,3], f32[2,3]",
    numpy=lambda x, output=None: x if isinstance(x, np.ndarray) else Typed(np.array(x), None),
    torch=lambda x: torch.as_tensor(x).clone(),
)
api("clone", "f32[2,3]", numpy=np.copy, torch=torch.clone)


def _tensor_of(data: Any, dtype: str | None = None) -> Any:
    if dtype is None and isinstance(data, np.ndarray):
        return data
    only_if(dtype or not any(isinstance(it, np.ndarray) for _, it in tree.leaves(data, "")), "a list of tensors")
    return cast(
        data, dtype or {"b": "bool", "i": "int64", "f": "float32", "c": "complex64"}[np.asarray(data).dtype.kind]
    )


_NEW_LEAF = allow.because("It copies the values, and not their history", constant=("data", "obj"))


api("as_tensor", "f32[2,3]", numbers='[[1.5, 2.5]], "float64"', allows=[_NEW_LEAF], numpy=_tensor_of)
api(
    "asarray",
    "f32[2,3]",
    numbers='[[1.5, 2.5]], dtype="float64"',
    allows=[_NEW_LEAF],
    inert={"copy": "It always copies"},
    numpy=_tensor_of,
)
api(
    "to_tensor",
    "f32[2,3]",
    numbers="[[1.5, 2.5]]",
    whole_number="3",
    dtype='f32[2,3], "float64"',
    trainable="f32[2,3], stop_gradient=False",
    allows=[_NEW_LEAF],
    numpy=lambda data, dtype=None, stop_gradient=True: _tensor_of(data, dtype),
)
