"""Finding a saved model's files, and refusing those that are missing or damaged."""

import math
import os
import shlex
import struct
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator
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

PARAMETERS = ".pdiparams"
MAX_PROGRAM_BYTES = 2**28
MAX_FOLDERS = 200  # that are looked into for a hint
_SUFFIXES = (".pdmodel", ".json")
_OLD_PROGRAM, _OLD_PARAMETERS = "__model__", "__params__"  # as Paddle 1 named them


def find_files(given: str) -> SavedFiles:
    """`given` is the model's folder, its program, or the prefix that its files share."""
    path = Path(given)
    with blaming(f"--model {given}"):
        if path.is_dir():
            found = _programs_in(path)
        elif path.is_file() and _is_program(path):
            found = [path]
        else:
            prefix = path.with_suffix("") if path.suffix.lower() == PARAMETERS else path
            found = list(filter(None, (_sibling(prefix, suffix) for suffix in _SUFFIXES)))
            found += _programs_in(path.parent)[:1] if path.name == _OLD_PARAMETERS and path.is_file() else []
        if not found:
            raise UsageError(f"--model {given}: found no .pdmodel, .json or __model__ program there{_hint(path)}")
        if len(found) > 1:
            raise UsageError(f"--model {given}: there are several programs, so name one: {listed(map(str, found[:6]))}")
        parameters = _parameters_of(found[0])
    return SavedFiles(found[0].absolute(), parameters and parameters.absolute())


def _is_program(path: Path) -> bool:
    """macOS puts a `._` file beside each one that it copies."""
    return (path.suffix.lower() in _SUFFIXES or path.name == _OLD_PROGRAM) and not path.name.startswith("._")


def _programs_in(folder: Path) -> list[Path]:
    found = sorted(it for it in folder.iterdir() if _is_program(it) and it.is_file())
    return list(filter(_parameters_of, found)) or found  # a folder often holds other JSON too


def _parameters_of(program: Path) -> Path | None:
    if program.name == _OLD_PROGRAM:
        return _sibling(program.with_name(_OLD_PARAMETERS), "")
    return _sibling(program.with_suffix(""), PARAMETERS)


def _hint(path: Path) -> str:
    if path.is_file() and (tarfile.is_tarfile(path) or zipfile.is_zipfile(path)):
        return ". That is an archive: unpack it, and name the folder that it gives."
    inner = (
        [it for it in sorted(path.iterdir())[:MAX_FOLDERS] if it.is_dir() and _programs_in(it)] if path.is_dir() else []
    )
    return f". Name a folder that has one, such as: --model {shlex.quote(str(inner[0]))}" if inner else ""


def read_graph(program: Path) -> Graph:
    with blaming(program):
        if program.stat().st_size > MAX_PROGRAM_BYTES:
            raise UsageError(f"{program}: larger than the limit of {MAX_PROGRAM_BYTES // 2**20} MiB")
        data = program.read_bytes()
    messages()  # first, so that a missing Paddle does not read as a damaged file
    try:
        graph = PirFile(data) if SavedFiles(program, None).ir == "pir" else LegacyFile(data)
        if graph.outputs and all(value in graph.types for value in graph.inputs.values()):
            return graph
    except Exception:  # protobuf's and JSON's errors, and those of a document with another shape
        pass
    raise UsageError(f"{program}: damaged, or not a program that Paddle saved for inference")


def check_parameters(files: SavedFiles, graph: Graph) -> None:
    """Paddle reads the tensors in order and checks little, so another model's file would load."""
    if not graph.parameters:
        return
    if files.parameters is None and any((files.program.parent / name).is_file() for name in graph.parameters[:8]):
        raise UsageError(
            f"{files.program}: each of its parameters is in a file of its own. Load the model with Paddle, and save it "
            "again with paddle.static.save_inference_model, which puts them in one."
        )
    if files.parameters is None:
        name = _OLD_PARAMETERS if files.program.name == _OLD_PROGRAM else files.program.stem + PARAMETERS
        raise UsageError(f"{files.program}: its parameter file, {name}, is missing")
    with blaming(files.parameters), files.parameters.open("rb") as file:
        try:
            stored = Counter(it.shape for it in _tensors(file))
        except Exception:
            raise UsageError(f"{files.parameters}: cut short, damaged, or not a parameter file") from None
    shapes = [graph.types[name].shape for name in graph.parameters if name in graph.types]
    needed = Counter(it for it in shapes if it and min(it) > 0)
    # One with no shape or no elements, such as an RNN's dropout state, may not have been saved.
    if not needed.total() <= stored.total() <= len(graph.parameters) or needed - stored:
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
