"""The journal, format 1: a line of JSON that says which run it is, then a line with the cells of each finished job.

Even an empty one says that the results beside it are not those of the latest run to that file.
"""

import contextlib
import fcntl
import os
import shutil
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from .errors import UsageError
from .files import blaming, write_atomically
from .results import Build, Cell, Libraries
from .results_file import decode, holds_results

SCHEMA = 1


class Header(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    terms: dict[str, Any]  # all that decides the run's cells, apart from the machine
    build: Build
    device: str
    flags: dict[str, str] = {}
    libraries: Libraries = {}


class _Record(msgspec.Struct):
    cells: list[Cell]
    avx512: bool | None  # a resumed run may be on another processor


class Contents(NamedTuple):
    header: Header
    cells: dict[str, list[Cell]]  # by job
    processors: set[bool | None]


def journal_path(results_path: Path) -> Path:
    target = Path(os.path.realpath(results_path)) if results_path.is_symlink() else results_path
    return target.parent / f"{target.name}.journal"


def parts_path(journal: Path) -> Path:
    """The folder in which a run with `--record` keeps its finished jobs' arrays. It goes when the journal does."""
    return journal.with_name(f"{journal.name}.parts")


def unfinished_run(results_path: Path) -> Path | None:
    """The journal beside these results, if a run to that file has started and has not written complete results."""
    journal = journal_path(results_path)
    return journal if os.path.isfile(journal) else None  # noqa: PTH113 (Path's raises if the name is too long)


def mark_unfinished(results_path: Path) -> None:
    """A run to this file begins, so any results in it are stale from now on, whether or not the run gets going."""
    with contextlib.suppress(OSError):  # the run says so when it opens the journal
        if not unfinished_run(results_path) and holds_results(results_path):
            journal_path(results_path).touch()


class Journal:
    """The file, locked for as long as this is open. The system drops the lock when the process dies."""

    def __init__(self, path: Path) -> None:
        self.path, self._failure = path, f"cannot use {path}"
        with blaming(self._failure):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._is_new = not path.exists()
            self._file = self._locked()

    def read(self) -> Contents | None:
        """None if the run died before it wrote anything whole."""
        with blaming(self._failure), self.path.open("rb") as file:
            first = file.readline()
            if not first.endswith(b"\n"):
                return None
            header = decode(self.path, first.decode(errors="replace").strip().encode(), Header, "journal", SCHEMA)
            contents = Contents(header, {}, set())
            decoder = msgspec.json.Decoder(_Record)
            for line in file:
                with contextlib.suppress(ValueError, RecursionError):  # a damaged line, whose job is run again
                    record = decoder.decode(line)
                    (job,) = {cell.job_id for cell in record.cells}
                    contents.cells.setdefault(job, record.cells)
                    contents.processors.add(record.avx512)
        return contents

    def begin(self, header: Header) -> Path | None:
        """Start afresh. Returns where the file's earlier contents went, if they were more than a header."""
        aside = None
        with blaming(self._failure):
            earlier = self.path.read_bytes()
            if earlier.partition(b"\n")[2] or (earlier and not earlier.startswith(b'{"schema":')):
                write_atomically(aside := self.path.with_name(f"{self.path.name}.old"), earlier)
            shutil.rmtree(parts_path(self.path), ignore_errors=True)
            self._file.truncate(0)
            self._append(msgspec.json.encode(header))
        return aside

    def carry_on(self) -> None:
        with blaming(self._failure):
            self._file.seek(-1, os.SEEK_END)
            if self._file.read(1) != b"\n":
                self._append(b"")

    def add(self, cells: list[Cell], avx512: bool | None) -> None:
        with blaming(self._failure):
            self._append(msgspec.json.encode(_Record(cells, avx512)))

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            if self._is_at_path(self._file):
                shutil.rmtree(parts_path(self.path), ignore_errors=True)
                self.path.unlink()

    def close(self) -> None:
        if self._is_new and not os.fstat(self._file.fileno()).st_size:
            self.remove()
        self._file.close()

    def _append(self, line: bytes) -> None:
        rest = line + b"\n"
        while rest:  # unbuffered, so that nothing is held in this process
            rest = rest[self._file.write(rest) :]

    def _locked(self) -> BinaryIO:
        while True:
            file = self.path.open("a+b", buffering=0)
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                raise UsageError(f"another run is writing {self.path}. Wait for it, or use another --out.") from None
            except OSError:  # a file system without locks
                return file
            if self._is_at_path(file):
                return file
            file.close()  # the run that had the lock removed it just now

    def _is_at_path(self, file: BinaryIO) -> bool:
        return self.path.exists() and os.path.samestat(os.fstat(file.fileno()), self.path.stat())
