"""From a cell, and how it compares with the baseline, to what its test does. Pure functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from .._data.causes import CAUSES
from .._data.results import Cell, Results
from .._data.text import printable, shortened
from .._gate.rules import OUTDATING, CellComparison, Change
from .._judging.judges.recording import RECORDING, why_uncompared
from .._judging.strength import strength_of
from .._report.commands import explain_command

MAX_REASON = 300
DETAIL_LINES = 10


@dataclass(frozen=True)
class Grade:
    ending: Literal["pass", "skip", "xfail", "fail"]
    text: str = ""
    properties: dict[str, str] = field(default_factory=dict)  # for JUnit XML
    kind: str = ""  # of a skip, in a word


def grade(cell: Cell, run: Results, comparison: CellComparison | None = None, note: str = "") -> Grade:
    """`run` says how the cell was run. `note` is said of a regression."""
    properties = {"outcome": cell.outcome, "evidence": cell.evidence, "causes": ", ".join(cell.causes)}
    properties |= {"against": cell.against, "call": cell.call, "judges": ", ".join(cell.judges)}
    properties["not-compared"] = cell.not_judged.get(RECORDING, "")
    properties["outdates-baseline"] = comparison.why if comparison and comparison.change in OUTDATING else ""
    properties = {name: printable(value) for name, value in properties.items() if value}

    if comparison and comparison.change is Change.REGRESSED:
        return Grade("fail", _failure(cell, run, f"regressed: {comparison.why}\n{note}".strip()), properties)
    if cell.is_uncompared:
        return Grade("fail", _failure(cell, run, why_uncompared(cell)), properties)
    if not cell.failed:
        why, kind = _why_no_pass(cell), "unverified" if cell.outcome == "pass" else cell.outcome
        return Grade("skip", _one_line(why), properties, kind) if why else Grade("pass", "", properties)
    if comparison is None:
        return Grade("fail", _failure(cell, run), properties)
    if comparison.change is Change.NOT_COMPARED:
        why = f"not compared: only one side may have had AVX-512. {cell.op} is {comparison.why}: {_gist(cell)}"
        return Grade("skip", _one_line(why), properties, "not compared")
    reason = comparison.old.reason if comparison.old else ""
    return Grade("xfail", _one_line(f"known {cell.outcome}: {reason or _gist(cell)}", 10 * MAX_REASON), properties)


def _why_no_pass(cell: Cell) -> str:
    """A test that passes shows only its name, so a pass on anything but Paddle's own kernel has to be a skip."""
    if cell.outcome != "pass":
        causes = f" ({', '.join(cell.causes)})" if cell.causes else ""
        return f"{cell.outcome}{causes}: {cell.op}: {_gist(cell)}"
    strength = strength_of(cell.evidence, cell.causes)
    return "" if strength.is_full else f"unverified ({strength.label}): {cell.op}: {strength.shortfall}"


def _gist(cell: Cell) -> str:
    if cell.findings:
        return min(cell.findings, key=lambda finding: finding.blocks == cell.failed).message
    return ". ".join(CAUSES[cause].meaning for cause in cell.causes if cause in CAUSES)


def _one_line(text: str, limit: int = MAX_REASON) -> str:
    return shortened(" ".join(printable(text).split()), limit)


def _failure(cell: Cell, run: Results, regression: str = "") -> str:
    facts = "; ".join([cell.outcome, f"evidence: {cell.evidence}", *cell.causes])
    lines = [regression, *_findings(cell), "", f"{cell.id}: {facts}", f"Call: {cell.call}" if cell.call else None]
    lines.append(f"Explain: {explain_command(run, cell)}")
    return printable("\n".join(line for line in lines if line is not None).strip())


def _findings(cell: Cell) -> Iterator[str]:
    for finding in sorted(cell.findings, key=lambda finding: finding.blocks):
        first, *rest = finding.message.split("\n")
        yield first
        details = [line for line in finding.detail.splitlines()[-DETAIL_LINES:] if line.strip() not in finding.message]
        yield from (f"  {line.strip()}" for line in [*rest, *details])
