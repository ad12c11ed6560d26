"""The file that `trace` writes."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .._cases.call_syntax import PLACE_MARK, BadCall, parse
from .._cases.call_text import line_of
from .._cases.calls.lists import admitted
from .._data.files import start_of, write_atomically
from .._data.text import counted
from .journal import Traced
from .pir_counts import PirCounts
from .resizing import Resizer

HEADING = "# Calls that `pirmatrix trace` saw."
RESIZED = " (made smaller)"


@dataclass(frozen=True)
class CallList:
    places: dict[str, str]  # by line
    unwritten: Counter[tuple[str, str]]  # by API and reason
    tests: PirCounts

    @property
    def resized(self) -> int:
        return sum(place.endswith(RESIZED) for place in self.places.values())

    def unwritten_lines(self) -> list[str]:
        return [f"{api}, {counted(count, 'time')}: {why}" for (api, why), count in self.unwritten.most_common()]

    def write(self, path: Path) -> None:
        lines = [HEADING, *(line + PLACE_MARK * bool(place) + place for line, place in self.places.items())]
        lines += [f"# Not written: {text}" for text in self.unwritten_lines()]
        lines += [f"# {text}" for text in (f"{self.tests.summary}.", *self.tests.lines()) if self.tests.total]
        write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def holds_trace(path: Path) -> bool:
    return start_of(path).lstrip("\ufeff").startswith(HEADING)


def runnable(traced: Traced) -> CallList:
    """With only the lines that `run` takes."""
    found = CallList({}, Counter(traced.unwritten), PirCounts.of(traced))
    with closing(Resizer()) as resizer:
        for line, place in traced.places.items():
            try:
                fitted = resizer.fitted(call := parse(line))
                admitted(text := line if fitted is call else line_of(fitted))
            except BadCall as why:
                found.unwritten[line.partition("(")[0], str(why)] += 1
            else:
                found.places.setdefault(text, place + RESIZED * (fitted is not call))
    return found
