"""From a model's fault to the one operator that shows it, with the inputs that it had in the model."""

import tempfile
from collections.abc import Iterator
from typing import Any

from .._cases.operator_call import OperatorCall
from .._cases.saved.files import read_graph
from .._cases.saved.graph import Graph, Operator
from .._data.case import Case, SavedFiles
from .._data.modes import PIR
from .._data.plan import Job
from .._judging.observations import OpBug
from .._judging.status import is_fault
from .._locating import in_files
from .._locating.search import Location
from .rerun import Rerun

MAX_TRIED = 8
_CONSTANTS = ("full", "full_int_array")
_NOT_ARGUMENTS = ("struct_name", "op_callstack", "op_role", "chunk_id")


def reduced(rerun: Rerun, location: Location) -> Rerun | None:
    """The first suspect that fails by itself in the same mode. It is read from the model as saved in PIR."""
    assert rerun.seen is not None
    with tempfile.TemporaryDirectory() as folder:
        try:
            files = rerun.seen.in_worker(in_files.files_of, folder)
            places = list(_places(read_graph(files.program), location)) if files.ir == "pir" else []
            calls = [rerun.seen.in_worker(_call_at, files, place) for place in places[:MAX_TRIED]]
        except OpBug:
            return None
    for call in filter(None, calls):
        other = Rerun(rerun.runner, Job(call.name, "reduced", rerun.job.dtype, call), rerun.cell.mode)
        if is_fault(other.cell) and other.fault and other.fault.finding.phase == location.difference.phase:
            return other
    return None


def _places(graph: Graph, location: Location) -> Iterator[int]:
    """The n-th operator of a name is the same one in the saved program."""
    for suspect in location.suspects:
        name = location.operators[suspect][0]
        earlier = sum(it == name for it, _ in location.operators[:suspect])
        yield from [place for place, it in enumerate(graph.operators) if it.name.rstrip("_") == name][earlier:][:1]


def _call_at(case: Case, runner: Any, files: SavedFiles, place: int) -> OperatorCall | None:
    """This runs in a worker. Paddle's functions take an operator's operands, and then its attributes."""
    graph = read_graph(files.program)
    operator = graph.operators[place]
    makers = {value: it for it in graph.operators[:place] for value in it.results}
    parts = [
        it for value in operator.operands for it in (makers[value].operands if _is_list(makers, value) else [value])
    ]
    tensors = [it for it in dict.fromkeys(parts) if it in graph.types and not _is_constant(makers, it)]
    trial = in_files.fetch(case, runner, files, PIR, place, tensors)
    arrays = dict(zip(tensors, trial.values.values(), strict=False))
    if not tensors or len(arrays) != len(tensors):
        return None

    def argument(value: str) -> Any:
        if _is_list(makers, value):
            return list(map(argument, makers[value].operands))
        return makers[value].attributes["value"] if _is_constant(makers, value) else arrays.get(value)

    attributes = [value for name, value in operator.attributes.items() if name not in _NOT_ARGUMENTS]
    return OperatorCall(operator.name.rstrip("_"), [*map(argument, operator.operands), *attributes])


def _is_list(makers: dict[str, Operator], value: str) -> bool:
    return value in makers and makers[value].name.endswith(".combine")


def _is_constant(makers: dict[str, Operator], value: str) -> bool:
    return value in makers and makers[value].name in _CONSTANTS and makers[value].attributes.get("shape", [1]) == [1]
