"""A run's finished jobs: those that `--resume` takes from the journal, and those that it adds there."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from .._data.errors import UsageError
from .._data.journal import Header, Journal, journal_path
from .._data.plan import Settings
from .._data.results import TORCH, Cell, Libraries, all_libraries
from .._data.text import counted
from . import identity
from .messages import Listener, NodeInfo
from .user_code import UserCode

if TYPE_CHECKING:
    from .recorder import Recorder

_CHANGES = {
    "dry_run": "--dry-run differs",
    "stand_ins": "--no-stand-ins differs",
    "jobs": "the selection, the shard, the cases or the calls have changed",
    "ops": "the ops' files have changed",
    "against": "--against differs",
    "notes_kernels": "--all differs",
    "recorded": "the recordings that --against names have changed",
}


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def terms_of(settings: Settings, code: UserCode) -> dict[str, Any]:
    """All that decides the cells of a job, apart from the machine. A new field of `Settings` is among it unasked."""
    options = msgspec.structs.asdict(settings) | {"modes": list(settings.modes)}  # as they read back from a journal
    del options["op_files"]  # paths may move, so the contents count
    del options["device"]  # "auto" may mean any, so the one that the nodes take counts
    options["against"] = [TORCH] * settings.uses_torch  # the run adds what files hold
    installed = identity.installed_ops() if code.uses_installed_ops else ""
    ops = digest([installed, sorted(code.contents.values())])
    return {"pirmatrix": identity.pirmatrix_version(), **options, "ops": ops}


class Checkpoint:
    def __init__(self, out: Path | None, resume: bool, terms: dict[str, Any], listener: Listener) -> None:
        self.cells: dict[str, list[Cell]] = {}  # by job
        self.processors: set[bool | None] = set()
        self.info: NodeInfo | None = None  # None until the run has started
        self._resume, self._terms, self._listener = resume, terms, listener
        self.recorder: Recorder | None = None
        self._header: Header | None = None  # before the start, that of the run to resume
        self._can_write = True
        self.journal = Journal(journal_path(out)) if out and (out.is_file() or not out.exists()) else None
        if resume and not self.journal:
            raise UsageError(f"--resume needs an --out that is a file, with a journal beside it, not {out}")

    def recall(self, modes: Mapping[str, Sequence[str]]) -> None:
        """With --resume, take over what the journal holds, if it is of this very run. `modes` has those of each job."""
        earlier = self.journal.read() if self.journal and self._resume else None
        if earlier is None or not earlier.cells:
            return
        for name, now in self._terms.items():
            if (then := earlier.header.terms.get(name)) != now:
                option = name if name == "pirmatrix" else f"--{name.replace('_', '-')}"
                raise self._refusal(_CHANGES.get(name) or f"{option} was {_shown(then)}, and is now {_shown(now)}")
        self._header, self.processors = earlier.header, earlier.processors
        self.cells = {
            job: cells for job, cells in earlier.cells.items() if tuple(it.mode for it in cells) == modes.get(job)
        }
        if self.recorder:  # a job whose arrays were not kept runs again
            self.cells = {job: cells for job, cells in self.cells.items() if self.recorder.has(earlier.header, job)}

    @property
    def libraries(self) -> Libraries:
        """Of the run's start too, if it was resumed."""
        return all_libraries(it.libraries for it in (self._header, self.info) if it)

    def finished_cells(self) -> list[Cell]:
        return [cell for cells in self.cells.values() for cell in cells]

    def start(self, info: NodeInfo) -> None:
        header = Header(
            terms=self._terms, build=info.build, device=info.device, flags=info.flags, libraries=info.libraries
        )
        note = self._begin(self.journal, header, info) if self.journal else None
        self._header = self._header or header
        self.info = info
        self._listener.started(info)
        for text in filter(None, (*info.notes, note)):
            self._listener.warn(text)

    def add(self, cells: list[Cell], entry: bytes) -> None:
        assert self.info is not None and self._header is not None
        if self.recorder:
            self.recorder.add(self._header, cells[0].job_id, entry)
        self.processors.add(self.info.avx512)
        self.cells[cells[0].job_id] = cells
        try:
            if self.journal and self._can_write:
                self.journal.add(cells, self.info.avx512)
        except UsageError as error:  # a full disk may have room again by the end
            self._can_write = False
            self._listener.warn(f"{error}. The run goes on, and --resume would repeat its cells from here.")
        self._listener.finished(cells)

    def complete(self, jobs: list[str]) -> None:
        assert self._header is not None
        if self.recorder:
            self.recorder.finish(self._header, jobs)
        if self.journal:
            self.journal.remove()

    def close(self) -> None:
        if self.recorder:
            self.recorder.close()
        if self.journal:
            self.journal.close()

    def _begin(self, journal: Journal, header: Header, info: NodeInfo) -> str | None:
        """Returns what the user should know."""
        if self._header:
            then = NodeInfo(self._header.build, self._header.device, self._header.flags)
            if then.difference(info):
                raise self._refusal(f"it ran {then}, and this is {info}")
            journal.carry_on()
            return f"Resuming with {counted(len(self.finished_cells()), 'cell')} already finished."
        if aside := journal.begin(header):
            return (
                f"Starting over. The journal of an unfinished run is now {aside}. "
                f"To carry that run on, rename it to {journal.path.name} and add --resume."
            )
        return "There is no unfinished run to resume, so every cell is run." if self._resume else None

    def _refusal(self, why: str) -> UsageError:
        assert self.journal is not None
        return UsageError(f"cannot resume from {self.journal.path}: {why}. To start over, leave out --resume.")


def _shown(value: object) -> str:
    return ",".join(map(str, value)) or "not given" if isinstance(value, list) else str(value)
