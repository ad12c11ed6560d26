"""Making the next baseline from a run and the last one."""

from collections.abc import Sequence

from msgspec.structs import replace

from .._cases.derivations import ONLY_ON_REQUEST
from .._data.results import DERIVATION_MARK, Cell, Results
from .records import Baseline, ByProcessor, CellKey, CellRecord, key_of, record_of
from .rules import Change, compare_cell, matches, needs_avx512, required_ops, with_short_names


def updated(baseline: Baseline, run: Results, only: Sequence[str] = ()) -> Baseline:
    """The run, with what people wrote in the baseline, and with its cells of the ops that the run need not have."""
    required = required_ops(run, baseline, only)
    kept = {key: records for key, records in baseline.cells.items() if key.op not in required}
    cells = kept | {key_of(cell): _renewed(cell, run, baseline) for cell in run.cells}
    if not kept:
        return Baseline(run.build, run.device, run.selection.full, run.seed, run.flags, cells, libraries=run.libraries)
    flags = run.flags if baseline.flags is None else baseline.flags
    return replace(baseline, full=baseline.full or run.selection.full, flags=flags, cells=cells)


def unselected(baseline: Baseline, run: Results, only: Sequence[str] = ()) -> list[CellKey]:
    """The baseline's cells that the run lacks because it did not ask for them. An update would lose them."""
    selection, required = run.selection, required_ops(run, baseline, only)
    filters = with_short_names(selection.ops, run), selection.cases, selection.dtypes, selection.modes
    is_narrower = baseline.full and not selection.full
    with_edges = {
        (cell.op, cell.case.partition(DERIVATION_MARK)[0]) for cell in run.cells if DERIVATION_MARK in cell.case
    }

    def is_unasked_derivation(key: CellKey) -> bool:
        plain, _, what = key.case.partition(DERIVATION_MARK)
        is_default = (key.op, plain) in with_edges and not what.endswith(ONLY_ON_REQUEST)
        return bool(what) and not selection.is_varied and not is_default

    return [
        key
        for key in sorted(baseline.cells.keys() - map(key_of, run.cells))
        if key.op in required and (is_narrower or is_unasked_derivation(key) or not all(map(matches, key, filters)))
    ]


def _renewed(cell: Cell, run: Results, baseline: Baseline) -> ByProcessor:
    key, new, kind = key_of(cell), record_of(cell, run.seed), run.avx512
    old = baseline.cells.get(key, {})
    could_run = {record: not needs_avx512(key, record, run.device) for record in (*old.values(), new)}
    if len(set(could_run.values())) > 1 or len(set(old.values())) > 1:
        # The cell depends on the processor, and so shows which kind an unknown one was.
        old = {could_run[record] if known is None else known: record for known, record in old.items()}
        kind = could_run[new] if kind is None else kind
        return old | {kind: _with_edits(new, old.get(kind))}
    previous = next(iter(old.values()), None)
    if previous and kind is not None and (not kind) in old and bool(previous.compared) == bool(new.compared):
        if compare_cell(cell, run, baseline).change >= Change.KNOWN:
            return dict.fromkeys((False, True), _with_edits(new, previous))
        if kind not in old and baseline.build == run.build:  # nothing differs but the processor
            return old | {kind: new}
    return {kind: _with_edits(new, previous)}


def _with_edits(new: CellRecord, old: CellRecord | None) -> CellRecord:
    """A reason lasts until its cell passes, and an unstable kind while the cell fails."""
    if old is None or new.outcome == "pass" != old.outcome:
        return new
    unstable = old.unstable_kinds if new.faults else set()
    faults = tuple(fault for fault in new.faults if fault.kind not in unstable)
    return new._replace(kinds=tuple(sorted({*new.kinds, *unstable})), faults=faults, reason=old.reason)
