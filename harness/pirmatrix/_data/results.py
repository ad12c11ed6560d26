"""The results file, format 1. A field that is added later needs a default, so that stored files keep opening."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from .modes import PIR
from .reach import Reached
from .source import Source, SourceKernel

SCHEMA = 1
MAX_SHARDS = 10_000
SHORT_COMMIT = 10  # characters
DERIVATION_MARK = "+"  # in the name of a case, between that of the plain case and what is varied
REFERENCE = "reference"  # as a cell's `against`
FORWARD_NAME, WHOLE_NAME = "forward", "all trainable"  # of the trials that every case has
GENERATED = "program.generated"  # the row of --generate
TORCH = "torch"  # as a value of --against
ONEDNN, ALL_PASSES = "oneDNN", "all passes"  # beside the names of single passes, what the Predictor can do without
NOT_FINITE = 1e99  # the error of a finding in which a NaN or an infinity is on one side only

Change = Literal["", "new", "same", "fixed"]  # of a fault, since a recording. Empty if that is not known
Outcome = Literal["crash", "timeout", "error", "mismatch", "blocked", "absent", "not-run", "pass"]
Evidence = Literal["kernel", "stand-in", "graph", "none"]
Status = Literal["migrated", "diverged", "blocked", "unverified", "absent"]
Phase = Literal["forward", "backward"]
Libraries = dict[str, list[str]]  # the versions of "python" and "numpy" beside Paddle: several, if machines differ
KINDS = (
    *(
        "crash",
        "timeout",
        "value",
        "grad",
        "not-finite",
        "property",
        "state",
        "input-changed",
        "missing-grad",
        "exception",
        "op-bug",
    ),
    *("shape", "dtype", "declared-shape", "declared-dtype", "structure", "graph", "kernel", "fallback"),
)  # of finding, worst first

OUTCOMES: tuple[Outcome, ...] = ("crash", "timeout", "error", "mismatch", "blocked", "absent", "not-run", "pass")
FAILURES = OUTCOMES[:4]
EVIDENCE: tuple[Evidence, ...] = ("kernel", "stand-in", "graph", "none")  # strongest first
STATUSES: tuple[Status, ...] = ("migrated", "diverged", "blocked", "unverified", "absent")


def recordings_among(against: Iterable[str]) -> list[Path]:
    return [Path(name) for name in against if name.lower() != TORCH]


class Build(Struct, frozen=True):
    version: str = "unknown"
    commit: str = ""
    accelerator: str = "cpu"  # what it was compiled for

    def __str__(self) -> str:
        return f"Paddle {self.version}" + ("" if self.accelerator == "cpu" else f" ({self.accelerator} build)")

    @property
    def short_commit(self) -> str:
        """As in "commit 7688495538". Empty if the build does not say."""
        return self.commit and f"commit {self.commit[:SHORT_COMMIT]}"

    @property
    def with_commit(self) -> str:
        return f"{self}, {self.short_commit}" if self.commit else str(self)


def all_libraries(parts: Iterable[Libraries]) -> Libraries:
    found: Libraries = {}
    for part in parts:
        found |= {name: sorted({*found.get(name, ()), *versions}) for name, versions in part.items()}
    return found


class Finding(Struct, omit_defaults=True):
    kind: str
    message: str
    phase: Phase = "forward"
    subject: str = ""  # the output, gradient or input that it is about
    blocks: bool = False  # it says why the cell is blocked or absent, and is no fault
    detail: str = ""  # the end of Paddle's error, or of what a dead worker printed
    variant: str = ""  # the first that shows it: "forward", "all trainable", or such as "with y frozen"
    variants: list[str] = []  # all that show it, unless that is every one that could
    got: str = ""  # the worst number, or the shape, dtype, exception or signal
    expected: str = ""
    judge: str = ""  # whose value `expected` is
    is_unsettled: bool = False  # that judge is another mode, and no third one says which of the two is right
    wrong: int = 0  # how many elements
    error: float | None = None  # the largest, relative to the expected size. None unless two runs gave the same
    origin: str = ""  # the operator, pass or Python function at fault. For a generated program, perhaps several
    has_unused_output: bool = False  # in its `variant`
    change: Change = ""


def is_of_variants(names: list[str]) -> bool:
    """Whether a fault with these `variants` shows only with an input frozen or an output unused."""
    return bool(names) and {FORWARD_NAME, WHOLE_NAME}.isdisjoint(names)


class Compared(Struct, frozen=True):
    """How much of a cell a judge had values for. An overwritten input counts as an output."""

    outputs: int = 0
    gradients: int = 0
    elements: int = 0


class Kernel(Struct, frozen=True):
    """A kernel that holds a cell up, and what the build does have of it."""

    name: str
    kind: Literal["phi", "fluid", "none"]
    devices: dict[str, list[str]]


class FirstDifference(Struct, omit_defaults=True):
    """Where a fault starts. Whatever is not known is left out."""

    layer: str = ""  # its dotted name in the model
    op: str = ""
    pass_: str = msgspec.field(default="", name="pass")  # without which the result is right
    flag: str = ""  # the setting that switches that pass off, unless it is one of the Predictor's
    step: int = 0  # of training, from 1
    parameter: str = ""  # the first that this step changes otherwise
    program: list[str] = []  # the smallest that has the fault: its inputs, its statements and what it returns
    phase: Phase = "forward"
    note: str = ""  # for people: what else was seen
    errors: list[tuple[str, float]] = []  # over the tolerance, from the model's inputs to its outputs

    def __str__(self) -> str:
        where = ", ".join(f"{noun} {name}" for noun, name in (("layer", self.layer), ("operator", self.op)) if name)
        parts = [
            f"Training first differs at step {self.step}, in {self.parameter or 'the loss'}." if self.step else "",
            where and f"It starts in {'the backward of ' * (self.phase == 'backward')}{where}.",
            self.pass_ and f"{'It' if self.flag else 'The Predictor'} is right with {self.pass_} off.",
            self.pass_ and f"To get round it: {self.workaround}.",
            self.note,
            "; ".join(self.program) and f"The smallest program: {'; '.join(self.program)}",
        ]
        return " ".join(filter(None, parts))

    @property
    def place(self) -> str:
        """Where there is no room for its sentences."""
        step = f"step {self.step}" if self.step else ""
        return ", ".join(filter(None, [step, self.parameter, self.layer, self.op, self.pass_]))

    @property
    def workaround(self) -> str:
        calls = {ONEDNN: "disable_mkldnn()", ALL_PASSES: "switch_ir_optim(False)"}
        return self.flag or "config." + calls.get(self.pass_, f'delete_pass("{self.pass_}")')


class Cell(Struct, omit_defaults=True):
    op: str
    case: str
    dtype: str
    mode: str
    outcome: Outcome
    evidence: Evidence
    findings: list[Finding]
    causes: list[str] = []
    forward: Outcome | None = None
    backward: Outcome | None = None  # None: nothing to differentiate
    kernel: Kernel | None = None
    graph: list[str] = []  # the operators in its program
    stand_ins: list[str] = []  # the kernels of ours that it needs
    against: str = ""  # "reference", or the mode that stood in for one
    errors: dict[str, float] = {}  # the largest error over its tolerance, by subject
    call: str = ""  # its line, if it comes from a call list or the catalogue
    arguments: str = ""  # otherwise the shapes and options that its case passes
    parameters: list[str] = []  # if it fails: the API's names for the arguments that findings call arg0, arg1 and so on
    occurrence: int = 0  # if the user gave that line, how often they had given the call by then
    compared: Compared | None = None  # None in a file from before findings had fields beside their message
    judges: list[str] = []  # those that had values for it
    not_judged: dict[str, str] = {}  # why a judge that should have had none, by judge
    without_gradient: list[str] = []  # the inputs that should have a gradient, and get none in any mode
    runs_in: list[str] = []  # for a blocked cell, the default modes that can run it, reported or not
    is_model: bool = False
    on_pir: bool = False  # its mode is a further one that runs on PIR here, and counts toward the status
    left_out: list[str] = []  # the modes of its case that would count toward the status, and were not asked for
    first_difference: FirstDifference | None = None
    ran: list[tuple[str, str]] = []  # kernels, each with its dtype. Only until the run adds them to its `KernelsRun`
    passes: dict[str, bool] = {}  # likewise, until the run adds them to its own
    graph_breaks: int = 0  # in sot mode, how often it fell back to Python
    place: str = ""  # where a traced script made its call
    change: Change = ""

    @property
    def job_id(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}]"

    @property
    def id(self) -> str:
        return f"{self.op}[{self.case}-{self.dtype}-{self.mode}]"

    @property
    def is_pir(self) -> bool:
        """Whether it counts toward its op's status."""
        return self.mode == PIR or self.on_pir

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def is_uncompared(self) -> bool:
        """A judge that was asked for holds it, and did not compare it."""
        return "not-compared" in self.causes

    @property
    def kernels(self) -> list[Kernel]:
        """All that hold it up: a layer may lack several. A gradient's stand-in goes with the forward one."""
        first = [self.kernel] if self.kernel else []
        gradients = {f"{name}_grad" for name in self.stand_ins}
        others = (name for name in self.stand_ins if name not in gradients.union(it.name for it in first))
        return [*first, *(Kernel(name, "none", {}) for name in others)]

    def missing_kernels(self, device: str) -> list[tuple[Kernel, str]]:
        """Each with the cell's dtype if the build lacks only that, and otherwise with an empty one."""
        if {"no-kernel", "fluid-kernel"}.isdisjoint(self.causes):
            return []
        return [(it, self.dtype if device in it.devices and "no-kernel" in self.causes else "") for it in self.kernels]


