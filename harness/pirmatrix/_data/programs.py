"""A program in either IR, as plain data."""

from dataclasses import dataclass, field

ABSENT = "absent"  # an optional operand or result that is not there
MADE_FROM = " of "  # in an operand, between the operator that made it and the inputs that it comes from


@dataclass(frozen=True)
class Node:
    """One operator. Its attributes, operands and results are in terms that compare between programs."""

    name: str
    dtype: str | None  # that of the kernel it needs
    statement: str = ""  # for people: "%1:f32[4] = scale(x, 2)"
    attributes: dict[str, str] = field(default_factory=dict)
    operands: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)
