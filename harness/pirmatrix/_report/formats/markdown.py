"""The report for a PR comment or a tracking issue."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from ..._data.modes import mode_title
from ..._data.text import counted, shortened
from .. import markdown_text, summary
from ..fitting import Section, fit
from ..model import EVIDENCE_LEGEND, MISSING, Report, Run

MAX_BYTES = 65_000  # GitHub takes 65,536 characters, and a workflow may add a line
MAX_NAMED_OPS = 8
# What is kept longest, first.
WARNINGS, ANSWER, BLOCKERS, SOURCE, OPEN_OPS, FINDINGS, UNCOVERED, SETTLED_OPS = range(8)
_SETTLED = ("migrated", "absent")


def write(report: Report, file: TextIO) -> None:
    file.write(fit(list(_sections(report)), MAX_BYTES))


def _sections(report: Report) -> Iterator[Section]:
    runs = report.runs
    warnings = [f"> **{_text(run.label)}: {warning}**\n>" for run in runs for warning in run.warnings]
    yield Section(WARNINGS, "warning", "> [!WARNING]", warnings)
    yield _answer(runs)
    for run in runs:
        yield _blockers(run)
    yield Section(ANSWER, "note", "", [report.caveat] if report.caveat else [])
    for run in runs:
        heading = f"### In the source for {_text(run.label)}\n"
        yield Section(ANSWER, "note", heading, list(map(_text, run.source_notes)), joint=" ")
        yield _source(run)

    settled = {name for name in report.op_names if name not in report.changed and runs[0].ops[name].status in _SETTLED}
    differing = f"The status differs for {counted(len(report.changed), 'op')}, in bold.\n\n" if len(runs) > 1 else ""
    open_ops = [name for name in report.op_names if name not in settled]
    title = "Changed and open ops" if report.changed else "Open ops"
    yield _ops(report, OPEN_OPS, "open op", f"### {title}\n\n{differing}", open_ops)
    rest = [name for name in report.op_names if name in settled]
    yield _ops(report, SETTLED_OPS, "migrated or absent op", "### Migrated and absent ops\n\n", rest)
    evidence = "; ".join(f"*{name}*, {meaning}" for name, meaning in EVIDENCE_LEGEND.items())
    yield Section(ANSWER, "note", "", [f"Evidence is in brackets: {evidence}."] if report.op_names else [])

    for run in runs:
        findings = [_finding(group) for group in summary.failure_groups(run.results.cells)]
        yield Section(FINDINGS, "finding", f"### Findings in {_text(run.label)}\n", findings)
    for run in runs:
        names = [_code(name.rpartition(".")[2]) for name in run.results.uncovered]
        yield Section(UNCOVERED, "uncovered function", f"### Not covered in {_text(run.label)}\n", names, joint=", ")


def _answer(runs: Sequence[Run]) -> Section:
    others = ["diverged", "blocked", "unverified", "not covered"]
    others += ["absent"] if any("absent" in run.counts for run in runs) else []
    rows = [
        _row([_text(run.label), f"**{run.score}**", *(str(run.counts.get(key, 0)) for key in others), _text(run.facts)])
        for run in runs
    ]
    lead = f"**{runs[0].headline}.**\n\n" if len(runs) == 1 else ""
    return Section(ANSWER, "run", f"## PIR coverage\n\n{lead}{_head(['Run', 'migrated', *others, 'Scope'])}", rows)


def _blockers(run: Run) -> Section:
    rows = []
    for blocker in run.blockers:
        ops = _some(blocker.ops)
        why = f"{', '.join(blocker.causes)}: {blocker.why}" if blocker.kernel else blocker.why
        rows.append(_row([str(len(blocker.ops)), _code(blocker.name), _text(why), _text(blocker.next_step), ops]))
    head = _head(["Ops", "Kernel or cause", "Why", "Next step", "Holds up"])
    return Section(BLOCKERS, "blocker", f"### Blockers in {_text(run.label)}\n\n{head}", rows)


def _source(run: Run) -> Section:
    rows = [_row([_code(it.name), _text(it.text), _text(it.details), _some(it.ops)]) for it in run.source_rows]
    return Section(SOURCE, "source kernel", _head(["Kernel", "The source says", "Details", "Ops"]), rows)


def _some(ops: Sequence[str]) -> str:
    more = len(ops) - MAX_NAMED_OPS
    return ", ".join(map(_code, ops[:MAX_NAMED_OPS])) + (f" and {more:,} more" if more > 0 else "")


def _ops(report: Report, priority: int, noun: str, heading: str, names: Sequence[str]) -> Section:
    def status(run: Run, name: str) -> str:
        if name not in run.ops:
            return f"*{MISSING}*"
        return ": ".join(filter(None, [summary.status_with_evidence(run.ops[name]), _text(run.notes(name))]))

    runs = report.runs
    alone = runs[0] if len(runs) == 1 else None
    columns = ["Status", *map(mode_title, alone.modes)] if alone else [run.label for run in runs]
    rows = [
        _row(
            [
                f"**{_code(name)}**" if name in report.changed else _code(name),
                *(status(run, name) for run in runs),
                *(str(mark or "-") for mark in (alone.marks(name) if alone else ())),
            ]
        )
        for name in names
    ]
    return Section(priority, noun, heading + _head(["Op", *map(_text, columns)]), rows)


def _finding(group: summary.Group) -> str:
    cell, message = group.cell, group.finding.message.replace("\n  worst", ", worst")
    message += f" {cell.first_difference}" if cell.first_difference else ""
    tags = "; ".join(filter(None, [group.finding.kind, f"evidence: {cell.evidence}", group.extent]))
    return f"- {_code(cell.id)} {_text(message)} ({_text(tags)})" + (f" in {_code(cell.call)}" if cell.call else "")


def _head(columns: Sequence[str]) -> str:
    return f"{_row(columns)}\n|{'---|' * len(columns)}"


def _row(columns: Iterable[str]) -> str:
    return f"| {' | '.join(columns)} |"


def _text(text: str) -> str:
    return markdown_text.escape(shortened(text, 300))


def _code(text: str) -> str:
    return markdown_text.code(shortened(text, 150))
