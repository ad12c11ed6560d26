"""What the gate remembers of a run: for each cell, only what stays the same from one run to the next."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

from .._data.results import (
    FAILURES,
    NOT_FINITE,
    Build,
    Cell,
    Evidence,
    Finding,
    Libraries,
    Outcome,
    Phase,
)
from .._judging.judges import JUDGES

GRADIENTS = "gradients"
# Each with what the gate says when it is lost.
CHECKS = {GRADIENTS: "its gradients are no longer checked"} | {it.name: it.loss for it in JUDGES if it.loss}
MAX_SIGNATURE = 100
# Addresses, paths, file:line and numbers, such as the one that ends a generated name.
_VARYING = re.compile(r"0x\w+|\S*/\S*|\w+\.\w+:\d+|-?\b(nan|inf)\b|-?\d+(\.\d+)?(e[-+]?\d+)?(?![a-z\d])")


class CellKey(NamedTuple):
    op: str
    case: str
    dtype: str
    mode: str

    def __str__(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}-{self.mode}]"


class KnownFinding(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A finding without its noise. In memory it has one subject at most; the file joins those that are alike."""

    kind: str
    phase: Phase = "forward"
    subjects: tuple[str, ...] = ()
    raises: str = ""
    blocks: bool = False  # no fault, but without a record its kind would be accepted in any form
    variants: tuple[str, ...] = ()  # none: all of them
    error: Annotated[float, Meta(gt=0)] | None = None  # rounded down to a power of ten, as is `wrong`
    wrong: Annotated[int, Meta(gt=0)] | None = None

    @property
    def identity(self) -> tuple[object, ...]:
        return self.kind, self.phase, self.subjects, self.raises, self.blocks


class CellRecord(NamedTuple):
    outcome: Outcome
    evidence: Evidence
    checks: tuple[str, ...] = ()  # GRADIENTS if its backward was tried, and the judges other than modes
    kinds: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    faults: tuple[KnownFinding, ...] = ()
    compared: tuple[int, ...] = ()  # outputs, gradients and elements. An older file has neither these nor faults
    seed: int = 0
    reason: str = ""

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def unstable_kinds(self) -> set[str]:
        """Those that someone listed with no fault, to have them accepted in any form."""
        return set(self.kinds) - {fault.kind for fault in self.faults} if self.failed and self.compared else set()

    def __str__(self) -> str:
        kinds = [kind for kind in self.kinds if kind != self.outcome]
        why = ", ".join(kinds if self.failed else self.causes if self.outcome != "pass" else ())
        return f"{self.outcome} ({why})" if why else self.outcome


ByProcessor = dict[bool | None, CellRecord]  # by whether it had AVX-512; None: unknown, or the machines differed


class Baseline(Struct):
    build: Build
    device: str
    full: bool = False
    seed: int = 0
    flags: dict[str, str] | None = None
    cells: dict[CellKey, ByProcessor] = {}
    shortfalls: list[str] = []  # why it is not a whole run
    libraries: Libraries = {}


def key_of(cell: Cell) -> CellKey:
    return CellKey(cell.op, cell.case, cell.dtype, cell.mode)


def record_of(cell: Cell, seed: int) -> CellRecord:
    checks = {cell.against, *cell.judges, *([] if cell.backward in (None, "not-run") else [GRADIENTS])}
    return CellRecord(
        cell.outcome,
        cell.evidence,
        tuple(sorted(checks.intersection(CHECKS))),
        tuple(sorted({finding.kind for finding in cell.findings})),
        tuple(sorted(set(cell.causes) - {"flaky", "not-compared"})),
        merged(map(fault_of, cell.findings)) if cell.failed and cell.compared else (),
        astuple(cell.compared) if cell.compared else (),
        seed,
    )


def fault_of(finding: Finding) -> KnownFinding:
    if finding.blocks:
        return KnownFinding(finding.kind, blocks=True)
    error = finding.error
    return KnownFinding(
        finding.kind,
        finding.phase,
        (finding.subject,) if finding.subject else (),
        _signature(finding.got) if finding.kind in ("exception", "op-bug") else "",
        variants=tuple(sorted(finding.variants)),
        error=float(f"1e{exponent(min(error, NOT_FINITE))}") if error else None,
        wrong=10 ** exponent(finding.wrong) if error and finding.wrong else None,
    )


def merged(faults: Iterable[KnownFinding]) -> tuple[KnownFinding, ...]:
    """Sorted, and one of each identity. Crashes that differ in their signal are one fault."""
    found: dict[object, KnownFinding] = {}
    for fault in faults:
        first = found.get(fault.identity, fault)
        variants = {*first.variants, *fault.variants} if first.variants and fault.variants else ()
        found[fault.identity] = replace(first, variants=tuple(sorted(variants)))
    return tuple(sorted(found.values(), key=lambda fault: fault.identity))


def exponent(number: float) -> int:
    return Decimal(str(number)).adjusted()  # log10 rounds up just below a power of ten


def _signature(error: str) -> str:
    words = " ".join(error.partition("[Hint:")[0].split())[: 10 * MAX_SIGNATURE]
    return re.sub(r"#(, ?#)+", "#", _VARYING.sub("#", words))[:MAX_SIGNATURE].strip()
