"""What a Paddle source tree says. These types are part of the results file, and of `kernels --source --json`."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from .kernels import Operator

ALL_DTYPES = "all"
Answer = Literal["phi", "fluid", "other-dtypes", "unread", "none"]


class Place(Struct, frozen=True):
    file: str  # from the tree's top folder
    line: int


class Unread(Struct, frozen=True):
    """Something that could not be read, and so is missing from the answers."""

    file: str
    line: int  # 0: the whole file
    why: str
    name: str = ""  # the operator or kernel, if that much is known

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.why}"


class Registration(Struct, frozen=True):
    kernel: str
    kind: Literal["phi", "fluid"]
    device: str
    dtypes: list[str]
    file: str
    line: int
    conditions: list[str]  # all must hold for it to be compiled
    strided: bool = False


@dataclass(frozen=True)
class SourceOperator(Operator):
    """`kernel`, `file`, `line` and `conditions` are those of its main registration, or else of its definition."""

    file: str | None
    line: int | None
    conditions: list[str]
    pir_definition: Place | None
    registrations: list[Registration]  # its own, and its gradient's
    unread: list[Unread]


class Source(Struct, frozen=True):
    path: str
    commit: str = ""  # empty if it is not known
    digest: str = ""  # of what was read, which tells trees apart wherever they are
    unread: list[Unread] = []


class SourceKernel(Struct, frozen=True, omit_defaults=True):
    """What the source has of a kernel that the build lacks."""

    name: str
    answer: Answer
    dtype: str = ""  # set if the build has the kernel on the run's device, and lacks only this dtype
    registration: Registration | None = None  # the one that gives the answer
    left_out: bool = False  # whether the build lacks that registration
    devices: dict[str, list[str]] = {}
    backward: list[str] = []  # the devices with a gradient kernel
    pir: Place | None = None  # where PIR defines the operator
    unread: list[Unread] = []
