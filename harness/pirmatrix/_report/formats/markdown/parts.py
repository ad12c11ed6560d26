"""Tables and lists of names, and the order in which sections are kept."""

import itertools
from collections.abc import Iterable, Sequence

from ...._data import text as plain_text
from ...._data.text import shortened
from ... import markdown_text
from ...coverage import namespace_of
from ...fitting import Section

MAX_NAMED_OPS = 8
# What is kept longest, first.
WARNINGS, ANSWER, COVERAGE, CHANGES, BLOCKERS, SOURCE, OPEN_OPS, FAULTS, UNTESTED, SETTLED_OPS, LEFT_OUT = range(11)


def head(columns: Sequence[str]) -> str:
    return f"{row(columns)}\n|{'---|' * len(columns)}"


def row(columns: Iterable[str]) -> str:
    return f"| {' | '.join(columns)} |"


def text(words: str) -> str:
    return markdown_text.escape(shortened(words, 300))


def code(words: str) -> str:
    return markdown_text.code(shortened(words, 150))


def some(ops: Sequence[str], most: int = MAX_NAMED_OPS) -> str:
    return plain_text.some(list(map(code, ops)), most)


def by_namespace(priority: int, noun: str, heading: str, names: Iterable[str]) -> Section:
    """A list with an item for each namespace. Each name counts as a row, so the list can be cut after any of them."""
    rows: list[str] = []
    for namespace, members in itertools.groupby(sorted(names, key=lambda it: (namespace_of(it), it)), namespace_of):
        first, *rest = (code(name.removeprefix(f"{namespace}.") if namespace else name) for name in members)
        lead = f"- **{text(namespace)}**: " if namespace else "- "
        rows += ["\n" * bool(rows) + lead + first, *(f", {name}" for name in rest)]
    return Section(priority, noun, f"{heading}\n", rows, joint="")
