"""A saved model's inputs: real ones from a file, or made up from their shapes."""

import math
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array
from ..._data.errors import UsageError, suggestion
from ..._data.files import blaming
from .graph import Graph

BATCH, IMAGE_SIDE, LENGTH = 2, 64, 8  # for a dimension that neither the model nor the user gives
MAX_ELEMENTS = 2**28
Shapes = dict[str, tuple[int, ...]]


def parse_shapes(options: Iterable[str]) -> Shapes:
    shapes = {}
    for option in options:
        name, _, sizes = option.rpartition("=")
        numbers = re.split(r"\s*[,xX]\s*", sizes.strip(" []()")) if sizes.strip(" []()") else []
        if not name.strip() or not all(re.fullmatch(r"[0-9]{1,12}", it) for it in numbers):
            raise UsageError(f"--input takes a name and whole numbers, as in x=1,3,48,64, not {option!r}")
        shapes[name.strip()] = tuple(map(int, numbers))
    return shapes


def read_arrays(path: Path) -> dict[str, Array]:
    with blaming(f"--inputs {path}"), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
            if size > 8 * MAX_ELEMENTS:
                raise UsageError(f"--inputs {path}: larger than the limit of {8 * MAX_ELEMENTS // 2**30} GiB")
            file.seek(0)
            arrays = {name: np.asarray(array) for name, array in np.load(file, allow_pickle=False).items()}
        except UsageError:
            raise
        except Exception as error:  # zipfile and NumPy raise many kinds
            raise UsageError(f"--inputs {path}: not a .npz file of plain arrays ({error})") from None
    for name, array in arrays.items():
        if array.dtype.kind not in "biufc":
            raise UsageError(f"--inputs {path}: {name} holds {array.dtype.name}, not numbers")
    return arrays


def check_names(given: Iterable[str], known: Iterable[str], option: str) -> None:
    names = list(known)
    for name in given:
        if name not in names:
            raise UsageError(f"{option}: the model has no input {name!r}.{suggestion(name, names)}")


def shapes_for(graph: Graph, given: Shapes, arrays: Mapping[str, Array], model: str) -> Shapes:
    """Of every input, checked against what the model declares."""
    shapes = {}
    for name, value in graph.inputs.items():
        declared, dtype = graph.types[value].shape, graph.types[value].dtype
        made_up = [BATCH, *[IMAGE_SIDE if len(declared) > 3 else LENGTH] * len(declared)]
        own = tuple(size if size >= 0 else made_up[axis] for axis, size in enumerate(declared))
        shapes[name] = shape = arrays[name].shape if name in arrays else given.get(name, own)
        if name in arrays and name in given:
            raise UsageError(f"{model}: the input {name} is given by both --input and --inputs")
        if len(shape) != len(declared) or any(0 <= a != b for a, b in zip(declared, shape, strict=True)):
            raise UsageError(f"{model}: the input {name} has shape {list(declared)}, which {list(shape)} does not fit")
        if dtype not in dtypes.NAMES:
            raise UsageError(f"{model}: the input {name} is {dtype}, which pirmatrix cannot make")
        if name in arrays and dtypes.is_inexact(arrays[name]) and not dtypes.precision(dtype):
            raise UsageError(f"{model}: the input {name} is {dtype}, and --inputs has {arrays[name].dtype.name}")
        if math.prod(shape) > MAX_ELEMENTS:
            raise UsageError(f"{model}: the input {name} has more elements than the limit of {MAX_ELEMENTS:,}")
    return shapes


def made_up(graph: Graph, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Integers are ids of every table that they reach. Other integers are masks or lengths, for which 1 is valid."""
    dtype = graph.types[graph.inputs[name]].dtype
    if dtypes.precision(dtype):
        return rng.normal(size=shape)
    reached, rows = {graph.inputs[name]}, []
    for operator in graph.operators:
        if reached.isdisjoint(operator.operands):
            continue
        tables = [graph.types[it].shape for it in operator.operands if it in graph.parameters and it in graph.types]
        if re.match("embedding|lookup_table|gather|index_select", operator.name) and tables and tables[0]:
            rows.append(tables[0][0])
        else:
            reached.update(it for it in operator.results if it not in graph.types or "int" in graph.types[it].dtype)
    return np.asarray(rng.integers(min(rows), size=shape)) if rows else np.ones(shape, int)
