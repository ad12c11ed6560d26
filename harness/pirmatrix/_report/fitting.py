"""Fitting a Markdown document into a size, by dropping its least important rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .._data.text import counted, listed

FIRST_ROWS = 5  # every section gets these before any gets more
_NOTICE_BYTES = 600


@dataclass(frozen=True)
class Section:
    priority: int  # the lowest is kept longest
    noun: str  # what a row is
    head: str  # left out if no row is kept
    rows: Sequence[str]  # most important first
    joint: str = "\n"


def fit(sections: Sequence[Section], max_bytes: int, whole: str = "pirmatrix report --format html") -> str:
    """`whole` is the command that shows all of it."""
    kept = _rows_kept(sections, max_bytes)
    cut: Counter[str] = Counter()
    if kept != [len(section.rows) for section in sections]:
        kept = _rows_kept(sections, max_bytes - _NOTICE_BYTES)
    parts = []
    for section, count in zip(sections, kept, strict=True):
        cut[section.noun] += len(section.rows) - count
        if count:
            parts.append(f"{section.head}\n{section.joint.join(section.rows[:count])}".strip())
    if cut := +cut:
        what = listed(counted(count, noun) for noun, count in cut.items())
        parts.append(f"**Cut to fit GitHub's size limit: {what}.** `{whole}` shows the rest.")
    return "\n\n".join(parts) + "\n"


def _rows_kept(sections: Sequence[Section], room: int) -> list[int]:
    kept = [0] * len(sections)
    by_priority = sorted(enumerate(sections), key=lambda pair: pair[1].priority)
    for most in FIRST_ROWS, None:
        for index, section in by_priority:
            for row in section.rows[kept[index] : most]:
                lead = section.joint if kept[index] else f"\n\n{section.head}\n"
                if (size := len((lead + row).encode())) > room:
                    break
                room -= size
                kept[index] += 1
    return kept
