"""From `--model` to jobs, and from such a job to its case."""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..._data import dtypes
from ..._data.case import Allowed, Callee, Case, Form, SavedFiles, generator
from ..._data.errors import Unsuited, UsageError
from ..._data.files import blaming
from ..._data.modes import LEGACY, MODES, PIR, PREDICTOR, SAVED, TRANSLATED, ModeRoles
from ..._data.plan import CaseMaker, Job
from .files import check_parameters, find_files, read_graph
from .inputs import Shapes, check_names, made_up, parse_shapes, read_arrays, shapes_for

_COMMON_STEMS = ("inference", "model", "__model__", "float32")  # which say nothing, so the folder names the model


class SavedModel(CaseMaker, frozen=True):
    saved: SavedFiles
    inputs: Path | None  # the file of real ones
    shapes: Shapes
    guessed: tuple[str, ...]  # the inputs that the user said nothing of
    checksum: int  # of the files, so that a resumed run notices a change

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        graph, arguments = read_graph(self.saved.program), {}
        real = read_arrays(self.inputs, list(graph.inputs)) if self.inputs else {}
        for name, shape in self.shapes.items():
            array = real[name] if name in real else made_up(graph, name, shape, generator(key, f"input {name}"))
            arguments[name] = np.array(array, dtypes.numpy_dtype(graph.types[graph.inputs[name]].dtype), order="C")
        callee = Callee(_no_code, program=replace(self.saved, parameter_count=len(graph.parameters)))
        form = Form(stated=tuple(real), guessed=self.guessed)
        return Case(key, job.dtype, arguments, callee, allowed=Allowed(flat_result=False), form=form)

    @property
    def modes(self) -> ModeRoles:
        own = (LEGACY, TRANSLATED) if self.saved.ir == "legacy" else (PIR,)
        return ModeRoles((*own, SAVED, PREDICTOR), deciding=tuple(MODES), peers=own, judging=own[:1])

    @property
    def files(self) -> list[Path]:
        return list(filter(None, [self.saved.program, self.saved.parameters, self.inputs]))

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"is_model": True}

    @property
    def listed_as(self) -> tuple[str, str]:
        return str(self.saved.program), ""


def saved_jobs(paths: Sequence[str], shape_options: Sequence[str], inputs: str) -> list[Job]:
    if not paths and (shape_options or inputs):
        raise UsageError("--input and --inputs are for a saved model, which --model names")
    given, real = parse_shapes(shape_options), Path(inputs).absolute() if inputs else None
    graphs = {files: read_graph(files.program) for files in map(find_files, paths)}
    known = list(dict.fromkeys(name for graph in graphs.values() for name in graph.inputs))
    arrays = read_arrays(Path(inputs), known) if inputs else {}
    check_names(given, known, "--input")
    check_names(arrays, known, f"--inputs {inputs}")
    jobs, uses = [], Counter[str]()
    for files, graph in graphs.items():
        check_parameters(files, graph)
        shapes = shapes_for(graph, given, arrays, str(files.program))
        guessed = tuple(name for name in shapes if name not in given and name not in arrays)
        checksum = _checksum(list(filter(None, [files.program, files.parameters, real])))
        ends = (*graph.inputs.values(), *graph.outputs)
        dtype = dtypes.coarsest(graph.types[it].dtype for it in ends if it in graph.types)
        uses[name := _name_of(files.program)] += 1
        name += f".{uses[name]}" if uses[name] > 1 else ""
        jobs.append(Job(name, "default", dtype or "float32", SavedModel(files, real, shapes, guessed, checksum)))
    return jobs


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
