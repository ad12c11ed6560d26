"""What the processes say to each other. Requests and answers travel in lists. The last answer to each is `Done`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._data.plan import Job
from .._data.trials import Variant


@dataclass(frozen=True)
class Prepare:
    """Make the inputs and run the reference. The answer is a `Brief`, or the op's own `Failure`."""

    job: Job
    conditioned: bool = False


@dataclass(frozen=True)
class Observe:
    """Run one mode. The answer is each gradient `Variant` as it starts, and each `Trial`."""

    job: Job
    mode: str
    fingerprint: str = field(default="", compare=False)  # of the inputs, if another worker may have made them
    flags: dict[str, Any] = field(default_factory=dict)  # Paddle's, set for the rest of the worker's life
    perturb: int | None = None  # likewise, glibc's MALLOC_PERTURB_


@dataclass(frozen=True)
class Redraw:
    """The answer names the outputs that depend on the seed in this mode, each with whether its shape does too."""

    job: Job
    mode: str


@dataclass(frozen=True)
class ReadFlags:
    """The answer is the value of each of these flags that the build has."""

    job: Job
    names: tuple[str, ...]


@dataclass(frozen=True)
class ListGraph:
    """Build one variant's program. Each answer is a `Listing` that got further than the one before."""

    job: Job
    mode: str
    variant: Variant
    lower: bool  # run it too, to see which kernels PIR picks


@dataclass(frozen=True)
class Quote:
    """The answer is the job's `Recipe`, or why it cannot be written down."""

    job: Job
    outputs: dict[str, tuple[tuple[int, ...], str]]  # the shape and dtype of each that gets a cotangent


Request = Prepare | Observe | Redraw | ReadFlags | ListGraph | Quote


@dataclass(frozen=True)
class Done:
    spent: bool  # the worker should not be used again
