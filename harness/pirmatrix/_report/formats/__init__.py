"""The report formats. Each is a module of that name with a `write` function, imported only when it is asked for."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Protocol, TextIO, cast

if TYPE_CHECKING:
    from ..model import Report

SUFFIXES = {
    "terminal": ("", ".txt"),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
    "junit": (".xml",),
}


class Format(Protocol):
    def write(self, report: Report, file: TextIO) -> None: ...


def load(name: str) -> Format:
    return cast(Format, importlib.import_module(f"{__name__}.{name}"))
