"""What a benchmark yields, as a row of a Markdown table."""

from __future__ import annotations

from dataclasses import dataclass

HEADING = "| Figure | Target | Measured | From |\n|---|---|---|---|"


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
        target = f"At most {self.at_most:g}" if self.at_most else f"At least {self.at_least:g}" if self.at_least else ""
        return f"| {self.name} | {target} | {self.value:,.2f}{'' if self.is_met else ', **missed**'} | {self.basis} |"


def ratio(
    name: str, first: float, second: float, unit: str, *, at_most: float | None = None, at_least: float | None = None
) -> Figure:
    return Figure(name, first / second, f"{first:,.1f} / {second:,.1f} {unit}", at_most, at_least)
