"""The ways to make a call. A mode names the module of this package that runs it, which has `run(request, trial)`.

That makes the call for `trial.variant`, and fills in `trial` on the way, so that an exception loses nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.modes import Mode


@dataclass(frozen=True)
class Request:
    case: Case
    mode: Mode
    place: Any
    cotangents: Mapping[str, Array]  # by output, each in its output's dtype; empty for a forward-only trial
    dry_run: bool = False  # build the program and read it, and run nothing


class WrongExecutor(Exception):
    """The call did not run in the mode that its cell names."""
