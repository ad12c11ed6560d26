"""What the gate says: each kind of ruling under a heading, with cells that fare alike on one line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from .._data.results import Cell
from .._data.text import counted, listed, shortened
from .._gate.rules import Ruling, Verdict
from .._gate.standing import CellKey
from .._report.terminal import plain

MAX_LINES = 20
MAX_MESSAGE = 200
_SECTIONS = {
    Verdict.REGRESSED: ("Regressions", "red"),
    Verdict.IMPROVED: ("Improvements", "green"),
    Verdict.CHANGED: ("New or changed", "cyan"),
    Verdict.INCOMPARABLE: ("Not compared, since only one side may have had AVX-512", "yellow"),
    Verdict.KNOWN: ("Known failures", "yellow"),
}
_TALLIES = {
    Verdict.REGRESSED: "regressed",
    Verdict.IMPROVED: "improved",
    Verdict.CHANGED: "new or changed",
    Verdict.INCOMPARABLE: "not compared",
    Verdict.KNOWN: "failing as known",
    Verdict.SAME: "as before",
}


def tally(rulings: Sequence[Ruling]) -> str:
    counts = Counter(ruling.verdict for ruling in rulings)
    parts = (f"{counts[verdict]:,} {words}" for verdict, words in _TALLIES.items() if counts[verdict])
    return f"{counted(len(rulings), 'cell')}: {', '.join(parts)}"


def sections(
    rulings: Sequence[Ruling], cells: Mapping[CellKey, Cell], reasons: Mapping[CellKey, str], everything: bool
) -> Iterator[Text]:
    has_regressed = any(ruling.verdict is Verdict.REGRESSED for ruling in rulings)
    for verdict, (heading, style) in _SECTIONS.items():
        if verdict is Verdict.KNOWN and has_regressed and not everything:
            continue  # they would bury the news
        groups: dict[tuple[str, str, str], list[Ruling]] = defaultdict(list)
        for ruling in rulings:
            if ruling.verdict is verdict:
                is_excused = verdict not in (Verdict.REGRESSED, Verdict.IMPROVED)
                reason = reasons.get(ruling.cell, "") if is_excused else ""
                groups[ruling.cell.op, ruling.why, reason].append(ruling)
        if groups:
            yield plain(f"\n{heading}", "bold")
        # A known failure that someone has explained says more than one that nobody has.
        ordered = sorted(groups.items(), key=lambda group: not group[0][2])
        for (_, why, reason), members in ordered if everything else ordered[:MAX_LINES]:
            others = f"  (and {counted(len(members) - 1, 'more cell')})" if len(members) > 1 else ""
            yield Text.assemble("  ", _line(str(members[0].cell), style), "  ", _line(why), plain(others, "dim"))
            note = _news(members[0], cells) if verdict is Verdict.REGRESSED else reason
            if note:
                yield Text("    ") + _line(note, "dim")
        if not everything and (rest := ordered[MAX_LINES:]):
            ops = shortened(listed(dict.fromkeys(op for (op, _, _), _ in rest)), MAX_MESSAGE)
            yield Text("  ") + _line(f"… and {len(rest):,} more, which --verbose shows, in {ops}", "dim")


def _news(ruling: Ruling, cells: Mapping[CellKey, Cell]) -> str:
    findings = cells[ruling.cell].findings if ruling.cell in cells else []
    findings = sorted(findings, key=lambda finding: (finding.kind in ruling.known_kinds, finding.blocks))
    return shortened(findings[0].message, MAX_MESSAGE) if findings else ""


def _line(text: str, style: str = "") -> Text:
    return plain(" ".join(text.split()), style)
