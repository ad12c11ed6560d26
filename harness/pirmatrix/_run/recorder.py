"""A recording in the making. Each finished job is a file in a folder, so that `--resume` finds it again."""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from .._data import journal
from .._data.files import blaming, write_atomically
from .._data.recording import Header, write_recording


class Recorder:
    def __init__(self, path: Path, folder: Path | None) -> None:
        """With no `folder`, nothing is kept for a later run."""
        self._path, self._is_temporary = path, folder is None
        self._folder = folder or Path(tempfile.mkdtemp(prefix="pirmatrix-recording-"))

    def has(self, run: journal.Header, job: str) -> bool:
        return zipfile.is_zipfile(self._part(run, job))

    def add(self, run: journal.Header, job: str, packed: bytes) -> None:
        write_atomically(self._part(run, job), packed)

    def finish(self, run: journal.Header, jobs: Iterable[str]) -> None:
        def read(job: str) -> tuple[str, bytes]:
            with blaming(part := self._part(run, job)):
                return job, part.read_bytes()

        facts = {"build": run.build, "device": run.device, "seed": run.terms["seed"], "flags": run.flags}
        write_recording(self._path, Header(format="pirmatrix-recording", **facts), map(read, jobs))

    def close(self) -> None:
        if self._is_temporary:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _part(self, run: journal.Header, job: str) -> Path:
        """Named after the run too, since the user may put an earlier journal back."""
        return self._folder / f"{hashlib.sha256(msgspec.json.encode([run, job])).hexdigest()[:32]}.npz"
