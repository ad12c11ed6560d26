"""What the page's script needs, as compact JSON. `common.js` unpacks it."""

from collections import defaultdict
from typing import Any

import msgspec

from ...._data.causes import CAUSES
from ...._data.results import DERIVATION_MARK, FAILURES, Cell
from ...._data.text import printable
from ...._judging.strength import strength_of
from ... import summary
from ...blockers import Blocker
from ...changes import DIRECTIONS, CellChange
from ...commands import explain_words, repeat_words
from ...coverage import namespace_of
from ...faults import wording
from ...faults.grouping import Fault, Spread
from ...model import EVIDENCE_LEGEND, MISSING, Report, Run
from .meanings import OUTCOME_MEANINGS, STATUS_MEANINGS


class _Pool:
    """Cells repeat one another, so each value is stored once and referred to by its index."""

    def __init__(self) -> None:
        self.indices: dict[bytes, int] = {}

    def __call__(self, value: Any) -> int:
        return self.indices.setdefault(msgspec.json.encode(value), len(self.indices))


def page_data(report: Report) -> str:
    pool, namespaces = _Pool(), op_namespaces(report)
    blockers = list(map(_blockers_by_op, report.runs))
    ops = [
        [
            name,
            _changed_in(report, name),
            pool(namespaces[name]),
            [_op(run, name, by_op[name], pool) for run, by_op in zip(report.runs, blockers, strict=True)],
        ]
        for name in report.op_names
    ]
    data = {
        "runs": list(map(_run, report.runs)),
        "ops": ops,
        "pool": list(map(msgspec.Raw, pool.indices)),
        "modes": report.modes,
        "causes": CAUSES,
        "statuses": STATUS_MEANINGS,
        "outcomes": OUTCOME_MEANINGS,
        "evidence": EVIDENCE_LEGEND,
        "directions": list(DIRECTIONS),
        "directionWords": DIRECTIONS,
        "failures": FAILURES,
        "spreads": {it.name: it.value for it in Spread},
        "missing": MISSING,
        "derivationMark": DERIVATION_MARK,
    }
    return msgspec.json.encode(data).decode()


def op_namespaces(report: Report) -> dict[str, list[str]]:
    """By op: the namespace in its name, and those whose APIs it tests."""
    found = {name: {namespace_of(name)} for name in report.op_names}
    for namespace in (namespace for run in report.runs for namespace in run.results.namespaces):
        for name in found.keys() & {op for ops in namespace.ops.values() for op in ops}:
            found[name].add(namespace.name)
    return {name: sorted(filter(None, namespaces)) for name, namespaces in found.items()}


def pir_alone(run: Run, name: str) -> list[Cell]:
    faults = (it for it in run.faults_by_op.get(name, ()) if it.spread_in(name) is Spread.PIR_ALONE)
    return [cell for fault in faults for cell in fault.cells if cell.op == name]


def _run(run: Run) -> dict[str, Any]:
    return {
        "label": run.label,
        "modes": run.modes,
        "blockers": [[blocker.name, blocker.ops] for blocker in run.blockers],
        "faults": list(map(_fault, run.faults)),
        "migrated": {it.namespace: it.migrated for it in run.coverage},
        "leftOut": {name: why for it in run.coverage for name, why in it.left_out.items()},
        "untested": [name for namespace in run.coverage for name in namespace.untested],
    }


def _fault(fault: Fault) -> dict[str, Any]:
    """With its smallest case in each op, and where it starts there."""
    sightings = {op: fault.in_op(op) for op in fault.ops}
    ops = {
        op: [wording.brief(fault, op), cell_key(it.cell), it.cell.first_difference and it.cell.first_difference.place]
        for op, it in sightings.items()
    }
    return {"origin": fault.origin, "modes": wording.modes(fault), "ops": list(ops.items())}


def cell_key(cell: Cell) -> str:
    """As an address names it."""
    return f"{cell.case}-{cell.dtype}-{cell.mode}"


def _blockers_by_op(run: Run) -> dict[str, list[Blocker]]:
    found = defaultdict(list)
    for blocker in run.blockers:
        for name in blocker.ops:
            found[name].append(blocker)
    return found


