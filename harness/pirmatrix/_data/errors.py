"""The one exception that reaches users as a message."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """A wrong call or bad input. The command line prints the message and exits with 2."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to "unknown NAME": the nearest known name, or all of them if they are few."""
    names = sorted(known)
    close = difflib.get_close_matches(name.lower(), names, n=1) or [n for n in names if name.lower() in n.lower()]
    if close:
        return f" Did you mean {close[0]}?"
    return f" Choose from {', '.join(names)}." if 0 < len(names) <= 12 else ""
