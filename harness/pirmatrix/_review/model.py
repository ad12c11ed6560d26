"""A review, as `review --json` prints it."""

from typing import Literal

from msgspec import Struct

from .._data.source import Place


class OperatorState(Struct):
    kernel: Literal["phi", "fluid", "none"]
    devices: dict[str, list[str]]  # with their dtypes
    registration: Place | None
    pir: Place | None  # where PIR defines it
    backward: Place | None  # where PIR defines its gradient
    backward_devices: list[str]  # those with a gradient kernel


class ApiState(Struct):
    place: Place | None  # of its Python function
    pir_branch: bool | None  # None if that cannot be told
    operators: dict[str, OperatorState]


class ReviewedApi(Struct):
    name: str
    operators: list[str]
    pir_branch: dict[str, bool | None]  # of "base" and "head"
    reached_by: list[str]  # files
    base: ApiState | None  # None if it is not there
    head: ApiState | None
    gained: list[str]
    removed: list[str]
    blockers: list[str]
    unknown: list[str]


class Review(Struct):
    base: str  # a commit
    apis: list[ReviewedApi]
    built_on_them: list[str]  # the APIs that call those, however indirectly
    other_operators: list[str]  # which are reached, and which no public API was found to call
    tests: list[str]
    unplaced: dict[str, str]  # files, each with why
    without_effect: list[str]
