"""Listing the build's operators. `main` runs in a process of its own, and writes them to the file that it is given."""

import mmap
import re
import sys
from pathlib import Path

import msgspec
import paddle
from paddle.base import core

from .._data.kernels import Operator
from . import compat

_BACKWARD = re.compile(r"_grad\d?$")


def operators() -> list[Operator]:
    table = compat.kernel_table()
    legacy: dict[str, list[str]] = {}
    for name in core.get_all_op_names():
        # A legacy name may be another phi kernel's own: legacy `sum` is phi's `add_n`.
        legacy.setdefault(table.aliases.get(name, name), []).append(name)
    in_pir, bound = _pir_operators(), {name.rstrip("_") for name in dir(core.pir.ops) if not name.startswith("_")}
    known = {*table.phi, *table.fluid, *legacy, *bound}
    anywhere = known | in_pir

    def operator(name: str) -> Operator:
        spellings = {name, *(alias for alias in legacy.get(name, []) if alias not in table.phi)}
        return Operator(
            name=name,
            legacy_names=sorted(legacy.get(name, [])),
            kernel=table.kind(name),
            devices=table.devices(name),
            backward=sorted(table.devices(f"{name}_grad")) if f"{name}_grad" in anywhere else None,
            pir="api" if spellings & bound else "op" if spellings & in_pir else "none",
        )

    return [operator(name) for name in sorted(known) if not _BACKWARD.search(name)]


def _pir_operators() -> set[str]:
    """Python cannot ask PIR's registry, but each operator's name is a string in the library. So is some debris."""
    library = Path(paddle.base.libpaddle.__file__)
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return {name.decode().rstrip("_") for name in re.findall(rb"pd_op\.([a-z]\w+)\0", data)}


def main() -> None:
    Path(sys.argv[1]).write_bytes(msgspec.json.encode(operators()))
