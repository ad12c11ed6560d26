"""What the parts of a run tell one another: a node and the scheduler, and the run and its caller."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec

from .._data.plan import Settings
from .._data.reach import Reached
from .._data.results import Build, Cell, Libraries, Refusal
from .user_code import UserCode

INTERRUPTED = "interrupted"
T = TypeVar("T")


class NodeSetup(msgspec.Struct, frozen=True):
    settings: Settings
    seat: int  # which of its machine's nodes this is
    seats: int
    code: UserCode | None  # for a node that cannot read the scheduler's files
    records: bool = False  # whether it sends each job's arrays with its cells


class NodeInfo(msgspec.Struct, frozen=True):
    """The fields of a node's `Host` that the scheduler needs."""

    build: Build = Build()
    device: str = ""
    flags: dict[str, str] = {}
    libraries: Libraries = {}
    cards: tuple[int, ...] = ()
    fused_functions: tuple[str, ...] = ()
    public: dict[str, list[str]] = {}
    options: dict[str, dict[str, bool]] = {}
    device_kernels: dict[str, list[str]] = {}
    notes: tuple[str, ...] = ()
    avx512: bool | None = False  # None where it speaks for machines that differ in this

    def __str__(self) -> str:
        flags = " ".join(f"{name}={value}" for name, value in self.flags.items())
        return f"{self.build} ({self.build.short_commit}) on {self.device}" + (flags and f" with {flags}")

    def difference(self, other: "NodeInfo") -> str | None:
        """What keeps the cells of the two out of one run, if anything."""
        names = {"build": "Paddle builds", "device": "devices", "flags": "FLAGS_* variables"}
        return next((name for field, name in names.items() if getattr(self, field) != getattr(other, field)), None)


class Listener:
    """Hears how a run goes. Override what you need."""

    def refused(self, line: Refusal) -> None:
        """A line of a call list cannot be run."""

    def reached(self, reached: Reached) -> None:
        """The ops that a change reaches have been chosen."""

    def selected(self, total: int, resumed: list[Cell]) -> None:
        """The run has `total` cells, and its nodes are starting."""

    def started(self, info: NodeInfo) -> None:
        """Every node has imported Paddle."""

    def finished(self, cells: list[Cell]) -> None:
        """Called once for each job."""

    def warn(self, text: str) -> None:
        """Something that the user should know, such as that a machine was lost."""

    def stopped(self, why: str, can_resume: bool) -> None:
        """The results are incomplete."""


def common(values: Iterable[T]) -> T | None:
    """The value that they all have, if there is one."""
    first, *others = set(values)
    return None if others else first
