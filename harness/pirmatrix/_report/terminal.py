"""Lines of text that fit a terminal's width. They are plain lists, as rich is slow to lay out thousands."""

import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from .._data.text import printable

Line = list[Segment]

DETAIL_LINES = 4
MIN_WIDTH = 20
STATUS_STYLES = {"migrated": "green", "diverged": "bold red", "blocked": "yellow", "unverified": "cyan"}
_WHOLE_WORDS: dict[str, Any] = {"break_on_hyphens": False, "break_long_words": False}


def console_for(file: TextIO) -> Console:
    """COLUMNS decides the width, then the terminal, which a pipe leaves on standard error. Otherwise it is 80."""
    width = 80
    for descriptor in (0, 2, 1) if file is sys.stdout else ():
        if os.isatty(descriptor):
            width = os.get_terminal_size(descriptor).columns or width
    if "COLUMNS" in os.environ:
        width = shutil.get_terminal_size().columns
    # Without a height, rich ignores the width on a dumb terminal.
    return Console(file=file, width=max(width, MIN_WIDTH), height=25, markup=False, highlight=False, emoji=False)


def print_lines(console: Console, lines: Iterable[Line]) -> None:
    end = Segment.line()
    console.print(Segments(part for line in lines for part in (*line, end)), crop=False)


def plain(text: str, style: str = "") -> Text:
    """Text in which neither markup nor an escape sequence does anything."""
    return Text(printable(text), style)


def span(text: str, style: str = "") -> Segment:
    """The same, as a part of one line."""
    if not text.isprintable():
        text = printable(text).replace("\t", " ").replace("\n", " ").replace("\u2028", " ").replace("\u2029", " ")
    return Segment(text, Style.parse(style) if style else None)


def length(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def paragraph(text: str, width: int, style: str = "", *, indent: int = 0, hang: int = 2) -> list[Line]:
    """Wrapped, with the lines after the first `hang` columns further in. A name is never broken."""
    text, first, later = span(text).text.strip(), " " * indent, " " * (indent + hang)
    if indent + length(text) <= width:
        return [[span(first + text, style)]]
    if text.isascii():
        lines = textwrap.wrap(text, width, initial_indent=first, subsequent_indent=later, **_WHOLE_WORDS)
    else:
        wrapped = Text(text).wrap(Console(), width - len(later))
        lines = [(later if index else first) + line.plain.rstrip() for index, line in enumerate(wrapped)]
    return [[span(line, style)] for line in lines]


def led_by(name: str, style: str, text: str, width: int, *, indent: int = 2) -> list[Line]:
    """A paragraph that starts with a name in colour."""
    (first, *_), *rest = paragraph(f"{name}  {text}", width, indent=indent)
    head, mark, tail = first.text.partition(span(name).text)
    return [[span(head), span(mark, style), span(tail)], *rest]


def table(rows: Sequence[Line]) -> list[Line]:
    """A name on the left of each row, and figures on the right."""
    first, *widths = (max(length(part.text) for part in column) for column in zip(*rows, strict=True))
    lines = []
    for name, *figures in rows:
        padded = (
            Segment(" " * (size + 2 - length(part.text)) + part.text, part.style)
            for part, size in zip(figures, widths, strict=True)
        )
        lines.append([Segment(set_cell_size(name.text, first), name.style), *padded])
    return lines


def command(words: Sequence[str], width: int) -> list[Line]:
    """A shell runs it as shown: where it is too long, a backslash carries it on to the next line."""
    if length(whole := f"  {shlex.join(words)}") <= width:
        return [[span(whole, "bold")]]
    lines = [" "]
    for word in words:
        if length(f"{lines[-1]} {shlex.quote(word)} \\") > width:
            lines[-1:] = [lines[-1] + " \\", "   "]
        if length(f"{lines[-1]} {shlex.quote(word)} \\") <= width:
            lines[-1] += f" {shlex.quote(word)}"
            continue
        # Quoted pieces with nothing between them are one word. A quote in a piece takes five columns.
        size = max((width - 8) // (5 if "'" in word else 1), 2)
        first, *rest = map(shlex.quote, chop_cells(word, size))
        lines[-1] += f" {first}"
        for piece in rest:
            lines[-1:] = [lines[-1] + "\\", piece]
    return [[span(line, "bold")] for line in lines]
