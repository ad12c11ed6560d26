"""Faults, blockers and APIs, in the groups that the page shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...._data.modes import DYNAMIC, LEGACY
from ...._data.results import Cell
from ...._judging.status import is_fault
from ...blockers import Blocker
from ...coverage import NamespaceCoverage

COVERAGE_COLUMNS = ("tested", "compared", "migrated")
COVERAGE_LEGEND = "Compared: Paddle's own kernels ran under PIR, and their values were checked."


def faults_by_reach(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """One op's faulty cells, by which modes are wrong in the same case and dtype."""
    faults = [cell for cell in cells if is_fault(cell)]
    outside: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells if faults else ():
        # An op's further modes may run on PIR too, so they neither clear it nor share its blame.
        if not cell.is_pir and (cell.is_model or cell.mode in (DYNAMIC, LEGACY)):
            outside[cell.job_id].append(cell)
    found: dict[str, list[Cell]] = defaultdict(list)
    for cell in faults:
        others = outside[cell.job_id]
        if not cell.is_pir:
            reach = "other_modes"
        elif not any(map(is_fault, others)):
            reach = "pir_alone" if others else "pir_uncompared"
        else:
            reach = "some_modes" if any(it.outcome == "pass" for it in others) else "every_mode"
        found[reach].append(cell)
    return found


def by_sentence(blockers: Iterable[Blocker]) -> dict[str, list[Blocker]]:
    """Blockers under the reason and next step that they share."""
    found: dict[str, list[Blocker]] = defaultdict(list)
    for blocker in blockers:
        found[f"{', '.join(blocker.causes)}: {blocker.why} Next: {blocker.next_step}"].append(blocker)
    return found


def coverage_rows(found: Sequence[NamespaceCoverage]) -> list[list[str]]:
    """A namespace, and n/m for each of `COVERAGE_COLUMNS`. The last row is for all of them."""
    counts = {it.namespace: (it.total, it.tested, it.compared, it.migrated) for it in found}
    rows = [*counts.items(), ("All", tuple(map(sum, zip(*counts.values(), strict=True))))]
    return [[name, *(f"{count}/{total}" for count in parts)] for name, (total, *parts) in rows]


def left_out(found: Iterable[NamespaceCoverage]) -> dict[str, list[str]]:
    """The APIs that are not counted, by reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for namespace in found:
        for name, why in namespace.left_out.items():
            names[why].append(name)
    return names
