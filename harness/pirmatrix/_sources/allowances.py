"""What some APIs are free to do by design. Randomness is not listed: it is observed."""

from __future__ import annotations

from dataclasses import replace

from .._data.trials import Latitude
from .calls.sparse import is_sparse
from .calls.syntax import Call

COLUMNS, ROWS = -1, -2

# By the last part of the API's name.
_QUIRKS = {
    "empty empty_like new_empty resize_": Latitude(unset={"out": "uninitialised"}),
    "svd": Latitude(signs={"out[0]": COLUMNS, "out[2]": ROWS}),
    "svd_lowrank pca_lowrank": Latitude(signs={"out[0]": COLUMNS, "out[2]": COLUMNS}),
    "eig eigh": Latitude(signs={"out[1]": COLUMNS}),
    "qr": Latitude(signs={"out[0]": COLUMNS, "out[1]": ROWS, "out": ROWS}),
    # These hand a tensor's contents or storage to Python, and a graph has neither.
    "item tolist numpy __len__ __bool__ __nonzero__ __int__ __float__ __complex__ __index__ "
    "set_value set_ hessian jacobian parameters_to_vector vector_to_parameters": Latitude(is_dynamic_only=True),
}
_BY_NAME = {name: latitude for names, latitude in _QUIRKS.items() for name in names.split()}


def latitude_of(call: Call) -> Latitude:
    return replace(_BY_NAME.get(call.name, Latitude()), is_forward_only=is_sparse(call))
