"""What a change to Paddle reaches: as its source shows, and then as the ops of a run."""

from msgspec import Struct


class ChangedCode(Struct, frozen=True):
    base: str  # the commit that the change started from
    apis: list[str]  # with those that are built on them
    operators: list[str]
    definitions: list[str]  # of Python functions and classes, each after its module's name
    unplaced: dict[str, str]  # files, each with why


class UsedCode(Struct, frozen=True):
    """By one case, on the installed build."""

    forward_operators: list[str]
    backward_operators: list[str]
    definitions: list[str]


class Reached(Struct, frozen=True, omit_defaults=True):
    """Why a run with --changed holds its ops."""

    base: str
    ops: dict[str, str] = {}  # each with why. Empty if the change may reach any
    unplaced: dict[str, str] = {}
    untested: list[str] = []  # the APIs and operators that it reaches, and that no case uses
