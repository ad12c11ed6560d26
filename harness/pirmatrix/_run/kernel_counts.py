"""Which of the device's kernels a whole run has reached."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from .._data.kernels import ANY_DTYPE
from .._data.results import Cell, KernelsRun


def taken_from(cells: Iterable[Cell], registered: Mapping[str, list[str]]) -> KernelsRun:
    """The cells are left without their own lists, which would be much of a results file.

    A stand-in is not among the `registered` kernels, and so does not count.
    """
    ran: set[tuple[str, str]] = set()
    for cell in cells:
        ran.update(cell.ran)
        cell.ran = []
    pairs = ((name, dtype if dtype in registered[name] else ANY_DTYPE) for name, dtype in ran if name in registered)
    own = (pair for pair in pairs if pair[1] in registered[pair[0]])
    return KernelsRun(sorted(registered), sum(map(len, registered.values())), _by_kernel(own))


def joined(parts: Iterable[KernelsRun | None]) -> KernelsRun | None:
    """Of the shards of one run."""
    given = list(filter(None, parts))
    pairs = ((name, dtype) for part in given for name, dtypes in part.ran.items() for dtype in dtypes)
    return msgspec.structs.replace(given[0], ran=_by_kernel(pairs)) if given else None


def _by_kernel(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for name, dtype in sorted(set(pairs)):
        found[name].append(dtype)
    return dict(found)
