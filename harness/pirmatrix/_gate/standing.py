"""What the gate remembers of a run: for each cell, only what holds from one run and machine to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .._data.results import FAILURES, Build, Cell, Evidence, Outcome, Results

GRADIENTS, REFERENCE = "gradients", "reference"


class CellKey(NamedTuple):
    op: str
    case: str
    dtype: str
    mode: str

    def __str__(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}-{self.mode}]"


class Standing(NamedTuple):
    outcome: Outcome
    evidence: Evidence
    checks: tuple[str, ...] = ()  # GRADIENTS if its backward was tried, REFERENCE if a reference judged it
    kinds: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    def __str__(self) -> str:
        kinds = [kind for kind in self.kinds if kind != self.outcome]
        why = ", ".join(kinds if self.failed else self.causes if self.outcome != "pass" else ())
        return f"{self.outcome} ({why})" if why else self.outcome


@dataclass(frozen=True)
class Snapshot:
    build: Build
    device: str
    avx512: bool | None
    full: bool
    cells: dict[CellKey, Standing]
    reasons: dict[CellKey, str] = field(default_factory=dict)


def key_of(cell: Cell) -> CellKey:
    return CellKey(cell.op, cell.case, cell.dtype, cell.mode)


def snapshot_of(results: Results) -> Snapshot:
    cells = {key_of(cell): _standing(cell) for cell in results.cells}
    return Snapshot(results.build, results.device, results.avx512, results.selection.full, cells)


def _standing(cell: Cell) -> Standing:
    checks = {GRADIENTS: cell.backward not in (None, "not-run"), REFERENCE: cell.against == REFERENCE}
    return Standing(
        cell.outcome,
        cell.evidence,
        tuple(name for name, was_made in checks.items() if was_made),
        tuple(sorted({finding.kind for finding in cell.findings})),
        tuple(sorted(set(cell.causes) - {"flaky"})),
    )
