"""A report's content, worked out once for every format."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from .._data.modes import MODES
from .._data.results import EVIDENCE, SHORT_COMMIT, Cell, OpVerdict, Results, Selection
from .._data.text import counted, listed, printable, shortened, some
from .._judging.status import verdicts
from .._run.merge import merge
from . import source, summary, upgrade
from .blockers import NO_KERNEL_CAVEAT, Blocker, rank_blockers
from .changes import DIRECTIONS, CellChange, changes_between, changes_text, rank_of
from .coverage import NamespaceCoverage, coverage
from .faults import wording
from .faults.grouping import Fault, Spread, distinct_faults

MAX_NAMED = 4
MISSING = "not in this run"
EVIDENCE_LEGEND = {
    "kernel": "Paddle's own kernel ran",
    "stand-in": "Paddle's API, operator and executor ran around a kernel of pirmatrix's",
    "graph": "the program was only built and inspected",
    "none": "no kernel finished and no program was built",
}


@dataclass(frozen=True)
class Run:
    label: str  # distinct within a report
    results: Results  # with a verdict for each op that has a cell
    ops: dict[str, OpVerdict]
    cells: dict[str, list[Cell]]  # by op
    modes: list[str]
    counts: dict[str, int]  # by status, and "not covered"
    blockers: list[Blocker]
    warnings: list[str]  # why the counts are not the whole answer
    changes: dict[str, list[CellChange]]  # by op, since the run before this one. The first run has none
    parts: list[Results]  # the files that were merged into it

    def file_of(self, cell: Cell) -> Results:
        """The file that holds the cell, whose options repeat it."""
        return self._later_parts.get(id(cell), self.parts[0])

    @cached_property
    def _later_parts(self) -> dict[int, Results]:
        return {id(cell): part for part in self.parts[1:] for cell in part.cells}

    @cached_property
    def coverage(self) -> list[NamespaceCoverage]:
        return coverage(self.results)

    @cached_property
    def faults(self) -> list[Fault]:
        return distinct_faults(self.cells)

    @cached_property
    def faults_by_op(self) -> dict[str, list[Fault]]:
        found: dict[str, list[Fault]] = {}
        for fault in self.faults:
            for op in fault.ops:
                found.setdefault(op, []).append(fault)
        return found

    def spread(self, op: str) -> Spread | None:
        """Of the first of its faults that is Paddle's."""
        own = (it.spread_in(op) for it in self.faults_by_op.get(op, ()))
        return min((it for it in own if it is not Spread.NOT_PADDLE), key=lambda it: it.rank, default=None)

    @cached_property
    def ops_by_spread(self) -> dict[Spread, list[str]]:
        """Each op that is wrong under PIR, once."""
        found = {it: [op for op in self.faults_by_op if self.spread(op) is it] for it in list(Spread)[:-2]}
        return {spread: ops for spread, ops in found.items() if ops}

    @cached_property
    def migrated_with_faults(self) -> dict[str, bool]:
        """The migrated ops that are wrong in another mode, each with whether it crashes there."""
        ops = (op for op in self.faults_by_op if self.ops[op].status == "migrated" and self.spread(op))
        return {op: any(cell.outcome == "crash" for cell in self.cells[op]) for op in ops}

    @property
    def fault_totals(self) -> list[str]:
        """Sentences."""
        parts = [f"{len(ops):,} {wording.SPREADS[spread]}" for spread, ops in self.ops_by_spread.items()]
        said = [f"Ops with a fault under PIR: {', '.join(parts)}."] if parts else []
        if migrated := self.migrated_with_faults:
            crashes = f", {sum(migrated.values()):,} of them with a crash" * any(migrated.values())
            said.append(f"Migrated ops with a fault in another mode: {len(migrated):,}{crashes}.")
        return said

    @property
    def all_changes(self) -> list[CellChange]:
        return [change for changes in self.changes.values() for change in changes]

    @property
    def changes_headline(self) -> str:
        """Such as "86 cells changed in 9 ops: 28 regressed, 58 better"."""
        if not (changes := self.all_changes):
            return "No cell changed"
        return f"{counted(len(changes), 'cell')} changed in {counted(len(self.changes), 'op')}: {changes_text(changes)}"

    @property
    def score(self) -> str:
        """Migrated ops, out of those tested that the build has."""
        return f"{self.counts['migrated']}/{len(self.ops) - self.counts.get('absent', 0)}"

    @property
    def totals(self) -> dict[str, str]:
        return summary.status_totals(self.results) | {"not covered": f"{len(self.results.uncovered)} not covered"}

    @property
    def headline(self) -> str:
        _, *others = self.totals.values()
        return ", ".join([f"{self.score} ops migrated{summary.independence_counts(self.results)}", *others])

    @property
    def facts(self) -> str:
        results, chosen = self.results, self.results.selection
        narrowed = {"ops": chosen.ops, "cases": chosen.cases, "dtypes": chosen.dtypes, "modes": chosen.modes}
        return "; ".join(
            [
                counted(len(results.cells), "cell"),
                *([results.build.short_commit] if results.build.commit else []),
                *([f"ops from {some(chosen.ops_paths, MAX_NAMED)}"] if chosen.ops_paths else []),
                *([f"calls from {some(chosen.calls, MAX_NAMED)}, with no reference"] if chosen.calls else []),
                *([f"{counted(len(chosen.lines), 'call')} from --call, with no reference"] if chosen.lines else []),
                *([f"saved models {some(chosen.models, MAX_NAMED)}"] if chosen.models else []),
                *([f"varied {', '.join(chosen.vary)}"] if chosen.vary else []),
                *([f"what the change since {chosen.changed} reaches"] if chosen.changed else []),
                *([] if chosen.variants else ["no gradient variants"]),
                *(["second derivatives"] if chosen.order == 2 else []),
                *([f"against {some(chosen.against, MAX_NAMED)}"] if chosen.against else []),
                *([f"{counted(len(results.refused), 'line')} refused"] if results.refused else []),
                *(f"only {what} {some(names, MAX_NAMED)}" for what, names in narrowed.items() if names),
            ]
        )

    @property
    def upgrade(self) -> str:
        return upgrade.sentence(self.results)

    @property
    def source_notes(self) -> list[str]:
        return source.notes(self.results)

    @property
    def source_rows(self) -> list[source.SourceRow]:
        return source.rows(self.results)

    def source_of(self, cell: Cell) -> str:
        op = self.ops[cell.op]
        return source.of_cell(op, cell, self.results.device) if op.source else ""

    def marks(self, op: str) -> list[summary.Mark | None]:
        """One for each mode."""
        return [summary.mark(self.cells.get(op, ()), mode) for mode in self.modes]

    def notes(self, op: str) -> str:
        is_pir_alone = self.spread(op) is Spread.PIR_ALONE
        return "; ".join(summary.notes(self.ops[op], self.cells.get(op, ()), is_pir_alone))


