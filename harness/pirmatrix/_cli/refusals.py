"""Telling the user of the lines in a call list that are not run."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field

from .._data.results import Refusal
from .._data.text import printable

MAX_SHOWN = 100


@dataclass
class RefusalLog:
    everything: bool
    lines: list[Refusal] = field(default_factory=list)

    def add(self, refusal: Refusal) -> None:
        self.lines.append(refusal)
        if self.everything or len(self.lines) <= MAX_SHOWN:
            print(printable(str(refusal)), file=sys.stderr)
        elif len(self.lines) == MAX_SHOWN + 1:
            print("More lines are refused. --verbose and the results file list them all.", file=sys.stderr)
