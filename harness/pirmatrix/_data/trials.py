"""What a worker saw, as plain data. The judges read nothing else of Paddle."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .dtypes import Array
from .modes import Ir
from .programs import GraphOperator
from .results import FORWARD_NAME, WHOLE_NAME, Phase

Origin = Literal["paddle", "harness", "op-bug", "executor", "stand-in", "policy", "unsuited", "conversion", "loader"]


@dataclass(frozen=True)
class Variant:
    """Which inputs are trainable, and which output alone gets a cotangent (None: all of them)."""

    trainable: tuple[str, ...] = ()
    output: str | None = None
    label: str = field(default="", compare=False)

    @property
    def phase(self) -> Phase:
        return "backward" if self.trainable else "forward"

    @property
    def name(self) -> str:
        return self.label or (WHOLE_NAME if self.trainable else FORWARD_NAME)


FORWARD = Variant()
MOVED = ""  # among a trial's fallbacks, in place of a kernel: the call itself moved its tensors to the CPU


class Started(NamedTuple):
    """Said before a gradient variant is tried, so that a crash can be placed."""

    variant: Variant
    is_last: bool


class Subject(NamedTuple):
    """One array of a trial: an output, the gradient of an input, or an input after the call."""

    role: Literal["output", "gradient", "input"]
    path: str

    def __str__(self) -> str:
        return {"output": "", "gradient": "gradient of ", "input": "input "}[self.role] + self.path


@dataclass
class Tensor:
    value: Array | None = None  # None until the program has run
    declared_shape: tuple[int, ...] | None = None
    declared_dtype: str | None = None
    is_python: bool = False  # a number or a NumPy array that the call returned in place of a tensor
    noise: Array | None = None  # how far rounding alone may move each element. Infinite where it decides the value


@dataclass(frozen=True)
class Failure:
    """An exception, with the side that raised it."""

    type: str
    text: str
    origin: Origin = "paddle"
    is_check: bool = False  # Paddle's Python code raised it on purpose
    is_direct: bool = False  # it was raised by the very function that the user's code called
    is_device_lost: bool = False  # nothing more can run on it in this process
    cause: "Failure | None" = None  # the exception that `to_static` has wrapped in a traceback
    place: str = ""  # the last line of the user's code that led to it
    function: str = ""  # of Paddle's, after its module's name: the last that is not there for all APIs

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
    damages_memory: bool = False  # it had broken the heap, or used an address that was not its own


class Lacking(NamedTuple):
    """Among the operators of a saved program."""

    ir: Ir
    unknown: list[str]  # to this build
    untranslated: list[str]  # to PIR


@dataclass(eq=False)
class Trial:
    """One call in one mode, forward only or with one variant's backward. Filled in as far as it got."""

    variant: Variant
    structure: str | None = None  # the result's nesting, in which numbers and arrays count as tensors
    returned: str = ""  # the same with each part's own type, for messages
    has_opaque_part: bool = False  # of the result, whose contents cannot be read
    outputs: dict[str, Tensor] = field(default_factory=dict)
    grads: dict[str, Tensor | None] = field(default_factory=dict)
    changed_inputs: dict[str, Array] = field(default_factory=dict)
    ops: list[str] = field(default_factory=list)
    ops_without_backward: list[str] = field(default_factory=list)
    repeated_outputs: list[str] = field(default_factory=list)  # a program's backward has to start from copies of these
    unused_inputs: list[int] = field(default_factory=list)  # by place, in a call that was saved
    stand_ins: list[str] = field(default_factory=list)  # the kernels of ours that ran
    fallbacks: dict[str, str] = field(default_factory=dict)  # the dtype of each kernel that ran on the CPU instead
    kernels: list[tuple[str, str]] = field(default_factory=list)  # if asked for, those that PIR ran, with dtypes
    nodes: list[GraphOperator] = field(default_factory=list)  # if asked for, the program's operators in full
    translated: list[GraphOperator] | Failure | None = None  # in a dry run, a legacy program's after translation to PIR
    broken_properties: list[str] = field(default_factory=list)
    ir: Ir | None = None  # in a mode that leaves it to the build: the one that ran
    passes: dict[str, bool] = field(default_factory=dict)  # the Predictor's, each with whether it changed the program
    graph_breaks: int = 0  # how often SOT fell back to Python
    trains_otherwise: bool = False  # with a backward it would compute another function, so none is tried
    spoils_worker: bool = False  # it has left a state that would change later trials
    decomposed_ops: list[str] = field(default_factory=list)
    lacking: Lacking | None = None  # if a saved program failed
    executed: bool = False
    failure: Failure | None = None
    death: Death | None = None

    @property
    def finished(self) -> bool:
        return self.failure is None and self.death is None

    @property
    def has_result(self) -> bool:
        return self.finished and bool(self.values or self.changed_inputs)

    @property
    def values(self) -> dict[str, Array]:
        """Of the outputs that have one."""
        return {path: tensor.value for path, tensor in self.outputs.items() if tensor.value is not None}

    def tensor(self, subject: Subject) -> Tensor | None:
        if subject.role == "input":
            return Tensor(self.changed_inputs[subject.path]) if subject.path in self.changed_inputs else None
        return self.grads.get(subject.path) if subject.role == "gradient" else self.outputs.get(subject.path)
