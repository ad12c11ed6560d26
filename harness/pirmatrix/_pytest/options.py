"""What the plugin and `cells()` are asked for. Each field is a keyword of the one and an option of the other."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from .._data.errors import UsageError
from .._data.modes import modes_named
from .._data.plan import Settings
from .._data.results import TORCH, Selection
from .._data.text import split

Names = str | Iterable[str]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Options:
    only: Names
    all: bool
    ops: Paths
    calls: Paths
    call: Names
    baseline: str | os.PathLike[str] | None
    case: Names
    dtype: Names
    modes: Names
    vary: Names
    order: int
    against: Paths
    full: bool
    device: str
    dry_run: bool
    stand_ins: bool
    seed: int
    timeout: float

    @classmethod
    def gather(cls, value_of: Callable[[str], Any]) -> "Options":
        return cls(*(value_of(field.name) for field in fields(cls)))

    def resolve(self) -> tuple[Selection, Settings]:
        if self.order not in (1, 2):
            raise UsageError(f"the order is 1 or 2, not {self.order!r}")
        selection = Selection(
            ops=split(_listed(self.only)),
            all=self.all,
            cases=split(_listed(self.case)),
            dtypes=split(_listed(self.dtype)),
            ops_paths=_listed(self.ops),
            full=self.full,
            modes=split(_listed(self.modes)),
            stand_ins=self.stand_ins,
            calls=_listed(self.calls),
            lines=_listed(self.call),
            vary=split(_listed(self.vary)),
            order=self.order,
            against=_listed(self.against),
        )
        # A test may change the current folder before a recording is opened.
        against = tuple(TORCH if it.lower() == TORCH else str(Path(it).absolute()) for it in selection.against)
        modes, device = modes_named(selection.modes), self.device.strip()
        return selection, Settings(
            modes, self.seed, device, self.timeout, self.dry_run, self.stand_ins, against=against
        )


def _listed(given: Paths) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]
