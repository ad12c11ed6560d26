"""The matrix and the findings, for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .._results.schema import FAILURES, Cell, OpVerdict, Results
from .._text import counted, mode_name, printable
from . import summary

MAX_ROWS = 50
MAX_GROUPS = 25
DETAIL_LINES = 4
STATUS_STYLES = {"migrated": "green", "diverged": "bold red", "blocked": "yellow", "unverified": "cyan"}
_ATTENTION = ("diverged", "blocked", "unverified", "migrated", "absent")


def plain(text: str, style: str = "") -> Text:
    """Text in which neither markup nor an escape sequence does anything."""
    return Text(printable(text), style)


def headline(results: Results) -> Text:
    counts = summary.status_counts(results).items()
    parts = (plain(f"{count} {status}", STATUS_STYLES.get(status, "") if count else "") for status, count in counts)
    return Text.assemble((counted(len(results.ops), "op"), "bold"), ": ", Text(", ").join(parts))


def print_matrix(console: Console, results: Results, *, everything: bool = False) -> None:
    ops = results.ops
    if len(ops) > MAX_ROWS and not everything:
        ops = sorted(ops, key=lambda op: _ATTENTION.index(op.status))[:MAX_ROWS]
    by_op = summary.cells_by_op(results.cells)
    is_narrow = console.width < 110
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0 if is_narrow else (0, 1, 0, 0))
    table.add_column("\nop", overflow="fold", max_width=max(console.width - 12 * len(results.modes) - 21, 16))
    for mode in results.modes:
        table.add_column(
            plain(f"{mode_name(mode)}\n{'fwd':>5} {'bwd':>5}"), no_wrap=True, justify="right", min_width=11
        )
    table.add_column("\nstatus (evidence) and cause", min_width=19)
    for op in ops:
        table.add_row(plain(op.name), *(_tallies(by_op[op.name], mode) for mode in results.modes), status_text(op))
    console.print(table)
    if len(ops) < len(results.ops):
        console.print(f"… and {counted(len(results.ops) - len(ops), 'more op')}, which --verbose shows.", style="dim")


def status_text(op: OpVerdict) -> Text:
    evidence = "" if op.evidence == "none" else f" ({op.evidence})"
    return Text.assemble(
        (op.status, STATUS_STYLES.get(op.status, "")), evidence, " ", plain("; ".join(summary.notes(op)), "dim")
    )


def print_findings(console: Console, results: Results, *, everything: bool = False) -> None:
    blocked = summary.blocked_groups(results.cells)
    for heading, style, groups in (
        ("Findings", "red", summary.failure_groups(results.cells)),
        ("Blocked", "yellow", blocked),
    ):
        shown = groups if everything else groups[:MAX_GROUPS]
        if shown:
            console.print(f"\n{heading}", style="bold")
        for group in shown:
            _print_group(console, group, style)
        if len(shown) < len(groups):
            console.print(f"… and {len(groups) - len(shown):,} more, which --verbose shows.", style="dim")


def print_uncovered(console: Console, results: Results) -> None:
    if results.uncovered:
        names = ", ".join(name.rpartition(".")[2] for name in results.uncovered)
        console.print(f"\nNot covered: {counted(len(results.uncovered), 'fused function')}", style="bold")
        console.print(plain(names, "dim"))


def _print_group(console: Console, group: summary.Group, style: str) -> None:
    first, *rest = group.finding.message.split("\n")
    causes = [cause for cause in group.cell.causes if group.finding.blocks or cause == "flaky"]
    tags = "; ".join(filter(None, [*causes, group.extent]))
    line = Text.assemble(plain(group.cell.id, style), "  ", plain(first), plain(f"  ({tags})" if tags else "", "dim"))
    console.print(line, soft_wrap=True)
    if group.finding.kind in ("crash", "timeout") and not group.finding.blocks:
        rest += group.finding.detail.splitlines()[-DETAIL_LINES:]
    for text in rest:
        console.print(plain(f"  {text.strip()}"), soft_wrap=True)


def _tallies(cells: Sequence[Cell], mode: str) -> Text:
    parts = []
    for tally in summary.tally(cells, mode, "forward"), summary.tally(cells, mode, "backward"):
        style = "red" if tally.worst in FAILURES else {"pass": "green", "blocked": "yellow"}.get(tally.worst, "dim")
        parts.append(Text(f"{tally!s:>5}", style))
    return Text(" ").join(parts)
