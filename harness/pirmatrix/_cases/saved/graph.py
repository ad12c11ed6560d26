"""What the two formats of a saved program have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..._data.modes import Ir


@dataclass(frozen=True)
class Type:
    shape: tuple[int, ...]
    dtype: str


@dataclass(frozen=True)
class Operator:
    name: str
    operands: list[str]  # the names of values
    results: list[str]
    attributes: dict[str, Any] = field(default_factory=dict)


class Graph(Protocol):
    ir: Ir
    types: dict[str, Type]  # of each value that is one tensor
    inputs: dict[str, str]  # the value of each, by the name that it is fed under
    parameters: list[str]
    outputs: list[str]
    operators: list[Operator]  # of the main block, without feeds, fetches and parameters
    nested: list[Operator]  # those inside control flow

    def cut(self, count: int, fetched: Sequence[str]) -> bytes:
        """The file with only its first `count` operators, and these values as its outputs."""