class OpVerdict(Struct, omit_defaults=True):
    name: str
    status: Status
    causes: list[str]
    api: str = ""  # its other name, if it has a short one
    aliases: list[str] = []  # the names for which it runs too, wherever they are the same function
    evidence: Evidence = "none"  # the strongest among its PIR cells
    faulty_modes: list[str] = []
    gaps: list[str] = []  # dtypes that no mode can run on this device
    has_reference: bool = True
    judges: list[str] = []  # other than modes, those that checked some PIR cell
    without_gradient: list[str] = []  # those of its cells
    # How its PIR cells did around stand-in kernels.
    with_stand_ins: Literal["verified", "faulty"] | None = msgspec.field(default=None, name="wiring")
    source: list[SourceKernel] = []  # with --source, what the tree has of the kernels that its cells lack


class Selection(Struct, omit_defaults=True):
    """What the user asked for, as typed."""

    ops: list[str] = []
    cases: list[str] = []
    dtypes: list[str] = []
    ops_paths: list[str] = []
    full: bool = False
    modes: list[str] = []
    stand_ins: bool = True
    calls: list[str] = []
    lines: list[str] = []  # of a call list, given one by one
    vary: list[str] = []
    order: int = 1
    against: list[str] = []
    models: list[str] = []
    input_shapes: list[str] = []
    inputs: str = ""
    all: bool = False  # the built-in ops, the catalogue and the shipped programs
    generate: int = 0  # how many random programs
    variants: bool = True  # of a backward, with inputs frozen or outputs unused
    changed: str = ""  # a revision of Paddle's source

    @property
    def recordings(self) -> list[Path]:
        return recordings_among(self.against)

    @property
    def is_varied(self) -> bool:
        return bool(self.vary) or self.order > 1

    @property
    def runs_everything(self) -> bool:
        """A derived case that is asked for by name runs even without `full`."""
        return self.full or any(DERIVATION_MARK in name for name in self.cases)

    @property
    def is_whole_api(self) -> bool:
        return self.all and not (self.ops or self.cases or self.dtypes or self.changed)


