"""The ways to run a call. A mode is a module of this package, named as users name it, that fits `Mode`."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..._data.case import Problem
from ..._data.dtypes import Array
from ..._data.trials import Trial


@dataclass(frozen=True)
class Request:
    problem: Problem
    place: Any
    cotangents: Mapping[str, Array]  # by output, each in its output's dtype; empty for a forward-only trial
    dry_run: bool = False  # build the program and read it, and run nothing


class Mode(Protocol):
    def run(self, request: Request, trial: Trial) -> None:
        """Make the call for `trial.variant`, filling in `trial` on the way so that an exception loses nothing."""


class WrongExecutor(Exception):
    """The call did not run in the mode that its cell names."""


def mode_named(name: str) -> Mode:
    return importlib.import_module(f"{__name__}.{name}")
