"""What one run will do. A job is a case in one dtype; run in a mode, it is a cell."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from .._errors import UsageError, suggestion

DYNAMIC, LEGACY, PIR, TRANSLATED, TO_STATIC = "dynamic", "legacy", "pir", "translated", "to_static"
DEFAULT_MODES = (DYNAMIC, LEGACY, PIR)
MODES = (*DEFAULT_MODES, TRANSLATED, TO_STATIC)
BUILT_IN_LEGACY, BUILT_IN_PIR = (LEGACY, TRANSLATED), (PIR, TO_STATIC)  # by the IR that Python code meets
UNKNOWN_DTYPE = "none"


class Job(msgspec.Struct, frozen=True, omit_defaults=True):
    op: str
    case: str
    dtype: str
    parameters: dict[str, Any] = {}
    cast: bool = False  # whether the case asks for `dtype`, or `inputs` just happens to return it
    unknown_dims: bool = False  # whether static modes declare the batch as -1
    call: str = ""  # a line of a call list, from which the op is made

    @property
    def id(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}]"


class Settings(msgspec.Struct, frozen=True):
    modes: tuple[str, ...] = DEFAULT_MODES
    seed: int = 0
    device: str = "auto"
    timeout: float = 60.0
    ops_paths: tuple[str, ...] = ()
    dry_run: bool = False
    stand_ins: bool = True
    ops: tuple[str, ...] | None = None  # those of the registry that will run, if that is known

    def __post_init__(self) -> None:
        if not (self.timeout > 0 and math.isfinite(self.timeout)):
            raise UsageError("the timeout is a number of seconds above 0")
        if abs(self.seed) >= 2**63:
            raise UsageError("the seed is a number that fits in 64 bits")


class Plan(msgspec.Struct, frozen=True):
    settings: Settings
    jobs: list[Job]


def modes_named(given: Iterable[str]) -> tuple[str, ...]:
    """In the order in which they run. None given means the default ones."""
    names = [name.lower() for name in given]
    for name in names:
        if name not in MODES:
            raise UsageError(f"unknown mode {name!r}.{suggestion(name, MODES)}")
    return tuple(mode for mode in MODES if mode in names) or DEFAULT_MODES