class Namespace(Struct, frozen=True, omit_defaults=True):
    """The public functions and layers that the build has in one module, by their last names."""

    name: str
    public: list[str]
    left_out: dict[str, list[str]] = {}  # those that are no tensor computation, by reason
    ops: dict[str, list[str]] = {}  # for each that ops of other names test, those ops
    options: int = 0  # how many those of them with sample calls have
    unset_options: dict[str, list[str]] = {}  # for each, those that no sample call sets


class KernelsRun(Struct, frozen=True):
    """The kernels that the build has for the run's device, and those of them that PIR's executor ran."""

    names: list[str]
    pairs: int  # how many there are of a kernel and one of its dtypes
    ran: dict[str, list[str]]  # dtypes by kernel


class Refusal(Struct, frozen=True):
    """A line of a call list that was not run."""

    file: str
    line: int
    why: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.why}"


class Shards(Struct, frozen=True):
    """Which parts of a run a file holds."""

    held: list[int]
    count: Annotated[int, msgspec.Meta(ge=1, le=MAX_SHARDS)]
    plan: str  # a digest of the whole run's cells, the same in each of its shards
    jobs: dict[str, int]  # for each op here, how many jobs it has in the whole run

    @property
    def missing(self) -> list[int]:
        return sorted(set(range(1, self.count + 1)).difference(self.held))


class Results(Struct, kw_only=True):
    schema: int = SCHEMA
    build: Build = Build()
    device: str = "cpu"
    avx512: bool | None = None  # whether the processor has it; None: unknown, or shards differ
    flags: dict[str, str] | None = None  # the FLAGS_* in the workers' environment; None: not recorded
    libraries: Libraries = {}
    dry_run: bool = False
    seed: int = 0
    complete: bool = True
    shards: Shards | None = None
    selection: Selection = msgspec.field(default_factory=Selection)
    uncovered: list[str] = []  # the build's public fused functions that no op in the registry tests
    namespaces: list[Namespace] = []  # only of a run that asked for the whole API
    kernels: KernelsRun | None = None  # likewise, unless it is a dry run
    passes: dict[str, bool] = {}  # the Predictor's, each with whether it changed some program
    recorded: Build | None = None  # the one whose recording judged the run
    refused: list[Refusal] = []
    source: Source | None = None
    reached: Reached | None = None  # with --changed
    ops: list[OpVerdict]
    cells: list[Cell]

    @property
    def modes(self) -> list[str]:
        return list(dict.fromkeys(cell.mode for cell in self.cells))
