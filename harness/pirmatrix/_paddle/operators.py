"""Listing the build's operators. `main` runs in a process of its own, given a file to write and the user's patterns."""

import mmap
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
import paddle
from paddle.base import core

from .._data.kernels import Operator, StandInSignature, join_operators, singled_out
from . import compat
from .stand_ins import bridge
from .stand_ins.signature import Kind, signature_of

# As Paddle's op YAML spells them.
_TYPES = {
    **{"TENSOR": "Tensor", "OPTIONAL_TENSOR": "optional Tensor", "OUTPUT": "Tensor"},
    **{"LIST": "Tensor[]", "OPTIONAL_LIST": "optional Tensor[]", "OUTPUT_LIST": "Tensor[]"},
    **{"BOOL": "bool", "INT32": "int", "INT64": "int64_t", "FLOAT": "float", "DOUBLE": "double", "STRING": "str"},
    **{"SCALAR": "Scalar", "INT_ARRAY": "IntArray", "DATA_TYPE": "DataType"},
}


def operators() -> list[Operator]:
    bound = {name.rstrip("_") for name in dir(core.pir.ops) if not name.startswith("_")}
    return join_operators(compat.kernel_table(), core.get_all_op_names(), pir_operators(), bound)


def signatures(operator: Operator) -> Iterator[StandInSignature]:
    if operator.pir == "none":
        return
    try:
        library = bridge.load()
    except bridge.Unavailable as reason:
        yield StandInSignature(operator.name, unavailable=f"stand-ins are off, as {reason}")
        return
    for name in operator.name, f"{operator.name}_grad":
        try:
            if found := signature_of(library, name):
                yield StandInSignature(name, _typed(found.parameters), _typed(found.outputs))
        except bridge.Unavailable as reason:
            yield StandInSignature(name, unavailable=str(reason))


def _typed(kinds: dict[str, Kind]) -> dict[str, str]:
    def type_of(kind: str) -> str:
        return _TYPES.get(kind) or (f"{_TYPES[kind[:-1]]}[]" if kind[:-1] in _TYPES else kind.lower())

    return {name: type_of(kind.name) for name, kind in kinds.items()}


def pir_operators() -> set[str]:
    """Python cannot ask PIR's registry, but each operator's name is a string in the library. So is some debris."""
    library = Path(paddle.base.libpaddle.__file__)
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return {name.decode().rstrip("_") for name in re.findall(rb"pd_op\.([a-z]\w+)\0", data)}


def main() -> None:
    found = operators()
    named = {it.name: list(signatures(it)) for it in singled_out(found, sys.argv[2:])}
    Path(sys.argv[1]).write_bytes(msgspec.json.encode([found, named]))
