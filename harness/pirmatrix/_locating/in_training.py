"""The first step of training that differs, and the first parameter that it changes otherwise."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .._data import history, tree
from .._judging.findings import DetailedFinding
from .._judging.tolerance import deviation
from .search import Location, Search


def find(search: Search, faults: Iterable[DetailedFinding], found: Location) -> None:
    """A step's loss comes before its change of the parameters."""
    wrong = []
    for place, fault in enumerate(faults):
        name = fault.subject.path.removeprefix(f"{tree.OUT}['").removesuffix("']") if fault.subject else ""
        if (name == history.LOSS or name.startswith(history.CHANGE)) and (step := _first_step(search, fault)):
            wrong.append((step, place, "" if name == history.LOSS else name.removeprefix(history.CHANGE)))
    if wrong:
        found.difference.step, _, found.difference.parameter = min(wrong)


def _first_step(search: Search, fault: DetailedFinding) -> int:
    tensor = fault.subject and fault.trial.tensor(fault.subject)
    if not tensor or tensor.value is None or fault.target is None or tensor.value.shape != fault.target.value.shape:
        return 0
    for step in range(len(tensor.value)):
        error = np.array(np.broadcast_to(fault.target.error, tensor.value.shape))
        error[step + 1 :] = np.inf
        if deviation(
            tensor.value, replace(fault.target, error=error), search.seen.case.precision, search.tolerance
        ).wrong:
            return step + 1
    return 0
