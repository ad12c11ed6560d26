"""Users' mistakes: the one exception that reaches them as a message, and what they may have meant."""

import difflib
import itertools
from collections.abc import Collection, Iterable


class UsageError(Exception):
    """A wrong call or bad input. The command line prints the message and exits with 2."""


class BuildFailed(Exception):
    """A model's `build` raised what is this exception's cause."""


class Unsuited(Exception):
    """The mode cannot express the case, which is nobody's fault."""


class NeedsConversion(Exception):
    """The user's code does what only `to_static` can put in a graph. The argument says what, as in "calls X"."""


class LoadRefused(Exception):
    """A loader does not take the format of a saved model."""


def misspelt(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` is a slip of the hand for. Real names are often close, as `sinc` is to `sinh`."""
    for other in sorted(known) if name not in known else ():
        start = _shared_length(name, other)
        end = _shared_length(name[start:][::-1], other[start:][::-1])
        typed, meant = name[start : len(name) - end].lower(), other[start : len(other) - end].lower()
        is_swapped = len(typed) == 2 and typed == meant[::-1] != meant
        is_doubled = (typed, meant) == (name[start - 1], "")
        is_inside = start > 0 and (end > 0 or (not typed and meant != "s"))
        is_one_letter = len(name) >= 6 and is_inside and max(len(typed), len(meant)) == 1 and typed != meant
        if (typed + meant).isalpha() and len(name) >= 4 and (is_swapped or is_doubled or is_one_letter):
            return other
    return None


def _shared_length(one: str, other: str) -> int:
    return len(list(itertools.takewhile(bool, map(str.__eq__, one, other))))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to "unknown NAME": the nearest known name, or all of them if they are few."""
    names = sorted(known)
    close = difflib.get_close_matches(name.lower(), names, n=1) or [n for n in names if name.lower() in n.lower()]
    if close:
        return f" Did you mean {close[0]}?"
    return f" Choose from {', '.join(names)}." if 0 < len(names) <= 12 else ""


class WrongResult(Exception):
    """A function of the user's returned something else than it must."""
