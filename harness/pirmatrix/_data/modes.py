"""The modes, and what each is to a case. A mode's code is in `_paddle.runners`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .errors import UsageError, suggestion

DYNAMIC, LEGACY, PIR = DEFAULT_MODES = "dynamic", "legacy", "pir"
TRANSLATED, TO_STATIC, SOT, SAVED, PREDICTOR = "translated", "to_static", "sot", "saved", "predictor"

Ir = Literal["legacy", "pir"]


@dataclass(frozen=True)
class Mode:
    runner: str  # the module of `_paddle.runners` that makes the call
    ir: Ir | None = None  # what the Python function builds
    executor: Ir | None = None  # for a mode that builds a program and hands it to an executor itself
    has_backward: bool = True
    is_deployed: bool = False  # it runs a saved program, which gives a flat list and does not hand back its inputs
    converts: bool = False  # with `to_static`, in the IR that the build's users get
    decomposes: bool = False


MODES = {
    DYNAMIC: Mode("eager"),
    LEGACY: Mode("program", ir="legacy", executor="legacy"),
    PIR: Mode("program", ir="pir", executor="pir"),
    # The PIR executor translates a legacy program first. Old saved models run this way.
    TRANSLATED: Mode("program", ir="legacy", executor="pir"),
    TO_STATIC: Mode("to_static", converts=True),
    SOT: Mode("sot", converts=True),
    SAVED: Mode("saved", is_deployed=True, converts=True),
    PREDICTOR: Mode("predictor", has_backward=False, is_deployed=True, converts=True),
    "prim": Mode("program", ir="pir", executor="pir", decomposes=True),
}


@dataclass(frozen=True)
class ModeRoles:
    """What each mode is to a case."""

    default: tuple[str, ...] = DEFAULT_MODES  # those that run unless the user chooses
    deciding: tuple[str, ...] = (PIR,)  # those that count toward the status, where they run on PIR
    peers: tuple[str, ...] = DEFAULT_MODES  # those that a rule may ask about. The first says what the call should do
    judging: tuple[str, ...] = (DYNAMIC, LEGACY)  # the first of these that has a result judges the others
    is_for_upgrade: bool = False  # it is the user's own code, which did not run under PIR on Paddle 2


def modes_named(given: Iterable[str]) -> tuple[str, ...]:
    """In the order in which they run."""
    names = [name.lower() for name in given]
    for name in names:
        if name not in MODES:
            raise UsageError(f"unknown mode {name!r}.{suggestion(name, MODES)}")
    return tuple(mode for mode in MODES if mode in names)


def mode_title(mode: str) -> str:
    return "PIR" if mode == PIR else mode
