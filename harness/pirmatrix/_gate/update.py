"""Making the next baseline from a run and the last one."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from .._data.results import Selection
from .rules import matches
from .standing import CellKey, Snapshot


def updated(baseline: Snapshot, run: Snapshot, only: Sequence[str] = ()) -> Snapshot:
    """The run, with the baseline's reasons, and with its cells of the ops that `only` leaves out."""
    kept = {key: standing for key, standing in baseline.cells.items() if not matches(key.op, only)}
    cells = kept | run.cells
    reasons = {
        key: reason
        for key, reason in baseline.reasons.items()
        if key in cells and (cells[key].outcome != "pass" or baseline.cells[key].outcome == "pass")
    }
    if not kept:
        return dataclasses.replace(run, reasons=reasons)
    avx512 = run.avx512 if run.avx512 == baseline.avx512 else None
    return dataclasses.replace(baseline, avx512=avx512, full=baseline.full or run.full, cells=cells, reasons=reasons)


def unselected(baseline: Snapshot, run: Snapshot, selection: Selection, only: Sequence[str] = ()) -> list[CellKey]:
    """The baseline's cells that the run lacks because it did not ask for them. An update would lose them."""
    filters = selection.ops, selection.cases, selection.dtypes, selection.modes
    return [
        key
        for key in baseline.cells
        if key not in run.cells
        and matches(key.op, only)
        and ((baseline.full and not run.full) or not all(map(matches, key, filters)))
    ]
