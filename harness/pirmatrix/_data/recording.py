"""A recording, format 1: a zip of `header.json` and one `.npz` for each job. docs/recordings.md describes it."""

import contextlib
import hashlib
import io
import os
import threading
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from . import dtypes
from .dtypes import Array
from .errors import UsageError
from .files import blaming
from .results import TORCH, Build
from .results_file import decode
from .traces import Trace
from .trials import Subject

SCHEMA = 1
MAX_ENTRY_BYTES = 2**28
MAX_HEADER_BYTES = 2**20
_HEADER, _TRIALS = "header.json", "trials.json"


class Header(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    format: Literal["pirmatrix-recording"]
    build: Build
    device: str
    seed: int
    flags: dict[str, str] = {}


class Value(msgspec.Struct, frozen=True, omit_defaults=True):
    role: Literal["output", "gradient", "input"]
    path: str
    array: Array
    is_python: bool = False
    fault: Literal["", "wrong", "disputed"] = ""  # disputed: only another mode's word is against it

    @property
    def subject(self) -> Subject:
        return Subject(self.role, self.path)


class RecordedTrial(msgspec.Struct, frozen=True):
    trainable: tuple[str, ...]
    output: str | None
    structure: str | None  # None if it is in doubt
    values: list[Value]


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """One job."""

    job: str
    inputs: str = ""  # a digest
    modes: dict[str, list[RecordedTrial]] = {}
    lack: str = ""  # why it has no modes
    trace: Trace | None = None  # of a model


def recording_paths(against: Iterable[str]) -> list[Path]:
    return [Path(name) for name in against if name.lower() != TORCH]


def member_of(job: str) -> str:
    """A job's id may hold any character."""
    return f"jobs/{hashlib.sha256(job.encode()).hexdigest()[:32]}.npz"


def pack(entry: Entry) -> bytes:
    """Equal entries give equal bytes."""
    arrays: dict[object, tuple[str, Array]] = {}

    def name(array: Array) -> dict[str, str]:
        dtype = dtypes.name_of(array)
        key = dtype, array.shape, hashlib.sha256(array.tobytes()).digest()
        return {"file": arrays.setdefault(key, (f"{len(arrays)}.npy", array))[0], "dtype": dtype}

    trials, buffer = msgspec.json.encode(entry, enc_hook=name), io.BytesIO()
    # Each array has two headers of zip's and one of NumPy's.
    if len(trials) + sum(array.nbytes + 1024 for _, array in arrays.values()) + 1024 > MAX_ENTRY_BYTES:
        return pack(Entry(entry.job, lack="its results were too large to record"))
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_TRIALS), trials)
        for file, array in arrays.values():
            is_numpys = array.dtype.type.__module__ == "numpy"  # .npy has no name for bfloat16, so it gets the bits
            with archive.open(zipfile.ZipInfo(file), "w") as member:
                np.save(member, array if is_numpys else array.view(f"u{array.itemsize}"), allow_pickle=False)
    return buffer.getvalue()


def unpack(job: str, packed: bytes | None) -> Entry:
    if packed is None:
        return Entry(job, lack="the recording lacks this case")
    arrays: dict[str, Array] = {}

    def load(_: type, stored: Any) -> Array:
        if (file := stored["file"]) not in arrays:
            array = np.load(io.BytesIO(archive.read(file)), allow_pickle=False)
            if array.dtype.kind not in "biufc":
                raise ValueError("not numbers")
            is_bits = dtypes.name_of(array) != stored["dtype"]
            arrays[file] = array.view(dtypes.numpy_dtype(stored["dtype"])) if is_bits else array
        return arrays[file]

    # zipfile and NumPy raise many kinds of error on bad data.
    with contextlib.suppress(Exception), zipfile.ZipFile(io.BytesIO(packed)) as archive:
        if sum(member.file_size for member in archive.infolist()) <= MAX_ENTRY_BYTES:
            return msgspec.json.decode(archive.read(_TRIALS), type=Entry, dec_hook=load)
    return Entry(job, lack="the recording of this case cannot be read")


def write_recording(path: Path, header: Header, entries: Iterable[tuple[str, bytes]]) -> None:
    """`entries` are packed, by job. Readers see the old file or the new one, whenever this process dies."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with blaming(f"cannot write {path}"):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(zipfile.ZipInfo(_HEADER), msgspec.json.encode(header))
                for job, packed in entries:
                    archive.writestr(zipfile.ZipInfo(member_of(job)), packed)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


class Recordings(contextlib.ExitStack):
    """The files that `--against` names, read as one. Only their tables of contents are kept in memory."""

    def __init__(self, against: Sequence[str]) -> None:
        super().__init__()
        self.headers: dict[Path, Header] = {}
        self._holders: dict[str, tuple[Path, zipfile.ZipFile]] = {}  # by member
        self._lock = threading.Lock()  # each node's requests come in a thread of their own
        try:
            for path in recording_paths(against):
                self._add(path)
        except BaseException:
            self.close()
            raise

    def read(self, job: str) -> bytes | None:
        """Its packed entry, if there is one."""
        if (member := member_of(job)) not in self._holders:
            return None
        path, archive = self._holders[member]
        with self._lock:
            return _read(path, archive, member, MAX_ENTRY_BYTES)

    def _add(self, path: Path) -> None:
        with blaming(f"--against {path}"):
            if not path.is_file():
                raise UsageError(f"--against takes {TORCH} or a file that --record wrote, and {path} is no file")
        with _reading(path):
            archive = self.enter_context(zipfile.ZipFile(path))
        if _HEADER not in archive.namelist():
            raise UsageError(f"{path}: not a pirmatrix recording: it has no {_HEADER}")
        text = _read(path, archive, _HEADER, MAX_HEADER_BYTES).decode(errors="replace")
        self.headers[path] = decode(path, text.encode(), Header, "recording", SCHEMA)
        for member in archive.infolist():
            if member.filename.startswith("jobs/"):
                first, holder = self._holders.setdefault(member.filename, (path, archive))
                if holder.getinfo(member.filename).CRC != member.CRC:  # one of the two would not judge
                    raise UsageError(
                        f"{first} and {path} hold different results of one case. "
                        "Give --against one recording, or the shards of one."
                    )


def _read(path: Path, archive: zipfile.ZipFile, member: str, limit: int) -> bytes:
    if archive.getinfo(member).file_size > limit:
        raise UsageError(f"{path}: {member} is larger than the limit of {limit // 2**20} MiB")
    with _reading(path), archive.open(member) as file:
        return file.read(limit + 1)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except Exception as error:  # zipfile raises many kinds
        raise UsageError(f"{path}: cut short, damaged, or not a pirmatrix recording ({error})") from None
