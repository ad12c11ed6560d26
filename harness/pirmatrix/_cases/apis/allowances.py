"""What an API is free to do by design. Randomness that follows the seed needs no allowance: it is observed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

COLUMNS, ROWS = -1, -2


class Allowance(NamedTuple):
    reason: str
    fields: Mapping[str, Any]  # of `Allowed`
    only_with: tuple[str, ...] = ()  # it holds only in these cases, and in the calls that name these options


def because(reason: str, /, only_with: str = "", **fields: Any) -> Allowance:
    return Allowance(reason, fields, tuple(only_with.split()))


def signs(axes: Mapping[str, int]) -> Allowance:
    """For each factor, the axis along which its vectors lie."""
    return because("The sign or phase of each vector is a free choice", signs=dict(axes))


UNSET = because("It leaves its result unset", unset=("out",))
SEES_LAYOUT = because("Its result depends on how its input lies in memory", sees_layout=True)
DYNAMIC_ONLY = because("It hands a tensor's contents or storage to Python, and a graph has neither", dynamic_only=True)
STATIC_ONLY = because("It puts parameters of its own into a program", static_only=True)
TIED_INDICES = because("At a tie or a NaN, its indices are a convention", tied_indices=True)
NEEDS_FINITE = because("How far a NaN or an infinity spreads depends on the algorithm", needs_finite=True)
LABELS_ARE_DATA = because(
    "Paddle takes labels and their weights for data, which is not trained", constant=("label", "weight", "pos_weight")
)
