"""Reading what users wrote and writing what they keep."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from .errors import UsageError


@contextlib.contextmanager
def blaming(what: object) -> Iterator[None]:
    """Turn the system's refusal into a message that starts with `what`."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{what}: {error.strerror}") from None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pirmatrix"


def read_text(path: Path, max_bytes: int) -> str:
    with blaming(path), path.open("rb") as file:
        data = file.read(max_bytes + 1) if path.stat().st_size <= max_bytes else None
    if data is None or len(data) > max_bytes:
        raise UsageError(f"{path}: larger than the limit of {max_bytes // 2**20} MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None


def check_writable(path: Path) -> None:
    """Refuse before a long run, not after it."""
    with blaming(f"cannot write {path}"):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if stat.S_ISDIR(path.stat().st_mode):  # unlike `is_dir`, this tells of a loop of links
                raise UsageError(f"cannot write {path}: it is a folder")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(path if path.exists() else folder, os.W_OK):
        raise UsageError(f"cannot write {path}: {folder} is not a writable folder")


def check_output(path: Path, option: str, kind: str, holds: Callable[[Path], bool], read: Iterable[Path] = ()) -> None:
    """An output replaces only an empty file or one that `holds` its own `kind`, and never one that is `read`."""
    check_writable(path)
    if path.is_file() and any(it.exists() and path.samefile(it) for it in read):
        raise UsageError(f"{option} would overwrite {path}, which this command reads. Name another file.")
    if path.is_file() and path.stat().st_size and not holds(path):
        raise UsageError(f"{path} exists and is not {kind}. Name another file with {option}, or delete this one.")


def start_of(path: Path) -> str:
    """Enough of a file to tell its kind."""
    with blaming(path), path.open("rb") as file:
        return file.read(2**16).decode(errors="replace")


def write_atomically(path: Path, data: bytes) -> None:
    with writing_atomically(path) as file:
        file.write(data)


@contextlib.contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one, whenever this process dies."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with blaming(f"cannot write {path}"), contextlib.suppress(BrokenPipeError):  # the reader may leave early
        if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
            with path.open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
