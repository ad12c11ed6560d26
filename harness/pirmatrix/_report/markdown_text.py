"""Text from users or Paddle, made inert for GitHub's Markdown. Each result is one line, and may stand in a table."""

import re

from .._data.text import printable

# An underscore inside a word is no markup, and op names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]|!$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub finds mentions, references, addresses, emoji and commits after parsing, where a backslash is already gone.
_AUTOLINK = re.compile(
    r"[@#]|\bGH(?=-\d)|www(?=\.)|:(?=//|[\w+-]{1,40}:)|\b(?=\d{0,39}[a-f])[\da-f](?=[\da-f]{6,39}\b)", re.IGNORECASE
)
_WORD_JOINER = "\u2060"


def escape(text: str) -> str:
    """Prose that reads as it was written, and makes no markup, link, mention or reference."""
    unlinked = _AUTOLINK.sub(rf"\g<0>{_WORD_JOINER}", _one_line(text))
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", unlinked)).translate(_ENTITIES)


def code(text: str) -> str:
    """A code span. A `|` gets the backslash that a table needs, which shows outside one."""
    line = _one_line(text).replace("|", r"\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line or ' '}{padding}{fence}"


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
