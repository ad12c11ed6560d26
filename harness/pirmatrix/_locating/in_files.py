"""The first operator of a saved program that raises, or whose result differs. Cut copies of the program show it."""

import bisect
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._cases.saved.files import read_graph
from .._cases.saved.graph import Graph
from .._data import dtypes
from .._data.case import Case, SavedFiles
from .._data.modes import LEGACY, PIR
from .._data.traces import Point, Trace, sketch
from .._data.trials import Trial
from .._judging.observations import Observations, OpBug
from . import in_layers
from .search import VANISHES, Location, Search, plotted


def whole_trace(seen: Observations) -> Trace:
    files = seen.in_worker(files_of, "")
    return seen.in_worker(_trace, files, seen.first_mode, None)


def find(search: Search, found: Location) -> None:
    seen = search.seen
    with tempfile.TemporaryDirectory() as folder:
        files = seen.in_worker(files_of, folder)
        graph = read_graph(files.program)
        judge = LEGACY if graph.ir == "legacy" else PIR
        expected = search.recorded if seen.case.parts == "operators" else None
        expected = expected or (seen.in_worker(_trace, files, judge, None) if judge != search.mode else Trace())
        place = _first_with_all_fetched(search, files, expected, found) if search.fault.trial.finished else None
        place = _first_bad_cut(search, files, graph, expected) if place is None else place
    found.operators = [(it.name.rstrip("_"), "") for it in graph.operators]
    if place is None:
        return
    found.suspects, found.difference.op = [place], found.operators[place][0]
    if seen.case.parts == "operators":
        found.note(f"It is operator {place + 1} of {len(graph.operators)}.")
    elif seen.case.parts == "layers":
        layers = [layer for name, layer in in_layers.layers_of_operators(seen) if name == found.difference.op]
        places = [index for index, (name, _) in enumerate(found.operators) if name == found.difference.op]
        found.difference.layer = layers[places.index(place)] if len(layers) == len(places) else ""


def files_of(case: Case, runner: Any, folder: str) -> SavedFiles:
    """This runs in a worker. A case that is no saved model is saved in `folder`."""
    from .._paddle.runners import exporting

    return exporting.files_of(case, runner.place, Path(folder))


def fetch(case: Case, runner: Any, files: SavedFiles, mode: str, count: int, values: Sequence[str]) -> Trial:
    """This runs in a worker: the program's first `count` operators, with these values as its outputs."""
    from .._paddle.runners.exporting import loading_from

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, f"cut{files.suffix}")
        program.write_bytes(read_graph(files.program).cut(count, values))
        trial: Trial = runner.forward(loading_from(case, replace(files, program=program)), mode)
        return trial


def _trace(case: Case, runner: Any, files: SavedFiles, mode: str, count: int | None) -> Trace:
    """Of every operator; or of the first `count`, with only the values that the rest would need."""
    graph = read_graph(files.program)
    makers = {value: place for place, op in enumerate(graph.operators[:count]) for value in _tensors(graph, op.results)}
    later = [value for op in graph.operators[count or 0 :] for value in op.operands]
    # Results that nothing reads, such as batch norm's saved statistics, may be left unwritten.
    needed = {*later, *graph.outputs}
    values = [value for value in makers if value in needed]
    if not values:
        return Trace()
    trial = fetch(case, runner, files, mode, len(graph.operators) if count is None else count, values)
    if not trial.finished:
        return Trace(problem=str(trial.failure))
    arrays = zip(values, trial.values.values(), strict=False)
    return Trace([Point(value, shape=it.shape, value=sketch(it), steps=[makers[value]]) for value, it in arrays])


def _tensors(graph: Graph, values: Sequence[str]) -> list[str]:
    tensors = (it for it in values if it in graph.types and it not in graph.parameters)
    return [it for it in tensors if graph.types[it].dtype in dtypes.NAMES]


def _first_with_all_fetched(search: Search, files: SavedFiles, expected: Trace, found: Location) -> int | None:
    graph = read_graph(files.program)
    try:
        errors = search.errors(search.seen.in_worker(_trace, files, search.mode, None), expected)
    except OpBug:
        return None
    errors.sort(key=lambda pair: pair[0].steps)
    found.difference.errors = plotted((graph.operators[it.steps[0]].name, error) for it, error in errors)
    if any(error > 1 for point, error in errors if point.key in graph.outputs):
        return next(point.steps[0] for point, error in errors if error > 1)
    if errors and search.fault.finding.kind == "value" and not found.difference.pass_:
        found.note(VANISHES)
    return None


def _first_bad_cut(search: Search, files: SavedFiles, graph: Graph, expected: Trace) -> int | None:
    """By halving. A cut keeps the passes that fetching every value would prevent."""

    def is_bad(count: int) -> bool:
        try:
            trace = search.seen.in_worker(_trace, files, search.mode, count)
        except OpBug:
            return not search.fault.trial.finished
        if search.fault.trial.finished:
            return any(error > 1 for _, error in search.errors(trace, expected))
        return bool(trace.problem)

    total = len(graph.operators)
    return bisect.bisect_left(range(1, total), True, key=is_bad) if total and is_bad(total) else None
