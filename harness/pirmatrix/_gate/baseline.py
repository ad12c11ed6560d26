"""The baseline file, format 1. Cells that stand alike share a line, so that it can be reviewed in a diff."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from .._data.errors import UsageError
from .._data.files import read_text, write_atomically
from .._data.results import Build, Evidence, Outcome, Results
from .._data.results_file import MAX_BYTES, decode, line_of, one_record_a_line
from .rules import shortfalls
from .standing import CellKey, Snapshot, Standing, snapshot_of

SCHEMA = 1
MAX_CELLS = 5_000_000
WHAT = "baseline"


# People edit this file, and an update would drop a misspelt key with all that they wrote under it.
class _Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    op: str
    cases: list[str]
    dtypes: list[str]
    modes: list[str]
    outcome: Outcome
    evidence: Evidence
    checks: list[str] = []
    kinds: list[str] = []
    causes: list[str] = []
    reason: str | None = None


class _File(Struct, kw_only=True, forbid_unknown_fields=True):
    schema: int = SCHEMA
    build: Build = Build()
    device: str
    avx512: bool | None = None
    full: bool = False
    expected: list[_Entry]


class _AnnotatedCell(Struct):
    reason: str = ""


class _Either(Struct):
    """Enough to tell a results file from a baseline, and the reasons that someone wrote into its cells."""

    cells: list[_AnnotatedCell] | None = None


def read_baseline(path: Path) -> tuple[Snapshot, list[str]]:
    """A baseline or a results file, and for a results file, what keeps it from being a whole run."""
    text = read_text(path, MAX_BYTES)
    annotated = decode(path, text, _Either, WHAT, SCHEMA).cells
    if annotated is None:
        return _expanded(path, text, decode(path, text, _File, WHAT, SCHEMA)), []
    results = decode(path, text, Results, WHAT)
    snapshot = snapshot_of(results)
    reasons = {key: cell.reason for key, cell in zip(snapshot.cells, annotated, strict=False) if cell.reason}
    return dataclasses.replace(snapshot, reasons=reasons), list(shortfalls(results)) if results.cells else []


def write_baseline(path: Path, snapshot: Snapshot) -> None:
    file = _File(
        build=snapshot.build,
        device=snapshot.device,
        avx512=snapshot.avx512,
        full=snapshot.full,
        expected=_entries(snapshot),
    )
    write_atomically(path, one_record_a_line(file))


def _expanded(path: Path, text: str, file: _File) -> Snapshot:
    if sum(len(entry.cases) * len(entry.dtypes) * len(entry.modes) for entry in file.expected) > MAX_CELLS:
        raise UsageError(f"{path}: describes more than the limit of {MAX_CELLS:,} cells")
    snapshot = Snapshot(file.build, file.device, file.avx512, file.full, {})
    for index, entry in enumerate(file.expected):
        checks, kinds, causes = (tuple(sorted(set(names))) for names in (entry.checks, entry.kinds, entry.causes))
        standing = Standing(entry.outcome, entry.evidence, checks, kinds, causes)
        for key in itertools.starmap(CellKey, itertools.product([entry.op], entry.cases, entry.dtypes, entry.modes)):
            if snapshot.cells.setdefault(key, standing) != standing:
                line = line_of(text, "expected", index)
                raise UsageError(f"{path}:{line}: {key} is also in an earlier entry, which says otherwise")
            if entry.reason:
                snapshot.reasons[key] = entry.reason
    return snapshot


def _entries(snapshot: Snapshot) -> list[_Entry]:
    rows: list[tuple[Any, ...]] = [
        (key.op, (key.case,), (key.dtype,), (key.mode,), standing, snapshot.reasons.get(key, ""))
        for key, standing in snapshot.cells.items()
    ]
    for column in (3, 2, 1):  # join rows that differ only in mode, then in dtype, then in case
        joined: dict[Any, list[str]] = defaultdict(list)
        for row in rows:
            joined[row[:column], row[column + 1 :]] += row[column]
        rows = [(*before, tuple(sorted(names)), *after) for (before, after), names in joined.items()]
    return [_entry(*row) for row in sorted(rows)]


def _entry(op: str, cases: Any, dtypes: Any, modes: Any, standing: Standing, reason: str) -> _Entry:
    # A failure gets an empty reason, as a place to write one.
    fields = {"op": op, "cases": cases, "dtypes": dtypes, "modes": modes, **standing._asdict()}
    return msgspec.convert(fields | {"reason": reason or ("" if standing.failed else None)}, _Entry)
