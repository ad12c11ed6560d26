"""A saved model's inputs: real ones from a file, or made up from their shapes."""

import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..._data import dtypes
from ..._data.dtypes import Array
from ..._data.errors import UsageError, suggestion
from ..._data.files import blaming
from ..._data.text import listed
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


def read_arrays(path: Path, names: Sequence[str]) -> dict[str, Array]:
    """`names` are the model's inputs. A .npy file holds the only one, or the one that it is named after."""
    with blaming(f"--inputs {path}"), path.open("rb") as file:
        try:
            if zipfile.is_zipfile(file):
                size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            else:
                size = path.stat().st_size
            if size > 8 * MAX_ELEMENTS:
                raise UsageError(f"--inputs {path}: larger than the limit of {8 * MAX_ELEMENTS // 2**30} GiB")
            file.seek(0)
            loaded = np.load(file, allow_pickle=False) if size else {}
            if isinstance(loaded, np.ndarray):
                loaded = {_input_in(path, names): loaded}
            arrays = {name: np.asarray(array) for name, array in loaded.items()}
        except UsageError:
            raise
        except Exception as error:  # zipfile and NumPy raise many kinds
            raise UsageError(f"--inputs {path}: not a .npz or .npy file of plain arrays ({error})") from None
    if not arrays:
        raise UsageError(f"--inputs {path}: it is empty. Save the inputs by name, as in numpy.savez(FILE, x=...).")
    for name, array in arrays.items():
        if array.dtype.kind not in "biufc":
            raise UsageError(f"--inputs {path}: {name} holds {array.dtype.name}, not numbers")
    return arrays


def _input_in(path: Path, names: Sequence[str]) -> str:
    if len(names) != 1 and path.stem not in names:
        raise UsageError(
            f"--inputs {path}: it holds one array, and the model has the inputs {listed(names)}. "
            "Name the file after its input, or save them all by name with numpy.savez."
        )
    return names[0] if len(names) == 1 else path.stem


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
        if name in arrays and (misfit := _first_misfit(arrays[name], dtype)) is not None:
            raise UsageError(f"{model}: the input {name} is {dtype}, which cannot hold the {misfit} in --inputs")
        if name in arrays and not arrays[name].size:
            raise UsageError(f"{model}: the input {name} is empty in --inputs")
        if math.prod(shape) > MAX_ELEMENTS:
            raise UsageError(f"{model}: the input {name} has more elements than the limit of {MAX_ELEMENTS:,}")
    return shapes


def _first_misfit(array: Array, dtype: str) -> object:
    """An element that would wrap round, overflow or lose its imaginary part."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cast = array.astype(dtypes.numpy_dtype(dtype))
    if dtypes.precision(dtype):
        is_lost = (np.isfinite(array) & ~np.isfinite(cast)) | (np.iscomplex(array) & (dtype not in dtypes.COMPLEX))
    else:
        is_lost = (cast.astype(array.dtype) != array) | ((cast < 0) != (array < 0))
    return array[is_lost].flat[0] if is_lost.any() else None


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
