"""A kernel's C++ signature, from the op definition that is compiled into the installed Paddle."""

import ctypes
import enum
from dataclasses import dataclass

from .bridge import Unavailable


class Kind(enum.Enum):
    """As in bridge.cc."""

    TENSOR, OPTIONAL_TENSOR, LIST, OPTIONAL_LIST, OUTPUT, OUTPUT_LIST = "t", "o", "l", "m", "T", "L"
    BOOL, INT32, INT64, FLOAT, DOUBLE, STRING = "b", "i", "q", "f", "d", "s"
    BOOLS, INT32S, INT64S, FLOATS, DOUBLES, STRINGS = "B", "I", "Q", "F", "D", "S"
    SCALAR, INT_ARRAY, DATA_TYPE = "c", "a", "y"


_TENSOR = "paddle::dialect::DenseTensorType"
_LIST = f"pir::VectorType<{_TENSOR}>"
_KINDS = {
    ("input", _TENSOR): Kind.TENSOR,
    ("optional", _TENSOR): Kind.OPTIONAL_TENSOR,
    ("input", _LIST): Kind.LIST,
    ("optional", _LIST): Kind.OPTIONAL_LIST,
    ("output", _TENSOR): Kind.OUTPUT,
    ("output", _LIST): Kind.OUTPUT_LIST,
    ("attribute", "pir::BoolAttribute"): Kind.BOOL,
    ("attribute", "pir::Int32Attribute"): Kind.INT32,
    ("attribute", "pir::Int64Attribute"): Kind.INT64,
    ("attribute", "pir::FloatAttribute"): Kind.FLOAT,
    ("attribute", "pir::DoubleAttribute"): Kind.DOUBLE,
    ("attribute", "pir::StrAttribute"): Kind.STRING,
    ("attribute", "pir::ArrayAttribute<pir::BoolAttribute>"): Kind.BOOLS,
    ("attribute", "pir::ArrayAttribute<pir::Int32Attribute>"): Kind.INT32S,
    ("attribute", "pir::ArrayAttribute<pir::Int64Attribute>"): Kind.INT64S,
    ("attribute", "pir::ArrayAttribute<pir::FloatAttribute>"): Kind.FLOATS,
    ("attribute", "pir::ArrayAttribute<pir::DoubleAttribute>"): Kind.DOUBLES,
    ("attribute", "pir::ArrayAttribute<pir::StrAttribute>"): Kind.STRINGS,
    ("attribute", "paddle::dialect::DataTypeAttribute"): Kind.DATA_TYPE,
    # Those that a program may compute are inputs of the operator, and still attributes of its kernel.
    **{(role, "paddle::dialect::ScalarAttribute"): Kind.SCALAR for role in ("attribute", "input")},
    **{(role, "paddle::dialect::IntArrayAttribute"): Kind.INT_ARRAY for role in ("attribute", "input")},
}


@dataclass(frozen=True)
class Signature:
    parameters: dict[str, Kind]
    outputs: dict[str, Kind]

    @property
    def kinds(self) -> list[Kind]:
        return [*self.parameters.values(), *self.outputs.values()]


def signature_of(bridge: ctypes.CDLL, kernel: str) -> Signature | None:
    """None if this Paddle has no such operator."""
    # An operator that always works in place ends in an underscore.
    text = bridge.describe(f"pd_op.{kernel}".encode()) or bridge.describe(f"pd_op.{kernel}_".encode())
    if not text:
        return None
    rows = [line.split(" ", 2) for line in text.decode().splitlines()]
    if ["kernel", kernel, "-"] not in rows:
        raise Unavailable("the operator runs a kernel of another name")
    declared = {name: (role, type_) for role, name, type_ in rows if role in ("input", "optional", "attribute")}
    parameters = {name: declared.get(name, ("constant", name)) for role, name, _ in rows if role == "parameter"}
    outputs = {name: (role, type_) for role, name, type_ in rows if role == "output"}
    for name, key in (*parameters.items(), *outputs.items()):
        if key not in _KINDS:
            raise Unavailable(f"{name} is a {key[1]}, which a stand-in cannot take")
    return Signature(*({name: _KINDS[key] for name, key in part.items()} for part in (parameters, outputs)))
