"""A recording, formats 1 and 2. docs/recordings.md describes them.

Between processes a job's entry travels *packed*: as a zip of its own, with its trials and its arrays. Format 1 stores
that as it is. Format 2 stores an array once for all jobs.
"""

import contextlib
import hashlib
import io
import threading
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from . import dtypes
from .dtypes import Array
from .errors import UsageError
from .files import blaming, writing_atomically
from .results import TORCH, Build
from .results_file import decode
from .traces import Trace
from .trials import Subject

SCHEMA = 2
MAX_ENTRY_BYTES = 2**30
MAX_HEADER_BYTES = 2**20
_HEADER, _TRIALS = "header.json", "trials.json"
_TOO_LARGE = "its results were too large to record"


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


class Given(msgspec.Struct, frozen=True):
    """All that a call and its backward were given."""

    arguments: str  # a digest of those that are no arrays, and of how all are nested
    arrays: dict[str, Array]  # inputs, parameters and buffers, by path
    cotangents: dict[str, Array]  # by output
    trainable: tuple[str, ...]
    computed: tuple[str, ...]  # the parameters and buffers that the layer computed or loaded itself


class RecordedFault(msgspec.Struct, frozen=True, omit_defaults=True):
    """As in a finding."""

    kind: str
    subject: str = ""
    variants: list[str] = []


Faults = dict[str, dict[str, list[RecordedFault]]]  # by mode and phase, for those that passed or failed


class RecordedJob(msgspec.Struct, frozen=True, omit_defaults=True):
    """One job."""

    job: str
    given: Given | None = None
    inputs: str = ""  # in format 1, a digest in place of `given`
    random: list[str] | None = None  # the outputs that depend on the seed. Format 1 does not say
    modes: dict[str, list[RecordedTrial]] = {}
    lack: str = ""  # why it has no modes
    is_lost: bool = False  # and whether the recorded build had results all the same
    trace: Trace | None = None  # of a model
    faults: Faults = {}  # earlier releases kept none


def pack(entry: RecordedJob) -> bytes:
    """Equal entries give equal bytes."""
    arrays: dict[str, Array] = {}

    def name(array: Array) -> dict[str, str]:
        dtype = dtypes.name_of(array)
        file = f"{hashlib.sha256(f'{dtype}{array.shape}'.encode() + array.tobytes()).hexdigest()[:32]}.npy"
        arrays[file] = array
        return {"file": file, "dtype": dtype}

    trials = msgspec.json.encode(entry, enc_hook=name)
    # Each array has two headers of zip's and one of NumPy's.
    if len(trials) + sum(array.nbytes + 1024 for array in arrays.values()) + 1024 > MAX_ENTRY_BYTES:
        return pack(RecordedJob(entry.job, lack=_TOO_LARGE, is_lost=True))
    return _zipped({_TRIALS: trials} | {file: _as_npy(array) for file, array in arrays.items()})


def unpack(job: str, packed: bytes | None) -> RecordedJob:
    if packed is None:
        return RecordedJob(job, lack="the recording lacks this case")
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
            entry = msgspec.json.decode(archive.read(_TRIALS), type=RecordedJob, dec_hook=load)
            return msgspec.structs.replace(entry, is_lost=True) if entry.lack == _TOO_LARGE else entry  # for format 1
    return RecordedJob(job, lack="the recording of this case cannot be read", is_lost=True)


def write_recording(path: Path, header: Header, entries: Iterable[tuple[str, bytes]]) -> None:
    """`entries` are packed, by job."""
    stored: set[str] = set()
    with writing_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), msgspec.json.encode(header))
        for job, packed in entries:
            with zipfile.ZipFile(io.BytesIO(packed)) as parts:
                for name in (name for name in parts.namelist() if name not in stored):
                    member = f"{_stem_of(job)}.json" if name == _TRIALS else f"arrays/{name}"
                    archive.writestr(zipfile.ZipInfo(member), parts.read(name))
                stored.update(set(parts.namelist()) - {_TRIALS})


def holds_recording(path: Path) -> bool:
    with contextlib.suppress(UsageError), Recordings([path]):
        return True
    return False


class Recordings(contextlib.ExitStack):
    """The files that `--against` names, read as one. Only their tables of contents are kept in memory."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__()
        self.headers: dict[Path, Header] = {}
        self._holders: dict[str, tuple[Path, zipfile.ZipFile, zipfile.ZipInfo]] = {}  # by a job's member, less suffix
        self._lock = threading.Lock()  # each node's requests come in a thread of their own
        try:
            for path in paths:
                self._add(path)
        except BaseException:
            self.close()
            raise

    def check_fit(self, jobs: Sequence[str], seed: int, dry_run: bool) -> None:
        """Refuses a run that they could not judge."""
        for path, header in self.headers.items():
            if header.seed != seed:
                raise UsageError(f"{path} was recorded with seed {header.seed}, and this run has {seed}. Use the same.")
        entries = (unpack(job, packed) for job in jobs if (packed := self.read(job)) is not None)
        if self.headers and jobs and not any(dry_run or it.is_lost or not it.lack for it in entries):
            raise UsageError(
                f"{', '.join(map(str, self.headers))} has none of this run's cases with values, so nothing would be "
                "compared. Record the same selection, and not in a dry run."
            )

    def read(self, job: str) -> bytes | None:
        """Its packed entry, if there is one."""
        if (stem := _stem_of(job)) not in self._holders:
            return None
        path, archive, member = self._holders[stem]
        with self._lock:
            content = _read(path, archive, member.filename, MAX_ENTRY_BYTES)
            if self.headers[path].schema == 1:
                return content
            with _reading(path):
                files = _array_files(content)
                size = sum(archive.getinfo(f"arrays/{file}").file_size for file in files)
            if size > MAX_ENTRY_BYTES:
                raise UsageError(f"{path}: {job} is larger than the limit of {MAX_ENTRY_BYTES // 2**20} MiB")
            return _zipped({_TRIALS: content} | {file: _read(path, archive, f"arrays/{file}", size) for file in files})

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
                first, _, held = self._holders.setdefault(member.filename.rpartition(".")[0], (path, archive, member))
                if held.CRC != member.CRC:  # one of the two would not judge
                    raise UsageError(
                        f"{first} and {path} hold different results of one case. "
                        "Give --against one recording, or the shards of one."
                    )


def _stem_of(job: str) -> str:
    """A job's id may hold any character."""
    return f"jobs/{hashlib.sha256(job.encode()).hexdigest()[:32]}"


def _array_files(trials: bytes) -> list[str]:
    files: dict[str, None] = {}

    def note(_: type, stored: Any) -> Array:
        files[stored["file"]] = None
        return np.zeros(0)

    msgspec.json.decode(trials, type=RecordedJob, dec_hook=note)
    return list(files)


def _as_npy(array: Array) -> bytes:
    is_numpys = array.dtype.type.__module__ == "numpy"  # .npy has no name for bfloat16, so it gets the bits
    np.save(buffer := io.BytesIO(), array if is_numpys else array.view(f"u{array.itemsize}"), allow_pickle=False)
    return buffer.getvalue()


def _zipped(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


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
