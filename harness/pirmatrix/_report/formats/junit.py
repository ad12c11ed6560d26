"""The report as JUnit XML: a suite for each run, and a test case for each cell. No tree is built, to spare memory."""

from collections import Counter
from collections.abc import Iterable
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from ..._data.results import Cell
from ..._data.text import counted, printable, shortened
from ..._judging.strength import strength_of
from .. import summary
from ..changes import DIRECTIONS, CellChange
from ..commands import explain_command, repeat_command
from ..coverage import COVERAGE_COLUMNS, coverage_rows, kernel_scores, options_score, unset_options
from ..faults import wording
from ..model import Report, Run

MAX_BLOCKERS, MAX_FAULTS = 100, 1000
_MARKS = {**DIRECTIONS, "worse": "worse than before", "better": "better than before", "different": "changed"}


def write(report: Report, file: TextIO) -> None:
    file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="pirmatrix"{_counts(report.runs)}>\n')
    for number, run in enumerate(report.runs):
        file.write(f"<testsuite{_attributes(name=run.label)}{_counts([run])}>\n")
        file.write(_properties(_of_suite(run, report.caveat) | (_of_changes(run) if number else {})) + "\n")
        package = run.label.replace(".", "_")  # CI systems split a class name at its dots
        if run.warnings:
            error = f"<error{_attributes(message=' '.join(run.warnings), type='incomplete')}/>"
            file.write(_case("the run is complete", f"{package}.pirmatrix", error))
        changes = {change.cell.id: change for change in run.all_changes if change.cell}
        for cell in run.results.cells:
            file.write(_of_cell(run, package, cell, changes.get(cell.id)))
        file.write("</testsuite>\n")
    file.write("</testsuites>\n")


def _counts(runs: Iterable[Run]) -> str:
    tags: Counter[str] = Counter()
    for run in runs:
        tags.update(map(_tag, run.results.cells))
        tags["error"] += bool(run.warnings)
    counts = {"tests": tags.total(), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    return _attributes(**{name: str(count) for name, count in counts.items()}, time="0.0")


def _tag(cell: Cell) -> str:
    if cell.outcome == "pass":
        return ""
    return "failure" if cell.outcome == "mismatch" else "error" if cell.failed else "skipped"


def _of_suite(run: Run, caveat: str) -> dict[str, str]:
    properties = {"summary": " ".join([*run.warnings, run.headline]), "scope": run.facts}
    properties["faults"] = " ".join([f"{wording.headline(run.faults)}.", *run.fault_totals])
    for rank, fault in enumerate(run.faults[:MAX_FAULTS], 1):
        said = f"{fault.origin} {wording.sentence(fault)}. {wording.proof(fault)} {wording.reach(fault)}"
        properties[f"fault.{rank}"] = f"{said} Smallest case: {fault.cell.id}"
    properties |= {status.replace(" ", "-"): str(count) for status, count in run.counts.items()}
    if found := run.coverage:
        for name, *figures in coverage_rows(found):
            properties[f"coverage.{name}"] = ", ".join(map("{} {}".format, figures, COVERAGE_COLUMNS))
        properties |= {f"untested.{it.namespace}": ", ".join(it.untested) for it in found if it.untested}
        properties |= {f"{name}-run": score for name, score in kernel_scores(run.results).items()}
        properties |= {"options-set": score} if (score := options_score(found)) else {}
        properties |= {
            f"unset-options.{it.namespace}": ", ".join(unset_options([it])) for it in found if it.unset_options
        }
    for rank, blocker in enumerate(run.blockers[:MAX_BLOCKERS], 1):
        what = f"{blocker.name} ({', '.join(blocker.causes)})" if blocker.kernel else blocker.name
        ops = f"{counted(len(blocker.ops), 'op')} ({shortened(', '.join(blocker.ops), 300)})"
        properties[f"blocker.{rank}"] = f"{what} blocks {ops}. {blocker.why} Next: {blocker.next_step}"
    if len(run.blockers) > MAX_BLOCKERS:
        properties["blockers-left-out"] = str(len(run.blockers) - MAX_BLOCKERS)
    if caveat and run.blockers:
        properties["note"] = caveat
    if notes := run.source_notes:
        properties["source"] = " ".join(notes)
    return properties | {f"source.{row.name}": f"{row.text} {row.details}" for row in run.source_rows}


def _of_changes(run: Run) -> dict[str, str]:
    """A cell that this run lacks has no test case to mark."""
    gone = {f"change.{it.key}": f"{it.direction}: {it.why}" for it in run.all_changes if not it.cell}
    return {"changes": run.changes_headline} | gone


def _of_cell(run: Run, package: str, cell: Cell, change: CellChange | None) -> str:
    # Of a test that passed, most CI systems show only the name.
    strength, weak = strength_of(cell.evidence, cell.causes), ""
    if cell.outcome == "pass" and not strength.is_full:
        weak = f" ({'unchecked' if strength.is_on_kernel else 'evidence'}: {strength.label})"
    properties = {
        "outcome": cell.outcome,
        "evidence": cell.evidence,
        "op-status": run.ops[cell.op].status,
        "source": run.source_of(cell),
        "causes": ", ".join(cell.causes),
        "origin": ", ".join(dict.fromkeys(it.origin for it in cell.findings if it.origin)),
        "judges": ", ".join(cell.judges),
        "change": f"{change.direction}: {change.why}" if change else "",
    }
    content = _properties({name: value for name, value in properties.items() if value})
    return _case(cell.id + weak, f"{package}.{cell.op}", content + _result(run, cell, change))


def _result(run: Run, cell: Cell, change: CellChange | None) -> str:
    if not (tag := _tag(cell)):
        return ""
    telling = sorted(cell.findings, key=lambda finding: finding.blocks == cell.failed)
    causes = cell.causes or (run.ops[cell.op].causes if cell.outcome == run.ops[cell.op].status else [])
    mark = [_MARKS[change.direction]] if change else []
    lead = f"{cell.outcome} ({'; '.join([*mark, *causes, f'evidence: {cell.evidence}'])})"
    message = f"{lead}: {shortened(summary.in_one_line(telling[0].message), 300)}" if telling else lead
    lines = [f"{finding.kind}: {finding.message}\n{finding.detail}".rstrip() for finding in telling]
    lines += [f"Source: {in_source}"] if (in_source := run.source_of(cell)) else []
    lines += [str(cell.first_difference)] if cell.first_difference else []
    lines += [f"Call: {cell.call}"] if cell.call else []
    if cell.failed:
        results = run.file_of(cell)
        lines += [f"Repeat: {repeat_command(results, cell)}", f"Explain: {explain_command(results, cell)}"]
    text = escape(printable("\n".join(lines)))
    return f"<{tag}{_attributes(message=message, type=cell.outcome)}>{text}</{tag}>"


def _case(name: str, classname: str, content: str) -> str:
    return f"<testcase{_attributes(name=name, classname=classname, time='0')}>{content}</testcase>\n"


def _properties(values: dict[str, str]) -> str:
    members = (f"<property{_attributes(name=name, value=value)}/>" for name, value in values.items())
    return f"<properties>{''.join(members)}</properties>"


def _attributes(**values: str) -> str:
    return "".join(f" {name}={quoteattr(printable(value))}" for name, value in values.items())
