"""What a benchmark yields, and how it takes the time."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    basis: str  # the measurements that it comes from
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_met(self) -> bool:
        is_low_enough = self.at_most is None or self.value <= self.at_most
        return is_low_enough and (self.at_least is None or self.value >= self.at_least)

    def __str__(self) -> str:
        target = f"<= {self.at_most:g}" if self.at_most else f">= {self.at_least:g}" if self.at_least else ""
        return f"{self.name:<58}{self.value:>8.2f}  {target:<8}{'' if self.is_met else 'MISSED':<8}{self.basis}"


def medians(actions: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Seconds for each action. They take turns, so that a busy moment slows them alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(rounds):
        for action, taken in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]
