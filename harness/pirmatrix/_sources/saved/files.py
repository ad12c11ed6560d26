"""Finding a saved model's files, and refusing those that are missing or damaged."""

import math
import os
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from ..._data import dtypes
from ..._data.case import SavedFiles
from ..._data.errors import UsageError
from ..._data.files import blaming
from ..._data.text import listed
from .graph import Graph, Type
from .legacy_file import LegacyFile, messages, type_of
from .pir_file import PirFile

PROGRAMS: dict[str, Callable[[bytes], Graph]] = {".pdmodel": LegacyFile, ".json": PirFile}
PARAMETERS = ".pdiparams"
MAX_PROGRAM_BYTES = 2**28


def find_files(given: str) -> SavedFiles:
    """`given` is the model's folder, its program, or the prefix that its files share."""
    path = Path(given)
    with blaming(f"--model {given}"):
        if path.is_dir():
            found = [it for it in sorted(path.iterdir()) if it.suffix.lower() in PROGRAMS]
            # A folder often holds other JSON too.
            found = [it for it in found if _sibling(it.with_suffix(""), PARAMETERS)] or found
        elif path.is_file() and path.suffix.lower() in PROGRAMS:
            found = [path]
        else:
            prefix = path.with_suffix("") if path.suffix.lower() == PARAMETERS else path
            found = list(filter(None, (_sibling(prefix, suffix) for suffix in PROGRAMS)))
        if not found:
            raise UsageError(f"--model {given}: found no .pdmodel or .json program there")
        if len(found) > 1:
            raise UsageError(f"--model {given}: there are several programs, so name one: {listed(map(str, found[:6]))}")
        parameters = _sibling(found[0].with_suffix(""), PARAMETERS)
    return SavedFiles(found[0].absolute(), parameters and parameters.absolute())


def read_graph(program: Path) -> Graph:
    with blaming(program):
        if program.stat().st_size > MAX_PROGRAM_BYTES:
            raise UsageError(f"{program}: larger than the limit of {MAX_PROGRAM_BYTES // 2**20} MiB")
        data = program.read_bytes()
    messages()  # first, so that a missing Paddle does not read as a damaged file
    try:
        graph = PROGRAMS[program.suffix.lower()](data)
        if graph.outputs and all(value in graph.types for value in graph.inputs.values()):
            return graph
    except Exception:  # protobuf's and JSON's errors, and those of a document with another shape
        pass
    raise UsageError(f"{program}: damaged, or not a program that Paddle saved for inference")


def check_parameters(files: SavedFiles, graph: Graph) -> None:
    """Paddle reads the tensors in order and checks little, so another model's file would load."""
    if not graph.parameters:
        return
    if files.parameters is None:
        raise UsageError(f"{files.program}: its parameter file, {files.program.stem}{PARAMETERS}, is missing")
    with blaming(files.parameters), files.parameters.open("rb") as file:
        try:
            stored = Counter(it.shape for it in _tensors(file))
        except Exception:
            raise UsageError(f"{files.parameters}: cut short, damaged, or not a parameter file") from None
    shapes = [graph.types[name].shape for name in graph.parameters if name in graph.types]
    if stored.total() != len(graph.parameters) or Counter(it for it in shapes if -1 not in it and it) - stored:
        raise UsageError(f"{files.parameters}: these are not the parameters of {files.program.name}")


def _tensors(file: BinaryIO) -> Iterator[Type]:
    def number(layout: str) -> int:
        return int(struct.unpack(layout, file.read(struct.calcsize(layout)))[0])

    size = os.fstat(file.fileno()).st_size
    while file.tell() != size:
        if number("<I"):
            raise ValueError("an unknown version")
        for _ in range(number("<Q")):  # sequence offsets
            file.seek(number("<Q"), os.SEEK_CUR)
        number("<I")
        found = type_of(messages().VarType.TensorDesc.FromString(file.read(min(number("<I"), 2**16))))
        file.seek(math.prod(found.shape) * dtypes.numpy_dtype(found.dtype).itemsize, os.SEEK_CUR)
        yield found


def _sibling(prefix: Path, suffix: str) -> Path | None:
    paths = (Path(f"{prefix}{it}") for it in (suffix, suffix.upper()))
    return next(filter(Path.is_file, paths), None)
