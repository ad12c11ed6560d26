"""What a worker saw, as plain data. The diff and the diagnosis read nothing else of Paddle."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from .dtypes import Array
from .kernels import KernelTable
from .results import Build, Phase

TENSOR = "tensor"
ABSENT = "absent"  # in a node, an optional operand or result that is not there
MADE_FROM = " of "  # in a node's operand, between the operator that made it and the inputs that it comes from


@dataclass(frozen=True)
class Variant:
    """Which inputs are trainable, and which output alone gets a cotangent (None: all of them)."""

    trainable: tuple[str, ...] = ()
    output: str | None = None
    label: str = field(default="", compare=False)

    @property
    def phase(self) -> Phase:
        return "backward" if self.trainable else "forward"


FORWARD = Variant()


@dataclass
class Tensor:
    value: Array | None = None  # None until the program has run
    declared_shape: tuple[int, ...] | None = None
    declared_dtype: str | None = None
    is_number: bool = False  # a Python scalar, whose dtype says nothing


@dataclass(frozen=True)
class Failure:
    """An exception, with the side that raised it."""

    type: str
    text: str
    origin: Literal["paddle", "harness", "op-bug", "executor", "stand-in", "policy"] = "paddle"

    @property
    def is_opaque(self) -> bool:
        """The PIR executor reduces some exceptions to their C++ type. Another mode may say what they are."""
        return self.text == "std::exception"

    def __str__(self) -> str:
        return f"{self.type}: {self.text}"


@dataclass(frozen=True)
class Death:
    """How a worker ended in the middle of a request."""

    outcome: Literal["crash", "timeout"]
    how: str  # "was killed by SIGSEGV"
    output: str  # the useful end of what it printed
    signal: str | None = None


@dataclass(frozen=True)
class Node:
    """One operator of a program, in terms that compare between programs."""

    name: str
    dtype: str | None  # that of the kernel it needs
    operands: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Statement:
    """One operator of a program, as a person reads it."""

    operator: str
    text: str  # "%1 = scale(x, 2): f32[4]"
    attributes: str = ""


@dataclass(frozen=True)
class Listing:
    """A program as far as it could be built."""

    statements: tuple[Statement, ...] = ()
    problem: str = ""  # why it ends early
    has_startup: bool = True
    is_whole: bool = False
    lowered: tuple[tuple[str, str, str], ...] = ()  # each operator, with the kernel and key that PIR chose


@dataclass
class Trial:
    """One call in one mode, forward only or with one variant's backward. Filled in as far as it got."""

    variant: Variant
    structure: str | None = None
    outputs: dict[str, Tensor] = field(default_factory=dict)
    grads: dict[str, Tensor | None] = field(default_factory=dict)
    changed_inputs: dict[str, Array] = field(default_factory=dict)
    ops: list[str] = field(default_factory=list)
    ops_without_backward: list[str] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # the kernels of ours that ran
    fallbacks: dict[str, str] = field(default_factory=dict)  # the dtype of each kernel that ran on the CPU instead
    nodes: list[Node] = field(default_factory=list)  # in a dry run, the program's operators
    translated: list[Node] | Failure | None = None  # in a dry run, a legacy program's after translation to PIR
    expectation: Expectation | None = None  # for a random op, what follows from this trial's own draw
    broken_properties: list[str] = field(default_factory=list)
    executed: bool = False
    failure: Failure | None = None
    death: Death | None = None

    @property
    def finished(self) -> bool:
        return self.failure is None and self.death is None

    @property
    def has_result(self) -> bool:
        return self.finished and any(tensor.value is not None for tensor in self.outputs.values())


@dataclass(frozen=True)
class Target:
    """A value that Paddle should produce."""

    value: Array
    dtype: str | None = None  # only where it is known exactly
    slack: Array | float = 0.0  # error allowed beyond the dtype's tolerance
    directions: Array | None = None  # if set, `value` holds a gradient's projections on these rows
    shape: tuple[int, ...] | None = None  # the gradient's own shape, if it is projected
    free: Literal["values", "shape"] | None = None  # what may differ: its values, or its shape as well
    # Most trials of most modes give the same bits, and those are compared once.
    compared: dict[Any, Any] = field(default_factory=dict, init=False, compare=False, repr=False)


@dataclass
class Expectation:
    """What every mode should produce, by the reference or, failing that, by another mode."""

    source: str
    structure: str
    outputs: dict[str, Target]
    grads: dict[Variant, dict[str, Target | None]] = field(default_factory=dict)
    changed_inputs: dict[str, Target] = field(default_factory=dict)
    unread_inputs: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Latitude:
    """What a call from a list may do and not be at fault."""

    unset: dict[str, str] = field(default_factory=dict)  # the outputs that may hold anything, each with the cause
    any_shape: frozenset[str] = frozenset()  # those of them whose size is random too
    signs: dict[str, int] = field(default_factory=dict)  # a decomposition's factors, each with its vectors' axis
    is_dynamic_only: bool = False
    is_forward_only: bool = False  # it may have gradients, and they are not tried


@dataclass(frozen=True)
class Brief:
    """What is known of a job before Paddle runs."""

    precision: str | None  # the coarsest float dtype among the inputs
    fingerprint: str  # of the inputs
    inputs: dict[str, tuple[tuple[int, ...], str]]  # the shape and dtype of each
    input_scale: float
    differentiable: tuple[str, ...]
    inplace: tuple[str, ...] = ()
    fused: tuple[str, ...] = ()
    random: bool = False
    expectation: Expectation | None = None
    latitude: Latitude | None = None  # None for an op of the registry, whose author vouches for the call


@dataclass(frozen=True)
class Host:
    """The Paddle that a worker found, and the device that it took."""

    build: Build
    device: str
    kernels: KernelTable
    avx512: bool = False
    is_x86: bool = True
    cards: tuple[int, ...] = ()
    fused_functions: tuple[str, ...] = ()  # the public ones, by their dotted names
    notes: tuple[str, ...] = ()  # what the user should know before the run
    flags: dict[str, str] = field(default_factory=dict)  # the FLAGS_* in the workers' environment

    def card_for(self, seat: int) -> int:
        return self.cards[seat % len(self.cards)] if self.cards else 0

    @property
    def lacks_avx512(self) -> bool:
        return self.is_x86 and not self.avx512


Observations = dict[str, list[Trial]]  # by mode, the forward trial first
