"""What the processes say to each other. A worker answers every request with some messages, then `Done`."""

from __future__ import annotations

from dataclasses import dataclass

from .._registry.plan import Job
from .._results.schema import Build


@dataclass(frozen=True)
class Hello:
    """A node's first word to the scheduler: what it found, or why it cannot work."""

    build: Build = Build()  # noqa: RUF009 (frozen)
    device: str = ""
    error: str | None = None
    cards: tuple[int, ...] = ()
    fused_functions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    avx512: bool = False


@dataclass(frozen=True)
class Prepare:
    """Make the inputs and run the reference. The answer is a `Brief`, or the op's own `Failure`."""

    job: Job
    conditioned: bool = False


@dataclass(frozen=True)
class Observe:
    """Run one mode. The answer is each `Variant` as it starts, and its `Trial` as it ends."""

    job: Job
    mode: str
    fingerprint: str


@dataclass(frozen=True)
class Done:
    spent: bool  # the worker should not be used again
