"""The ops: a row for each in a small report, and lists of names in a large one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...._data.modes import mode_title
from ...._data.text import counted
from ... import summary
from ...changes import changes_text
from ...fitting import Section
from ...model import EVIDENCE_LEGEND, MISSING, Report, Run
from .parts import ANSWER, OPEN_OPS, SETTLED_OPS, by_namespace, code, head, row, text

_SETTLED = ("migrated", "absent")


def one_by_one(report: Report) -> Iterator[Section]:
    runs = report.runs
    changed = report.changed.union(*(run.changes for run in runs))
    settled = {name for name in report.op_names if name not in changed and runs[0].ops[name].status in _SETTLED}
    differing = f"The status differs for {counted(len(report.changed), 'op')}, in bold.\n\n" if len(runs) > 1 else ""
    heading = f"### {'Changed and open ops' if changed else 'Open ops'}\n\n{differing}"
    yield _table(report, OPEN_OPS, "open op", heading, [name for name in report.op_names if name not in settled])
    rest = [name for name in report.op_names if name in settled]
    yield _table(report, SETTLED_OPS, "migrated or absent op", "### Migrated and absent ops\n\n", rest)
    evidence = "; ".join(f"*{name}*, {meaning}" for name, meaning in EVIDENCE_LEGEND.items())
    yield Section(ANSWER, "note", "", [f"Evidence is in brackets: {evidence}."] if report.op_names else [])


def by_status(report: Report) -> Iterator[Section]:
    """Ops with the same status in each run share a list."""
    lists: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in report.op_names:
        lists[tuple(_brief_status(report, run, name) for run in report.runs)].append(name)

    def rank(statuses: tuple[str, ...]) -> tuple[int, int]:
        last = report.runs[-1].ops.get(lists[statuses][0])
        return summary.ATTENTION.index(last.status) if last else len(summary.ATTENTION), -len(lists[statuses])

    order = text(" → ".join(run.label for run in report.runs))
    yield Section(ANSWER, "note", "", ["### Ops by status" + f"\n\nIn the order {order}." * (len(report.runs) > 1)])
    for statuses in sorted(lists, key=rank):
        names, last = lists[statuses], report.runs[-1].ops.get(lists[statuses][0])
        heading = f"#### {text(' → '.join(statuses))}: {counted(len(names), 'op')}"
        if last and last.status in _SETTLED:
            yield by_namespace(SETTLED_OPS, "migrated or absent op", heading, names)
        else:
            yield by_namespace(OPEN_OPS, "open op", heading, names)


def _brief_status(report: Report, run: Run, name: str) -> str:
    """A single run has room to say why."""
    if (op := run.ops.get(name)) is None:
        return MISSING
    why = summary.independence(op) if op.status == "migrated" else ", ".join(op.causes[:1])
    return op.status + (f" ({why})" if why and len(report.runs) == 1 else "")


def _table(report: Report, priority: int, noun: str, heading: str, names: Sequence[str]) -> Section:
    def status(run: Run, name: str) -> str:
        said = f"*{MISSING}*"
        if name in run.ops:
            said = ": ".join(filter(None, [summary.status_with_evidence(run.ops[name]), text(run.notes(name))]))
        return said + (f". **Cells: {changes_text(run.changes[name])}**" if name in run.changes else "")

    runs = report.runs
    alone = runs[0] if len(runs) == 1 else None
    columns = ["Status", *map(mode_title, alone.modes)] if alone else [run.label for run in runs]
    rows = [
        row(
            [
                f"**{code(name)}**" if name in report.changed else code(name),
                *(status(run, name) for run in runs),
                *(str(mark or "-") for mark in (alone.marks(name) if alone else ())),
            ]
        )
        for name in names
    ]
    return Section(priority, noun, heading + head(["Op", *map(text, columns)]), rows)
