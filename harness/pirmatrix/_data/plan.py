"""What one run will do. A job is a case in one dtype; run in a mode, it is a cell."""

import math
from typing import Any

import msgspec

from .errors import UsageError
from .modes import DEFAULT_MODES
from .results import VARIATION_MARK

UNKNOWN_DTYPE = "none"


class Variation(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    path: str = ""  # of the input that it is about
    number: int | None = None  # a size or an axis
    outputs: dict[str, tuple[tuple[int, ...], str]] = {}  # for second derivatives, as the plain case showed them


class OperatorCall(msgspec.Struct, frozen=True):
    name: str
    arguments: list[Any]


class SavedModel(msgspec.Struct, frozen=True):
    program: str
    parameters: str
    inputs: str  # a .npz file, if the user gave one
    shapes: dict[str, tuple[int, ...]]
    checksum: int  # of the three, so that a resumed run notices a change


class Job(msgspec.Struct, frozen=True, omit_defaults=True):
    op: str
    case: str
    dtype: str
    parameters: dict[str, Any] = {}
    cast: bool = False  # whether the case asks for `dtype`, or `inputs` just happens to return it
    unknown_dims: bool = False  # whether static modes declare the batch as -1
    call: str = ""  # a line of a call list, from which the case is made
    variation: Variation | None = None
    arrays: dict[str, Any] = {}  # inputs in place of its own, by path
    grad: tuple[str, ...] | None = None  # in place of its op's
    modes: tuple[str, ...] = ()  # in place of the run's
    is_model: bool = False
    training: bool = False
    saved: SavedModel | None = None
    operator: OperatorCall | None = None  # one operator of a model, from which the case is made

    @property
    def plain(self) -> "Job":
        """The job of which it is a variation."""
        return msgspec.structs.replace(self, case=self.case.partition(VARIATION_MARK)[0], variation=None)

    @property
    def id(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}]"


class Settings(msgspec.Struct, frozen=True):
    modes: tuple[str, ...] = DEFAULT_MODES
    seed: int = 0
    device: str = "auto"
    timeout: float = 60.0
    dry_run: bool = False
    stand_ins: bool = True
    op_files: dict[str, str] = {}  # where each op is defined: an absolute path, or an installed module's name
    against: tuple[str, ...] = ()  # further judges: "torch", or a recording's path

    def __post_init__(self) -> None:
        if not (self.timeout > 0 and math.isfinite(self.timeout)):
            raise UsageError("the timeout is a number of seconds above 0")
        if abs(self.seed) >= 2**63:
            raise UsageError("the seed is a number that fits in 64 bits")

    def op_file_of(self, job: Job) -> str:
        return "" if job.call or job.saved else self.op_files.get(job.op, "")

    def modes_of(self, job: Job) -> tuple[str, ...]:
        return job.modes or self.modes
