"""The baseline file, formats 1 and 2. Cells that are alike share a line, so that it can be reviewed in a diff."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from .._data import dtypes
from .._data.causes import CAUSES
from .._data.errors import UsageError, suggestion
from .._data.files import read_text, write_atomically
from .._data.modes import MODES
from .._data.plan import UNKNOWN_DTYPE
from .._data.results import KINDS, Build, Evidence, Libraries, Outcome, Results
from .._data.results_file import MAX_BYTES, decode, line_of, one_record_a_line
from .._data.text import listed
from .records import CHECKS, Baseline, CellKey, CellRecord, KnownFinding, key_of, merged, record_of
from .rules import shortfalls

SCHEMA = 2
MAX_CELLS = 5_000_000
WHAT = "baseline"
_KNOWN = {
    "mode": MODES,
    "dtype": (*dtypes.NAMES, UNKNOWN_DTYPE),
    "kind": KINDS,
    "check": CHECKS,
    "cause": CAUSES,
}
_Names = Annotated[list[str], Meta(min_length=1)]
_Counts = Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(min_length=3, max_length=3)]


# People edit this file, and an update would drop a misspelt key with all that they wrote under it.
class _Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    op: str
    cases: _Names
    dtypes: _Names
    modes: _Names
    avx512: bool | None = None  # this and `seed` are the file's, unless they are given
    seed: int | None = None
    outcome: Outcome
    evidence: Evidence
    checks: list[str] = []
    kinds: list[str] = []
    causes: list[str] = []
    faults: list[KnownFinding] = []
    compared: _Counts | dict[str, _Counts] | None = None  # by case, if the cases differ
    reason: str | None = None


class _File(Struct, kw_only=True, forbid_unknown_fields=True):
    schema: int = SCHEMA
    build: Build = Build()
    device: str
    avx512: bool | Literal["both"] | None = None
    flags: dict[str, str] | None = None
    libraries: Libraries | UnsetType = UNSET
    seed: int = 0
    full: bool = False
    expected: list[_Entry]


class _AnnotatedCell(Struct):
    reason: str = ""


class _Either(Struct):
    """Enough to tell a results file from a baseline, and the reasons that someone wrote into its cells."""

    cells: list[_AnnotatedCell] | None = None


def read_baseline(path: Path) -> Baseline:
    """From a baseline file or a results file."""
    text = read_text(path, MAX_BYTES).encode()
    annotated = decode(path, text, _Either, WHAT, SCHEMA).cells
    if annotated is None:
        return _expanded(path, text, decode(path, text, _File, WHAT, SCHEMA))
    run = decode(path, text, Results, WHAT)
    baseline = baseline_of(run)
    for index, (cell, note) in enumerate(zip(run.cells, annotated, strict=True)):
        records = baseline.cells[key_of(cell)]
        record = records[run.avx512] = records[run.avx512]._replace(reason=note.reason)
        if problem := _unknown_value([cell.mode], [cell.dtype], record):
            raise UsageError(f"{path}:{line_of(text, 'cells', index)}: {problem}")
    return baseline


def baseline_of(run: Results) -> Baseline:
    cells = {key_of(cell): {run.avx512: record_of(cell, run.seed)} for cell in run.cells}
    return Baseline(
        run.build, run.device, run.selection.full, run.seed, run.flags, cells, list(shortfalls(run)), run.libraries
    )


def check_baseline(path: Path, baseline: Baseline, device: str, *, must_be_whole: bool = True) -> None:
    if baseline.device.lower() != device.lower():
        raise UsageError(f"{path} is a baseline for {baseline.device}, and this run is on {device}")
    if must_be_whole and baseline.shortfalls:
        raise UsageError(f"{path} cannot be a baseline, since {listed(baseline.shortfalls)}")


def write_baseline(path: Path, baseline: Baseline) -> None:
    processors = {kind for records in baseline.cells.values() for kind in records}
    avx512: Any = None if None in processors else "both" if len(processors) > 1 else any(processors)
    rows = []
    for key, records in baseline.cells.items():
        is_shared = len(records) > 1 and len(set(records.values())) == 1
        for kind, record in {avx512: next(iter(records.values()))}.items() if is_shared else records.items():
            rows.append((key.op, (key.case,), (key.dtype,), (key.mode,), None if kind == avx512 else kind, record))
    file = _File(
        build=baseline.build,
        device=baseline.device,
        avx512=avx512,
        flags=baseline.flags and dict(sorted(baseline.flags.items())),
        libraries=baseline.libraries or UNSET,
        seed=baseline.seed,
        full=baseline.full,
        expected=_entries(rows, baseline.seed),
    )
    write_atomically(path, one_record_a_line(file))


def _expanded(path: Path, text: bytes, file: _File) -> Baseline:
    if sum(len(entry.cases) * len(entry.dtypes) * len(entry.modes) for entry in file.expected) > MAX_CELLS:
        raise UsageError(f"{path}: describes more than the limit of {MAX_CELLS:,} cells")

    def refusal(index: int, problem: str) -> UsageError:
        return UsageError(f"{path}:{line_of(text, 'expected', index)}: {problem}")

    baseline = Baseline(file.build, file.device, file.full, file.seed, file.flags, libraries=file.libraries or {})
    baseline.shortfalls = [] if file.expected else ["it is empty: it has no entries"]
    processors = [False, True] if file.avx512 == "both" else [file.avx512]
    seen: dict[tuple[CellKey, bool | None], CellRecord] = {}
    for index, entry in enumerate(file.expected):
        common = _record(entry, file.seed)
        if problem := _unknown_value(entry.modes, entry.dtypes, common):
            raise refusal(index, problem)
        for key in itertools.starmap(CellKey, itertools.product([entry.op], entry.cases, entry.dtypes, entry.modes)):
            counts = entry.compared.get(key.case) if isinstance(entry.compared, dict) else entry.compared or ()
            if counts is None:
                raise refusal(index, f'"compared" has no counts for the case {key.case!r}')
            record = common._replace(compared=counts)
            earlier = seen.get((key, entry.avx512), record)
            if earlier._replace(reason=record.reason) != record:
                raise refusal(index, f"{key} is also in an earlier entry, which says otherwise")
            seen[key, entry.avx512] = record if record.reason else earlier
    for (key, kind), record in sorted(seen.items(), key=lambda item: item[0][1] is not None):  # a named processor wins
        baseline.cells.setdefault(key, {}).update(dict.fromkeys(processors if kind is None else [kind], record))
    return baseline


def _record(entry: _Entry, seed: int) -> CellRecord:
    faults = merged(
        replace(fault, subjects=(subject,) if subject else ())
        for fault in entry.faults
        for subject in fault.subjects or [""]
    )
    all_kinds = entry.kinds + [fault.kind for fault in faults]
    checks, kinds, causes = (tuple(sorted(set(names))) for names in (entry.checks, all_kinds, entry.causes))
    seed = seed if entry.seed is None else entry.seed
    return CellRecord(entry.outcome, entry.evidence, checks, kinds, causes, faults, (), seed, entry.reason or "")


def _unknown_value(modes: Sequence[str], dtype_names: Sequence[str], record: CellRecord) -> str:
    if "op-bug" in record.causes or record.outcome == "not-run":
        dtype_names = ()  # the cell is named after the op's inputs, whose dtype may be the very bug
    given = modes, dtype_names, record.kinds, record.checks, record.causes
    for (what, known), names in zip(_KNOWN.items(), given, strict=True):
        for name in names:
            if name not in known:
                return f"unknown {what} {name!r}.{suggestion(name, known)}"
    return ""


def _entries(rows: list[Any], seed: int) -> list[_Entry]:
    for column in (3, 2):  # join rows that differ only in mode, then in dtype
        joined: dict[Any, list[str]] = defaultdict(list)
        for row in rows:
            joined[row[:column], row[column + 1 :]] += row[column]
        rows = [(*before, tuple(sorted(names)), *after) for (before, after), names in joined.items()]
    counts: dict[Any, dict[str, Any]] = defaultdict(dict)  # then in case, and in what each case compared
    for op, (case,), dtype_names, modes, avx512, record in sorted(rows, key=lambda row: (*row[:4], bool(row[4]))):
        counts[op, dtype_names, modes, avx512, record._replace(compared=()), bool(record.compared)][case] = (
            record.compared
        )
    entries = []
    for (op, dtype_names, modes, avx512, record, _), by_case in counts.items():
        distinct = set(by_case.values())
        fields = record._asdict() | {"op": op, "cases": list(by_case), "dtypes": dtype_names, "modes": modes}
        fields |= {
            "avx512": avx512,
            "seed": record.seed if record.seed != seed and any(distinct) else None,
            "faults": _joined(record.faults),
            "compared": by_case if len(distinct) > 1 else distinct.pop() or None,
            "reason": record.reason or ("" if record.failed else None),  # an empty one is a place to write one
        }
        entries.append(msgspec.convert(fields, _Entry))
    return sorted(entries, key=lambda entry: (entry.op, entry.cases, entry.dtypes, entry.modes))


def _joined(faults: Iterable[KnownFinding]) -> list[KnownFinding]:
    subjects: dict[tuple[KnownFinding, bool], tuple[str, ...]] = defaultdict(tuple)
    for fault in faults:
        subjects[replace(fault, subjects=()), bool(fault.subjects)] += fault.subjects
    return [replace(fault, subjects=names) for (fault, _), names in subjects.items()]
