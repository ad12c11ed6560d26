"""From `--model` to jobs, and from such a job to its case."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..._data import dtypes
from ..._data.case import Case, SavedFiles, generator
from ..._data.errors import Unsuited, UsageError
from ..._data.files import blaming
from ..._data.modes import MODES_OF_FILE
from ..._data.plan import Job, SavedModel
from .files import check_parameters, find_files, read_graph
from .inputs import check_names, made_up, parse_shapes, read_arrays, shapes_for

_COMMON_STEMS = ("inference", "model", "float32")  # which say nothing, so the folder names the model


def saved_jobs(paths: Sequence[str], shape_options: Sequence[str], inputs: str) -> list[Job]:
    if not paths and (shape_options or inputs):
        raise UsageError("--input and --inputs are for a saved model, which --model names")
    given, arrays = parse_shapes(shape_options), read_arrays(Path(inputs)) if inputs else {}
    graphs = {files: read_graph(files.program) for files in map(find_files, paths)}
    known = dict.fromkeys(name for graph in graphs.values() for name in graph.inputs)
    check_names(given, known, "--input")
    check_names(arrays, known, f"--inputs {inputs}")
    jobs, uses = [], Counter[str]()
    for files, graph in graphs.items():
        check_parameters(files, graph)
        shapes = shapes_for(graph, given, arrays, str(files.program))
        name = _name_of(files.program)
        uses[name] += 1
        read = [files.program, files.parameters, Path(inputs).absolute() if inputs else None]
        program, parameters, real = (str(path or "") for path in read)
        saved = SavedModel(program, parameters, real, shapes, _checksum(list(filter(None, read))))
        dtype = dtypes.coarsest(
            graph.types[it].dtype for it in (*graph.inputs.values(), *graph.outputs) if it in graph.types
        )
        name += f".{uses[name]}" if uses[name] > 1 else ""
        jobs.append(Job(name, "default", dtype or "float32", saved=saved, modes=MODES_OF_FILE[graph.ir], is_model=True))
    return jobs


def case_of_saved(job: Job, key: str) -> Case:
    assert job.saved is not None
    saved = job.saved
    files = SavedFiles(Path(saved.program), Path(saved.parameters) if saved.parameters else None)
    graph, real = read_graph(files.program), read_arrays(Path(saved.inputs)) if saved.inputs else {}
    arguments = {}
    for name, shape in saved.shapes.items():
        array = real[name] if name in real else made_up(graph, name, shape, generator(key, f"input {name}"))
        arguments[name] = np.array(array, dtypes.numpy_dtype(graph.types[graph.inputs[name]].dtype), order="C")
    return Case(key, job.dtype, arguments, _no_code, saved=files, is_made_up=not real, depth=len(graph.parameters))


def _no_code(*_: Any, **__: Any) -> NoReturn:
    raise Unsuited("a saved model has no Python code to run in this mode")


def _name_of(program: Path) -> str:
    name = program.resolve().parent.name if program.stem.lower() in _COMMON_STEMS else program.stem
    return re.sub(r"\W+", "_", name) or "model"


def _checksum(paths: Sequence[Path]) -> int:
    total = 0
    for path in paths:
        with blaming(path), path.open("rb") as file:
            while chunk := file.read(2**24):
                total = zlib.crc32(chunk, total)
    return total
