"""What one run will do. A job is a case in one dtype; run in a mode, it is a cell."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from .errors import UsageError
from .modes import ModeRoles
from .results import DERIVATION_MARK, TORCH, Cell, Evidence, Outcome, recordings_among

if TYPE_CHECKING:  # they load NumPy, which a run does only after it has started a node
    from .case import Case, Replacement

UNKNOWN_DTYPE = "none"


class Listing(NamedTuple):
    lines: list[str]
    operators: list[str]


class CaseMaker(msgspec.Struct, frozen=True):
    """What a job's case is made from. Its subclasses are in `_cases`, and nothing else tells them apart."""

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        """This runs in a worker. `definitions` are the ops and models of the worker's op file."""
        raise NotImplementedError

    def listing(self, key: str) -> Listing | None:
        """Of a program that nobody has read, and that can be made smaller."""
        return None

    def smaller(self, key: str) -> Iterator[tuple[str, CaseMaker]]:
        """That program with an operator or an output less. A label names the same cut in any smaller one."""
        yield from ()

    @property
    def modes(self) -> ModeRoles:
        return ModeRoles()

    @property
    def is_slow_to_build(self) -> bool:
        """Its definition is a model, which may need a large library."""
        return False

    @property
    def definition(self) -> str:
        """The name of the op or model that it needs from an op file."""
        return ""

    @property
    def files(self) -> list[Path]:
        """The user's data files that it reads."""
        return []

    @property
    def shown_as(self) -> dict[str, Any]:
        """The fields of its cells that say where they come from."""
        return {}

    @property
    def listed_as(self) -> tuple[str, str]:
        """For `pirmatrix list`: what it runs, and what gets gradients."""
        return "", ""


class Derivation(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    path: str = ""  # of the input that it is about
    number: int | None = None  # a size or an axis
    dtype: str = ""  # of the job, if it is not that of the sample call
    outputs: dict[str, tuple[tuple[int, ...], str]] = {}  # for second derivatives, as the plain case showed them


class Job(msgspec.Struct, frozen=True):
    op: str
    case: str
    dtype: str
    maker: CaseMaker
    derivation: Derivation | None = None
    replacement: Replacement | None = None

    @property
    def plain(self) -> Job:
        """The job of which it is a derived case."""
        return msgspec.structs.replace(self, case=self.case.partition(DERIVATION_MARK)[0], derivation=None)

    @property
    def id(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}]"

    def key(self, seed: int) -> str:
        """All that is random about its case follows from this."""
        return f"{seed} {self.plain.id}"

    def cell(self, mode: str, outcome: Outcome, evidence: Evidence, **fields: Any) -> Cell:
        return Cell(self.op, self.case, self.dtype, mode, outcome, evidence, **self.maker.shown_as, **fields)


class Settings(msgspec.Struct, frozen=True):
    modes: tuple[str, ...] = ()  # none: each job's default ones
    seed: int = 0
    device: str = "auto"
    timeout: float = 60.0
    dry_run: bool = False
    stand_ins: bool = True
    op_files: dict[str, str] = {}  # where each op is defined: an absolute path, or an installed module's name
    against: tuple[str, ...] = ()  # further judges: "torch", or a recording's path
    variants: bool = True  # of each backward
    notes_kernels: bool = False  # in each cell, those that ran
    reads_options: bool = False  # of every API, which takes too long for a short run

    def __post_init__(self) -> None:
        if not (self.timeout > 0 and math.isfinite(self.timeout)):
            raise UsageError("the timeout is a number of seconds above 0")
        if abs(self.seed) >= 2**63:
            raise UsageError("the seed is a number that fits in 64 bits")

    @property
    def uses_torch(self) -> bool:
        return TORCH in map(str.lower, self.against)

    @property
    def recordings(self) -> list[Path]:
        return recordings_among(self.against)

    def op_file_of(self, job: Job) -> str:
        return self.op_files.get(job.maker.definition, "")

    def modes_of(self, job: Job) -> tuple[str, ...]:
        return self.modes or job.maker.modes.default
