"""What the processes of a traced script tell `trace`. Each note is written at once, so a crash loses none."""

import contextlib
import json
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

VARIABLE = "PIRMATRIX_TRACE"  # in the script's environment: the journal's path

Kind = Literal["call", "raised", "unwritten", "test", "pir"]
Ending = Literal["passed", "failed", "skipped", "did not finish"]
UNFINISHED: Ending = "did not finish"
_path = os.environ.get(VARIABLE, "")  # the script may clear its environment


def note(kind: Kind, text: str, detail: str = "", count: int = 0) -> None:
    """A call's line with its place, an API's name with why it has no line, or a test's name with how it ended."""
    with contextlib.suppress(FileNotFoundError):  # a process that outlives the script
        # The script may close any descriptor that is left open.
        descriptor = os.open(_path, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(descriptor, f"{json.dumps([kind, text, detail, count])}\n".encode())
        finally:
            os.close(descriptor)


@dataclass
class Traced:
    places: dict[str, str] = field(default_factory=dict)  # by line
    unwritten: Counter[tuple[str, str]] = field(default_factory=Counter)  # by API and reason
    tests: dict[str, str] = field(default_factory=dict)  # each with its ending
    with_pir: set[str] = field(default_factory=set)  # the tests that executed a PIR program


def read_journal(path: Path) -> Traced:
    traced = Traced()
    with path.open(encoding="utf-8") as file:
        for kind, text, detail, count in (json.loads(line) for line in file if line.endswith("\n")):
            if kind == "call":
                traced.places.setdefault(text, detail)
            elif kind == "raised":
                traced.places.pop(text, None)
                traced.unwritten[text.partition("(")[0], "it raised in the script"] += 1
            elif kind == "test":
                traced.tests[text] = detail
            elif kind == "pir":
                traced.with_pir.add(text)
            else:
                traced.unwritten[text, detail] += count
    return traced