def _changed_in(report: Report, name: str) -> list[int]:
    """The runs in which the op's status, or one of its cells, is not as in the run before."""
    statuses = [run.ops[name].status if name in run.ops else None for run in report.runs]
    later = enumerate(report.runs[1:], 1)
    return [index for index, run in later if name in run.changes or statuses[index] != statuses[index - 1]]


def _op(run: Run, name: str, blockers: list[Blocker], pool: _Pool) -> list[Any]:
    changes = run.changes.get(name, [])
    gone = [_missing_cell(change, pool) for change in changes if change.cell is None]
    if name not in run.ops:
        return [pool(None), [], gone]
    op, cells = run.ops[name], run.cells.get(name, [])
    extras: dict[str, dict[str, Any]] = defaultdict(dict)  # by cell id
    for change in changes:
        extras[str(change.key)] |= {"direction": change.direction, "why": printable(change.why)}
    for cell in pir_alone(run, name):
        extras[cell.id]["is_pir_alone"] = True
    for blocker in blockers:
        for cell in _blocked_by(blocker, cells, op.gaps):
            extras[cell.id].setdefault("blockers", []).append(blocker.name)
    verdict = {
        "status": op.status,
        "text": summary.status_with_evidence(op),
        "notes": run.notes(name),
        "causes": op.causes,
        "spread": (spread := run.spread(name)) and spread.name,
    }
    marks = [pool(mark and [mark, str(mark)]) for mark in run.marks(name)]
    return [pool(verdict), marks, [*(_cell(run, cell, extras[cell.id], pool) for cell in cells), *gone]]


def _blocked_by(blocker: Blocker, cells: list[Cell], gaps: list[str]) -> list[Cell]:
    """Those that could not run, or if there are none, those that ran with a stand-in."""
    named = [
        cell
        for cell in cells
        if cell.is_pir and blocker.name in ([it.name for it in cell.kernels] if blocker.kernel else cell.causes)
    ]
    return [cell for cell in named if cell.outcome == "blocked" and cell.dtype not in gaps] or named


def _cell(run: Run, cell: Cell, extras: dict[str, Any], pool: _Pool) -> list[Any]:
    common = msgspec.structs.replace(
        cell, op="", case="", call="", arguments="", findings=[], errors={}, graph=[], compared=None
    )
    findings = [
        pool(msgspec.structs.replace(finding, message=printable(finding.message), detail=printable(finding.detail)))
        for finding in cell.findings
    ]
    fields = msgspec.to_builtins(common) | extras
    fields |= {"is_pir": cell.is_pir, "is_full": strength_of(cell.evidence, cell.causes).is_full}
    fields["commands"] = pool(_commands(run, cell))
    if in_source := run.source_of(cell):
        fields["source"] = printable(in_source)
    fields |= {"starts": printable(str(cell.first_difference))} if cell.first_difference else {}
    case = pool([cell.case, cell.call, bool(cell.occurrence), printable(cell.arguments)])
    return [case, pool(fields), pool(cell.graph), findings, pool(list(cell.errors)), *cell.errors.values()]


def _missing_cell(change: CellChange, pool: _Pool) -> list[Any]:
    key = change.key
    fields = {
        "dtype": key.dtype,
        "mode": key.mode,
        "outcome": MISSING,
        "direction": change.direction,
        "why": change.why,
    }
    return [pool([key.case]), pool(fields), pool([]), [], pool([])]


def _commands(run: Run, cell: Cell) -> list[Any]:
    """So that cells share them, a word that holds a field of the cell becomes a prefix and that field's name."""
    own = {
        cell.op: ("", "op"),
        cell.id: ("", "id"),
        f"--case={cell.case}": ("--case=", "case"),
        f"--dtype={cell.dtype}": ("--dtype=", "dtype"),
        f"--modes={cell.mode}": ("--modes=", "mode"),
        f"--call={cell.call}": ("--call=", "call"),
    }
    commands = {"Repeat": repeat_words, "Explain": explain_words}
    return [
        [name, [own.get(word, word) for word in words(run.file_of(cell), cell)]] for name, words in commands.items()
    ]
