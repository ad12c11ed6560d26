"""The report formats. Each is a module of that name with a `write` function, imported only when it is asked for."""

from __future__ import annotations

import importlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TextIO, cast

from ..._data.files import start_of

if TYPE_CHECKING:
    from ..model import Report

SUFFIXES = {
    "terminal": ("", ".txt"),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
    "junit": (".xml",),
}

# How each starts.
_OPENINGS = re.compile(
    r"[^\n]*\s\([\d,]+\s+cells?[;)].*\d/\d+\s+ops\s+migrated|[^\n]*\s\([\d,]+\s+cells?;\s+commit\s"
    r"|(?:>[^\n]*\n)*\s*## PIR coverage\r?\n"
    r"|\s*<!DOCTYPE html>.*<title>PIR coverage: "
    r'|<\?xml[^\n]*\n<testsuites name="pirmatrix"',
    re.DOTALL,
)


class Format(Protocol):
    def write(self, report: Report, file: TextIO) -> None: ...


def holds_report(path: Path) -> bool:
    return bool(_OPENINGS.match(start_of(path)))


def load(name: str) -> Format:
    return cast(Format, importlib.import_module(f"{__name__}.{name}"))
