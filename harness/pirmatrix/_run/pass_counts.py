"""Which of the Predictor's passes a run has put to work."""

from collections.abc import Iterable, Mapping, Sequence

from .._data.results import Cell


def taken_from(cells: Sequence[Cell]) -> dict[str, bool]:
    """The cells are left without their own, which would be much of a results file."""
    found = joined(cell.passes for cell in cells)
    for cell in cells:
        cell.passes = {}
    return found


def joined(parts: Iterable[Mapping[str, bool]]) -> dict[str, bool]:
    return dict(sorted({item for part in parts for item in part.items()}))  # True comes last, and stays
