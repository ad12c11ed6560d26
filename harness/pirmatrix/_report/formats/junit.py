"""The report as JUnit XML: a suite for each run, and a test case for each cell."""

import io
from typing import TextIO

from junitparser import Error, Failure, JUnitXml, Properties, Property, Skipped, TestCase, TestSuite

from ..._data.results import Cell
from ..._data.text import counted, printable, shortened
from ..._judging.strength import strength_of
from ..commands import explain_command, repeat_command
from ..model import Report, Run

MAX_BLOCKERS = 100


def write(report: Report, file: TextIO) -> None:
    document = JUnitXml("pirmatrix")
    for run in report.runs:
        document.append(_suite(run, report.caveat))
    document.update_statistics()
    data = io.BytesIO()
    document.write(data)
    file.write(data.getvalue().decode() + "\n")


def _suite(run: Run, caveat: str) -> TestSuite:
    properties = {"summary": " ".join([*run.warnings, run.headline]), "scope": run.facts}
    properties |= {status.replace(" ", "-"): str(count) for status, count in run.counts.items()}
    for rank, blocker in enumerate(run.blockers[:MAX_BLOCKERS], 1):
        what = f"{blocker.name} ({', '.join(blocker.causes)})" if blocker.kernel else blocker.name
        holds = f"{counted(len(blocker.ops), 'op')} ({shortened(', '.join(blocker.ops), 300)})"
        properties[f"blocker.{rank}"] = f"{what} holds up {holds}. {blocker.why} Next: {blocker.next_step}"
    if len(run.blockers) > MAX_BLOCKERS:
        properties["blockers-left-out"] = str(len(run.blockers) - MAX_BLOCKERS)
    if caveat and run.blockers:
        properties["note"] = caveat
    if notes := run.source_notes:
        properties["source"] = " ".join(notes)
    properties |= {f"source.{row.name}": f"{row.text} {row.details}" for row in run.source_rows}

    suite = TestSuite(run.label)
    suite.append(_properties(properties))
    package = run.label.replace(".", "_")  # CI systems split a class name at its dots
    if run.warnings:
        case = TestCase("the run is complete", f"{package}.pirmatrix", 0)
        case.append(Error(" ".join(run.warnings), "incomplete"))
        suite.append(case)
    for cell in run.results.cells:
        suite.append(_case(run, package, cell))
    return suite


def _case(run: Run, package: str, cell: Cell) -> TestCase:
    # Of a test that passed, most CI systems show only the name.
    strength, weak = strength_of(cell.evidence, cell.causes), ""
    if cell.outcome == "pass" and not strength.is_full:
        weak = f" ({'unchecked' if strength.is_on_kernel else 'evidence'}: {strength.label})"
    case = TestCase(printable(cell.id + weak), printable(f"{package}.{cell.op}"), 0)
    properties: dict[str, str] = {
        "outcome": cell.outcome,
        "evidence": cell.evidence,
        "op-status": run.ops[cell.op].status,
    }
    if in_source := run.source_of(cell):
        properties["source"] = in_source
    lists = {"causes": cell.causes, "judges": cell.judges}
    case.append(_properties(properties | {name: ", ".join(values) for name, values in lists.items() if values}))
    if cell.outcome == "pass":
        return case

    telling = sorted(cell.findings, key=lambda finding: finding.blocks == cell.failed)
    causes = cell.causes or (run.ops[cell.op].causes if cell.outcome == run.ops[cell.op].status else [])
    lead = f"{cell.outcome} ({'; '.join([*causes, f'evidence: {cell.evidence}'])})"
    message = f"{lead}: {shortened(' '.join(telling[0].message.split()), 300)}" if telling else lead
    kind = Failure if cell.outcome == "mismatch" else Error if cell.failed else Skipped
    result = kind(printable(message), cell.outcome)
    lines = [f"{finding.kind}: {finding.message}\n{finding.detail}".rstrip() for finding in telling]
    lines += [f"Source: {in_source}"] if in_source else []
    lines += [str(cell.first_difference)] if cell.first_difference else []
    lines += [f"Call: {cell.call}"] if cell.call else []
    if cell.failed:
        lines += [f"Repeat: {repeat_command(run.results, cell)}", f"Explain: {explain_command(run.results, cell)}"]
    result.text = printable("\n".join(lines))
    case.append(result)
    return case


def _properties(values: dict[str, str]) -> Properties:
    properties = Properties()
    for name, value in values.items():
        properties.add_property(Property(name, printable(value)))
    return properties
