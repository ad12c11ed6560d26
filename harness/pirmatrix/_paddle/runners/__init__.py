"""The modes' code. A mode names a module of this package, which fits `Runner`.

A module's `steps(setup, watch)` both runs a case and is the body of its script, so it uses only Paddle, NumPy and the
standard library. To make the script, `_explain.inlining` rewrites it:

- `setup.NAME` becomes a value or a variable, and an `if` on it becomes the branch that was taken;
- the calls of `watch`, which only observe, are left out, and an `if` on one counts as true;
- the body of a function that is given `setup` takes the place of its call, so both use the same names.
"""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, cast

from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.modes import Mode
from ..._data.trials import Trial


@dataclass(frozen=True)
class Request:
    case: Case
    mode: Mode
    place: Any
    cotangents: Mapping[str, Array]  # by output, each in its output's dtype; empty for a forward-only trial
    forward: Trial | None = None  # which a backward trial follows
    dry_run: bool = False  # build the program, and run nothing
    reads_graph: bool = False  # note the program's operators in full
    switched_off: tuple[str, ...] = ()  # in the Predictor
    notes_kernels: bool = False
    seed: int | None = None  # that Paddle was given just before


class ResultPlaces(NamedTuple):
    """Where `steps` leaves its arrays: expressions in a subject's `path`, `index`, `gradient` name or `input` name."""

    output: str
    gradient: str = ""
    input: str = ""
    gradient_tensor: str = ""  # of which `gradient` is the array


class Runner(Protocol):
    RESULTS: ResultPlaces

    def steps(self, setup: Any, watch: Any) -> None: ...

    def run(self, request: Request, trial: Trial) -> None:
        """Make the call for `trial.variant`, and fill in `trial` on the way, so that an exception loses nothing."""


class WrongExecutor(Exception):
    """The call did not run in the mode that its cell names."""


def runner_of(mode: Mode) -> Runner:
    return cast(Runner, importlib.import_module(f"{__name__}.{mode.runner}"))
