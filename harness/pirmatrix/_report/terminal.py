"""The matrix and the findings, for a terminal."""

import itertools
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from .._data.modes import mode_title
from .._data.results import FAILURES, Cell, OpVerdict, Results
from .._data.text import counted, printable, shortened
from . import source, summary

TALLY_WIDTH = 6
MODE_WIDTH = 2 * TALLY_WIDTH + 2
MAX_ROWS = 50
MAX_GROUPS = 25
DETAIL_LINES = 4
STATUS_STYLES = {"migrated": "green", "diverged": "bold red", "blocked": "yellow", "unverified": "cyan"}


def plain(text: str, style: str = "") -> Text:
    """Text in which neither markup nor an escape sequence does anything."""
    return Text(printable(text), style)


def headline(results: Results) -> Text:
    counts, totals = summary.status_counts(results), summary.status_totals(results)
    parts = (plain(text, STATUS_STYLES.get(status, "") if counts[status] else "") for status, text in totals.items())
    return Text.assemble((counted(len(results.ops), "op"), "bold"), ": ", Text(", ").join(parts))


def print_matrix(console: Console, results: Results, *, everything: bool = False) -> None:
    ops = results.ops
    if len(ops) > MAX_ROWS and not everything:
        ops = sorted(ops, key=lambda op: summary.ATTENTION.index(op.status))[:MAX_ROWS]
    by_op = summary.cells_by_op(results.cells)
    modes = results.modes
    name_width = min(max((len(op.name) for op in ops), default=2), max(console.width - MODE_WIDTH * len(modes), 16))

    def row(name: str, columns: Iterable[Text]) -> Text:
        cells = (Text(" " * max(MODE_WIDTH - column.cell_len, 1)) + column for column in columns)
        return Text.assemble(plain(shortened(name, name_width).ljust(name_width)), *cells)

    tallies = {op.name: [_tallies(by_op[op.name], mode) for mode in modes] for op in ops}
    rows = [(row(op.name, tallies[op.name]), status_text(op, by_op[op.name])) for op in ops]
    heading = row("op", [Text(f"{'fwd':>{TALLY_WIDTH}} {'bwd':>{TALLY_WIDTH}}")] * len(modes))
    console.print(row("", (plain(mode_title(mode)) for mode in modes)), style="bold", soft_wrap=True)
    if all(left.cell_len + 2 + status.cell_len <= console.width for left, status in rows):
        console.print(heading, " status (evidence) and cause", style="bold", soft_wrap=True)
        for left, status in rows:
            console.print(left, status, sep="  ")
    else:
        # With no room for a status on each row, ops that share one stand under it.
        console.print(heading, style="bold", soft_wrap=True)
        rows.sort(key=lambda pair: (summary.ATTENTION.index(pair[1].plain.split()[0]), pair[1].plain))
        for _, members in itertools.groupby(rows, key=lambda pair: pair[1].plain):
            lefts, statuses = zip(*members, strict=True)
            console.print(Text("> ") + statuses[0], *lefts, sep="\n", soft_wrap=True)
    if any("~" in column.plain for columns in tallies.values() for column in columns):
        console.print("~ not a full pass: Paddle's own kernel did not run, or something was not checked", style="dim")
    if len(ops) < len(results.ops):
        console.print(f"… and {counted(len(results.ops) - len(ops), 'more op')}, which --verbose shows.", style="dim")


def status_text(op: OpVerdict, cells: Sequence[Cell]) -> Text:
    status = Text(summary.status_with_evidence(op))
    status.stylize(STATUS_STYLES.get(op.status, ""), 0, len(op.status))
    return Text.assemble(status, " ", plain("; ".join(summary.notes(op, cells)), "dim"))


def print_findings(console: Console, results: Results, *, everything: bool = False) -> None:
    print_groups(console, "Findings", "red", summary.failure_groups(results.cells), everything=everything)
    print_groups(console, "Blocked", "yellow", summary.blocked_groups(results.cells), everything=everything)


def print_groups(
    console: Console, heading: str, style: str, groups: Sequence[summary.Group], *, everything: bool
) -> None:
    shown = groups if everything else groups[:MAX_GROUPS]
    if shown:
        console.print(f"\n{heading}", style="bold")
    for group in shown:
        _print_group(console, group, style)
    if len(shown) < len(groups):
        console.print(f"… and {len(groups) - len(shown):,} more, which --verbose shows.", style="dim")


def print_source(console: Console, results: Results, of_run: str = "") -> None:
    if results.source:
        console.print(plain(f"\nIn the source{of_run}", "bold"))
    for row in source.rows(results):
        console.print(
            plain(row.name, "cyan" if row.answer == "phi" else "yellow"), plain(row.text), sep="  ", soft_wrap=True
        )
        console.print(plain(f"  {row.details}", "dim"), soft_wrap=True)
    for note in source.notes(results):
        console.print(plain(note), soft_wrap=True)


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
    if group.cell.call and not group.finding.blocks:
        console.print(plain(f"  {shortened(group.cell.call, 300)}", "dim"), soft_wrap=True)
    rest += [str(group.cell.first_difference)] if group.cell.first_difference and not group.finding.blocks else []
    for text in rest:
        console.print(plain(f"  {text.strip()}"), soft_wrap=True)


def _tallies(cells: Sequence[Cell], mode: str) -> Text:
    parts = []
    for tally in summary.tally(cells, mode, "forward"), summary.tally(cells, mode, "backward"):
        styles = {"pass": "cyan" if tally.is_weak else "green", "blocked": "yellow"}
        style = "red" if tally.worst in FAILURES else styles.get(tally.worst, "dim")
        parts.append(Text(f"{tally!s:>{TALLY_WIDTH}}", style))
    return Text(" ").join(parts)
