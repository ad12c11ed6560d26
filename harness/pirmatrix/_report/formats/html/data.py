"""What the page's script needs, as compact JSON. `common.js` unpacks it."""

import shlex
from typing import Any

import msgspec

from ...._data.causes import CAUSES
from ...._data.results import FAILURES, Cell
from ...._data.text import printable
from ...._judging.strength import strength_of
from ... import summary
from ...commands import explain_command, repeat_command
from ...model import EVIDENCE_LEGEND, MISSING, Report, Run

# The script fills a cell's fields into commands made for this one. No argument of a real command holds a NUL.
_ANY_CELL = Cell("\0op\0", "\0case\0", "\0dtype\0", "\0mode\0", "pass", "none", [])


class _Pool:
    """Cells repeat one another, so each value is stored once and referred to by its index."""

    def __init__(self) -> None:
        self.indices: dict[bytes, int] = {}

    def __call__(self, value: Any) -> int:
        return self.indices.setdefault(msgspec.json.encode(value), len(self.indices))


def page_data(report: Report) -> str:
    pool = _Pool()
    ops = [[name, name in report.changed, [_op(run, name, pool) for run in report.runs]] for name in report.op_names]
    data = {
        "runs": list(map(_run, report.runs)),
        "ops": ops,
        "pool": list(map(msgspec.Raw, pool.indices)),
        "causes": CAUSES,
        "evidence": EVIDENCE_LEGEND,
        "failures": FAILURES,
        "missing": MISSING,
    }
    return msgspec.json.encode(data).decode()


def _run(run: Run) -> dict[str, Any]:
    return {
        "label": run.label,
        "modes": run.modes,
        "blockers": [[blocker.name, blocker.ops] for blocker in run.blockers],
        "repeat": shlex.split(repeat_command(run.results, _ANY_CELL)),
        "explain": shlex.split(explain_command(run.results, _ANY_CELL)),
    }


def _op(run: Run, name: str, pool: _Pool) -> list[Any] | None:
    if name not in run.ops:
        return None
    op = run.ops[name]
    verdict = {"status": op.status, "text": summary.status_with_evidence(op), "notes": run.notes(name)}
    marks = [pool(mark and [mark, str(mark)]) for mark in run.marks(name)]
    return [pool(verdict), marks, [_cell(run, cell, pool) for cell in run.cells.get(name, ())]]


def _cell(run: Run, cell: Cell, pool: _Pool) -> list[Any]:
    common = msgspec.structs.replace(cell, op="", case="", findings=[], errors={}, graph=[], compared=None)
    findings = [
        pool(msgspec.structs.replace(finding, message=printable(finding.message), detail=printable(finding.detail)))
        for finding in cell.findings
    ]
    fields = msgspec.to_builtins(common) | {"is_full": strength_of(cell.evidence, cell.causes).is_full}
    if in_source := run.source_of(cell):
        fields["source"] = printable(in_source)
    fields |= {"starts": printable(str(cell.first_difference))} if cell.first_difference else {}
    return [pool(cell.case), pool(fields), pool(cell.graph), findings, pool(list(cell.errors)), *cell.errors.values()]