@dataclass(frozen=True)
class Report:
    runs: list[Run]
    op_names: list[str]  # of all runs, those that most need attention first: worse cells, then other changes
    changed: set[str]  # the ops whose status is not the same in every run. `Run.changes` has the changed cells

    @property
    def modes(self) -> list[str]:
        return _in_order(mode for run in self.runs for mode in run.modes)

    @property
    def caveat(self) -> str:
        lacks_kernel = any("no-kernel" in blocker.causes for run in self.runs for blocker in run.blockers)
        return NO_KERNEL_CAVEAT if lacks_kernel else ""


def build_report(files: Mapping[str, Results]) -> Report:
    """`files` are by name, which tells two runs apart if nothing in them does."""
    merged = merge(files.values())
    parts = [_files_of(run, files) for run in merged]
    runs = list(map(_run, _labels(merged, parts), merged, parts, [None, *merged]))
    statuses: dict[str, list[str]] = {}
    for run in runs:
        for op in run.ops.values():
            statuses.setdefault(op.name, []).append(op.status)
    moved = {name for name, seen in statuses.items() if len(set(seen)) > 1}

    def rank(name: str) -> tuple[bool, int, int, str]:
        shared = [run.changes[name] for run in runs if name in run.changes and len(statuses[name]) == len(runs)]
        direction = min((rank_of(changes[0].direction) for changes in shared), default=len(DIRECTIONS))
        return direction > 0, 0 if name in moved else direction + 1, summary.ATTENTION.index(statuses[name][-1]), name

    names = sorted(statuses, key=rank)
    return Report(runs, names, moved | {name for name, seen in statuses.items() if len(seen) < len(runs)})


def _files_of(run: Results, files: Mapping[str, Results]) -> dict[str, Results]:
    """A merged run holds the very cells of its files."""
    if whole := {name: part for name, part in files.items() if part is run}:
        return whole
    cells = set(map(id, run.cells))
    return {name: part for name, part in files.items() if part.cells and id(part.cells[0]) in cells} or {"": run}


