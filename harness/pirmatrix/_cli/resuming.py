"""What a run takes from the journal beside `--out`, and what it leaves there."""

from __future__ import annotations

import hashlib
from pathlib import Path

import msgspec

from .._data.errors import UsageError
from .._data.journal import Contents, Header, Journal, Terms
from .._data.plan import Plan
from .._data.results import Cell
from .._data.text import counted
from .._run import identity
from .._run.orders import Hello, OpFiles

_OPTIONS = {"seed": "--seed", "modes": "--modes", "timeout": "--timeout", "pirmatrix": "pirmatrix"}
_CHANGES = {
    "dry_run": "--dry-run differs",
    "stand_ins": "--no-stand-ins differs",
    "jobs": "the selection, the shard, the cases or the calls have changed",
    "ops": "the ops' files have changed",
}


class Ledger:
    """The finished jobs of a run, this sitting's and earlier ones'."""

    def __init__(self, out: Path, plan: Plan, files: OpFiles, resume: bool) -> None:
        self.cells: dict[str, list[Cell]] = {}
        self.processors: set[bool | None] = set()
        self.plan, self.files, self._resume = plan, files, resume
        self._journal: Journal | None = None
        self._earlier: Contents | None = None
        self._avx512: bool | None = None
        self._can_write = True
        if out.exists() and not out.is_file():
            if resume:
                raise UsageError(f"--resume needs an --out that is a file, with a journal beside it, not {out}")
            return
        target = out.resolve() if out.is_symlink() else out
        self._journal = Journal(target.with_name(f"{target.name}.journal"))

    @property
    def can_resume(self) -> bool:
        return self._journal is not None and bool(self.cells)

    def recall(self) -> None:
        """With --resume, take over what the journal holds, if it is of this very run."""
        earlier = self._journal.read() if self._journal and self._resume else None
        if earlier is None or not earlier.cells:
            return
        then, now = msgspec.structs.asdict(earlier.header.terms), msgspec.structs.asdict(self._terms())
        for name in (name for name in now if then[name] != now[name]):
            raise self._refusal(
                _CHANGES.get(name) or f"{_OPTIONS[name]} was {_shown(then[name])}, and is now {_shown(now[name])}"
            )
        self._earlier, self.processors = earlier, set(earlier.processors)
        self.cells = {job.id: earlier.cells[job.id] for job in self.plan.jobs if job.id in earlier.cells}

    def start(self, hello: Hello) -> str | None:
        """Returns what the user should know."""
        self._avx512 = hello.avx512
        if self._journal is None:
            return None
        if self._earlier is not None:
            then = Hello(self._earlier.header.build, self._earlier.header.device)
            if (then.build, then.device) != (hello.build, hello.device):
                raise self._refusal(f"it ran {then}, and this is {hello}")
            self._journal.carry_on()
            return f"Resuming with {counted(sum(map(len, self.cells.values())), 'cell')} already finished."
        aside = self._journal.begin(Header(terms=self._terms(), build=hello.build, device=hello.device))
        if self._resume and aside is None:
            return "There is no unfinished run to resume, so every cell is run."
        if aside is None:
            return None
        return (
            f"Starting over. The journal of an unfinished run is now {aside}. "
            f"To carry that run on, rename it to {self._journal.path.name} and add --resume."
        )

    def add(self, cells: list[Cell]) -> str | None:
        """Returns what the user should know."""
        self.processors.add(self._avx512)
        self.cells[cells[0].job_id] = cells
        try:
            if self._journal and self._can_write:
                self._journal.add(cells, self._avx512)
        except UsageError as error:  # a full disk may have room again by the end
            self._can_write = False
            return f"{error}. The run goes on, and --resume would repeat its cells from here."
        return None

    def settle(self) -> None:
        """The complete results are on disk."""
        if self._journal:
            self._journal.remove()

    def close(self) -> None:
        if self._journal:
            self._journal.close()

    def _terms(self) -> Terms:
        settings = self.plan.settings
        uses_installed_ops = settings.op_files and not self.files.sources
        return Terms(
            pirmatrix=identity.pirmatrix_version() or "",
            seed=settings.seed,
            modes=settings.modes,
            timeout=settings.timeout,
            dry_run=settings.dry_run,
            stand_ins=settings.stand_ins,
            jobs=hashlib.sha256(msgspec.msgpack.encode(self.plan.jobs)).hexdigest()[:16],
            ops=identity.installed_ops() if uses_installed_ops else self.files.digest,
        )

    def _refusal(self, why: str) -> UsageError:
        assert self._journal is not None
        return UsageError(f"cannot resume from {self._journal.path}: {why}. To start over, leave out --resume.")


def _shown(value: object) -> str:
    return ",".join(value) if isinstance(value, tuple) else str(value)
