"""What the gate says: each kind of change under a heading, with cells that fare alike on one line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from .._data.results import Results
from .._data.text import counted, listed, shortened
from .._gate.records import Baseline, key_of
from .._gate.rules import CellComparison, Change, differing_flags, differing_libraries
from .._judging.judges import recording
from .._report.commands import explain_command
from .._report.reach import reach_lines
from .._report.summary import in_one_line
from .._report.terminal import plain

MAX_LINES = 20
MAX_MESSAGE = 200
_SECTIONS = {
    Change.REGRESSED: ("Regressions", "red"),
    Change.IMPROVED: ("Improvements", "green"),
    Change.CHANGED: ("New or changed", "cyan"),
    Change.NOT_COMPARED: ("Not compared, since only one side may have had AVX-512", "yellow"),
    Change.KNOWN: ("Known failures", "yellow"),
}
_TALLIES = {
    Change.REGRESSED: "regressed",
    Change.IMPROVED: "improved",
    Change.CHANGED: "new or changed",
    Change.NOT_COMPARED: "not compared",
    Change.KNOWN: "failing as known",
    Change.SAME: "as before",
}


def tally(comparisons: Sequence[CellComparison]) -> str:
    counts = Counter(comparison.change for comparison in comparisons)
    parts = (f"{counts[change]:,} {words}" for change, words in _TALLIES.items() if counts[change])
    return f"{counted(len(comparisons), 'cell')}: {', '.join(parts)}"


def sections(comparisons: Sequence[CellComparison], run: Results, everything: bool) -> Iterator[Text]:
    cells = {key_of(cell): cell for cell in run.cells}
    has_regressed = any(comparison.change is Change.REGRESSED for comparison in comparisons)
    for change, (heading, style) in _SECTIONS.items():
        if change is Change.KNOWN and has_regressed and not everything:
            continue  # they would bury the news
        groups: dict[tuple[str, str, str], list[CellComparison]] = defaultdict(list)
        for one in comparisons:
            if one.change is change:
                reason = one.old.reason if one.old and change not in (Change.REGRESSED, Change.IMPROVED) else ""
                groups[str(one.cell) if everything else one.cell.op, one.why, reason].append(one)
        if groups:
            yield plain(f"\n{heading}", "bold")
        # A known failure that someone has explained says more than one that nobody has.
        ordered = sorted(groups.items(), key=lambda group: not group[0][2])
        for (_, why, reason), (first, *others) in ordered if everything else ordered[:MAX_LINES]:
            more = f"  (and {counted(len(others), 'more cell')})" if others else ""
            yield Text.assemble("  ", _line(str(first.cell), style), "  ", _line(why), plain(more, "dim"))
            if reason:
                yield Text("    ") + _line(reason, "dim")
            if change is Change.REGRESSED and first.finding:
                yield Text("    ") + _line(shortened(in_one_line(first.finding.message), MAX_MESSAGE), "dim")
            if change is Change.REGRESSED and first.cell in cells:
                yield plain(f"    {explain_command(run, cells[first.cell])}", "dim")
        if not everything and (rest := ordered[MAX_LINES:]):
            ops = shortened(listed(dict.fromkeys(op for (op, _, _), _ in rest)), MAX_MESSAGE)
            yield Text("  ") + _line(f"… and {len(rest):,} more, which --verbose shows, in {ops}", "dim")


def notes(comparisons: Sequence[CellComparison], run: Results, baseline: Baseline, is_update: bool) -> Iterator[str]:
    """What limits the comparison, and fails nothing."""
    yield from reach_lines(run.reached) if run.reached else ()
    if run.refused:
        yield f"Not run: {counted(len(run.refused), 'line')} of the calls, such as {run.refused[0]}"
    yield from filter(None, (differing_flags(run, baseline), differing_libraries(run, baseline)))
    yield from recording.tally(run.cells) if run.selection.recordings else ()
    ran = {key_of(cell) for cell in run.cells if cell.outcome != "not-run"}
    records = [one.old for one in comparisons if one.old and one.old.outcome != "not-run" and one.cell in ran]
    if any(record.compared and record.seed != run.seed for record in records):
        yield "The baseline has another seed, so sizes of errors and counts of elements were not compared."
    if not is_update and (coarse := sum(not record.compared for record in records)):
        yield (
            f"The baseline or the run has no detail for {counted(coarse, 'cell')}, so a failure that spreads there is "
            "not seen. To renew the baseline, run again with this pirmatrix, then add --update."
        )


def _line(text: str, style: str = "") -> Text:
    return plain(" ".join(text.split()), style)