def _joined_selection(selections: Sequence[Selection]) -> Selection:
    """All that any file asked for. A filter stands only if each file had one."""

    def joined(name: str) -> list[str]:
        return list(dict.fromkeys(value for selection in selections for value in getattr(selection, name)))

    if all(selection == selections[0] for selection in selections):
        return selections[0]
    given = ("ops_paths", "calls", "models", "input_shapes", "vary", "against")
    filters = ("ops", "cases", "dtypes", "modes")
    return msgspec.structs.replace(
        selections[0],
        **{name: joined(name) for name in given},
        **{name: joined(name) if all(getattr(it, name) for it in selections) else [] for name in filters},
        lines=[line for lines in dict.fromkeys(tuple(it.lines) for it in selections) for line in lines],
        inputs=next(filter(None, (selection.inputs for selection in selections)), ""),
        order=max(selection.order for selection in selections),
        variants=any(selection.variants for selection in selections),
        generate=max(selection.generate for selection in selections),
        all=any(selection.all for selection in selections),
    )


def _run(label: str, given: Results, files: Mapping[str, Results], earlier: Results | None) -> Run:
    ops, parts = _completed_verdicts(given), list(files.values())
    results = msgspec.structs.replace(
        given,
        ops=list(ops.values()),
        selection=_joined_selection([part.selection for part in parts]),
        refused=list(dict.fromkeys(line for part in parts for line in part.refused)),
    )
    cells = summary.cells_by_op(results.cells)
    return Run(
        label,
        results,
        ops,
        cells,
        _in_order(results.modes),
        summary.status_counts(results) | {"not covered": len(results.uncovered)},
        rank_blockers(results.ops, cells, results.device),
        _warnings(given),
        changes_between(earlier, given) if earlier else {},
        parts,
    )


def _in_order(modes: Iterable[str]) -> list[str]:
    order = {mode: index for index, mode in enumerate(MODES)}
    return sorted(dict.fromkeys(modes), key=lambda mode: order.get(mode, len(order)))


def _completed_verdicts(results: Results) -> dict[str, OpVerdict]:
    """The file's statuses stand. What a sparse file leaves out is read from its cells, but never "migrated"."""
    ops = {op.name: op for op in results.ops}
    pir = summary.cells_by_op(cell for cell in results.cells if cell.is_pir)
    for derived in verdicts(results.cells, results.device):
        op = ops.get(derived.name)
        if op is None:
            status = "unverified" if derived.status == "migrated" else derived.status
            op = msgspec.structs.replace(derived, status=status, causes=[*derived.causes, "no-verdict"])
        evidence = op.evidence
        if evidence == "none" and derived.status == op.status:
            evidence = derived.evidence
        elif evidence == "none" and op.status != "absent" and "missing-shard" not in op.causes:
            evidence = max((cell.evidence for cell in pir[op.name]), key=EVIDENCE.index, default="none")
        ops[op.name] = msgspec.structs.replace(
            op, evidence=evidence, faulty_modes=op.faulty_modes or derived.faulty_modes
        )
    return ops


def _warnings(results: Results) -> list[str]:
    warnings = []
    if not results.complete:
        warnings.append("The run is incomplete: it ended early, so the counts are partial.")
    if results.shards and (missing := results.shards.missing):
        which = f"{shortened(listed(map(str, missing)), 100)} of {results.shards.count}"
        lack = f"shard {which} is" if len(missing) == 1 else f"shards {which} are"
        warnings.append(f"The run is incomplete: {lack} missing, so the counts are partial.")
    if not results.cells:
        warnings.append("The run is empty: it holds no cells.")
    return warnings


def _labels(runs: Sequence[Results], files: Sequence[Mapping[str, Results]]) -> list[str]:
    first_file = {id(run): next(iter(names)) for run, names in zip(runs, files, strict=True)}

    def clean(text: str) -> str:
        return " ".join(printable(text).split())

    differences: Iterable[Callable[[Results], str]] = (
        lambda run: run.build.short_commit,
        lambda run: f"seed {run.seed}",
        lambda run: f"source {run.source.commit[:SHORT_COMMIT] or run.source.path}" if run.source else "",
        lambda run: first_file[id(run)],
    )
    labels = [shortened(clean(summary.title(run)), 120) for run in runs]
    for describe in differences:
        details = [clean(describe(run)) for run in runs]
        alike, still_alike = Counter(labels), Counter(zip(labels, details, strict=True))
        labels = [
            f"{label}, {detail}" if detail and still_alike[label, detail] < alike[label] else label
            for label, detail in zip(labels, details, strict=True)
        ]
    alike = Counter(labels)
    return [f"{label}, run {number}" if alike[label] > 1 else label for number, label in enumerate(labels, 1)]
