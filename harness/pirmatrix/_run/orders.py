"""What a node is told before anything else, and what it answers."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from .._data.plan import Settings
from .._data.results import Build


class OpFiles(msgspec.Struct, frozen=True):
    sources: tuple[str, ...] = ()  # the files that define the ops
    contents: dict[str, bytes] = {}  # of those, of what they import from their folders, and of their case files

    @property
    def digest(self) -> str:
        """Of names and not paths, so that the folder can move."""
        named = sorted((Path(path).name, data) for path, data in self.contents.items())
        return hashlib.sha256(msgspec.msgpack.encode(named)).hexdigest()[:10]

    def unpack(self, root: Path) -> tuple[str, ...]:
        """Lay the files out under `root` as they were under `/`. Returns where the sources are now."""
        for path, data in self.contents.items():
            copy = root / path.lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
        return tuple(str(root / path.lstrip("/")) for path in self.sources)


class Orders(msgspec.Struct, frozen=True):
    settings: Settings
    seat: int  # which of its machine's nodes this is
    seats: int
    files: OpFiles | None = None  # for a node that cannot read the scheduler's


@dataclass(frozen=True)
class Hello:
    """A node's first word to the scheduler: what it found, or why it cannot work."""

    build: Build = Build()  # noqa: RUF009 (frozen)
    device: str = ""
    error: str | None = None
    cards: tuple[int, ...] = ()
    fused_functions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    avx512: bool | None = False  # None where it speaks for machines that differ in this

    def __str__(self) -> str:
        return f"{self.build} (commit {self.build.commit[:10]}) on {self.device}"
