"""Small helpers for messages."""

import keyword
import re
from collections.abc import Iterable, Sequence

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that would steer a terminal, or that XML and UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", _COLOUR.sub("", text).replace("\r\n", "\n"))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_numbers(text: str) -> str:
    """Paddle's errors hold sizes, addresses and numbered variables, which change while the error stays the same."""
    return re.sub(r"0x[\da-f]+|-?\d+", "#", text)


def with_parameter_names(text: str, names: Sequence[str]) -> str:
    """A listed call's arguments are arg0, arg1 and so on, which stay the same whatever a release calls them."""
    return re.sub(r"\barg(\d{1,4})(?!\d)", lambda it: names[int(it[1])] if int(it[1]) < len(names) else it[0], text)


class Verbatim(str):
    """Source text, which stays as it is inside the `repr` of a container."""

    def __repr__(self) -> str:
        return str(self)


def keyword_argument(name: str, text: str) -> str:
    return f"{name}={text}" if name.isidentifier() and not keyword.iskeyword(name) else f"**{{{name!r}: {text}}}"


def listed(words: Iterable[str]) -> str:
    *rest, last = list(words) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def some(names: Sequence[str], most: int, joint: str = ", ") -> str:
    return joint.join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def split(values: Iterable[str] | None) -> list[str]:
    """An option may be repeated, or hold a list with commas."""
    return list(dict.fromkeys(part.strip() for value in values or () for part in value.split(",") if part.strip()))
