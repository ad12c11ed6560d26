"""All that may be known of one job. A mode is run when it is first asked for.

So a verdict depends on the modes that its rules ask about, and never on which modes the user wants reported.
"""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

from .._data.case import Case, CaseInfo
from .._data.dtypes import Array
from .._data.host import Host
from .._data.modes import DYNAMIC, MODES, Ir
from .._data.plan import Job, Settings
from .._data.recording import RecordedJob
from .._data.trials import Death, Failure, Trial, Variant

CONTIGUOUS = "contiguous"  # asked for like a mode: dynamic mode without the case's strides, or else without any
WITHOUT_VIEWS = {"FLAGS_use_stride_kernel": False}
T = TypeVar("T")


class OpBug(Exception):
    """The op's own code failed. The arguments are the message, and perhaps a detail."""


class WorkerDied(OpBug):
    def __init__(self, death: Death) -> None:
        super().__init__(f"in inputs() or reference(), the process {death.how}", death.output)
        self.how = death.how


class DeviceLost(OpBug):
    """A call of the case, made for a judge, left the device unusable."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure


@dataclass(frozen=True)
class Recorded:
    """A job's entry in a recording."""

    entry: RecordedJob
    obstacle: str = ""  # why this run's case is not the recorded one
    own_state: dict[str, Array] = field(default_factory=dict)  # what this build's layer computed otherwise


class Paddle(Protocol):
    """What a function in a worker may do with the installed build."""

    def forward(self, case: Case, mode: str, seed: int | None = None, switched_off: tuple[str, ...] = ()) -> Trial: ...

    def backward(self, case: Case, mode: str, forward: Trial, variant: Variant) -> Trial: ...

    def outputs_near(self, case: Case) -> Callable[[Mapping[str, Array]], dict[str, Array]]: ...

    def forward_without_views(self, case: Case) -> Trial | None: ...

    def has_drawn_since(self, seed: int) -> bool: ...


@dataclass
class Observations:
    job: Job
    case: CaseInfo
    host: Host
    settings: Settings
    reported: tuple[str, ...]  # the modes that get a cell
    observe: Callable[[str], list[Trial]]
    compute: Callable[[Callable[..., Any], tuple[Any, ...]], Any]
    by_mode: dict[str, list[Trial]] = field(default_factory=dict)
    computed: dict[tuple[Callable[..., Any], bytes], Any] = field(default_factory=dict)
    concluded: dict[Any, Any] = field(default_factory=dict, init=False)  # a copy may have other trials
    recorded: Recorded | None = None  # if the run has a recording to judge by

    @property
    def dry_run(self) -> bool:
        return self.settings.dry_run

    @cached_property
    def default_modes(self) -> tuple[str, ...]:
        """Those that a rule may ask about."""
        return tuple(mode for mode in self.job.maker.modes.peers if mode != DYNAMIC or not self.dry_run)

    @property
    def first_mode(self) -> str:
        """The one that says what the call should do, if it can: dynamic mode, wherever there is one."""
        return self.default_modes[0]

    def ir_of(self, mode: str) -> Ir | None:
        """What the Python function builds."""
        return self.host.default_ir if MODES[mode].converts else MODES[mode].ir

    def decides(self, mode: str, ir: Ir | None = None) -> bool:
        """Whether the mode counts toward the status. `ir` is the one that ran, where that is known."""
        return mode in self.job.maker.modes.deciding and "pir" in (MODES[mode].executor, ir or self.ir_of(mode))

    def trials(self, mode: str) -> list[Trial]:
        """The forward trial first. There are none for a mode that a dry run leaves out."""
        if mode not in self.by_mode:
            self.by_mode[mode] = [] if self.dry_run and mode not in self.default_modes else self.observe(mode)
        return self.by_mode[mode]

    def trial(self, mode: str, variant: Variant) -> Trial | None:
        return next((trial for trial in self.trials(mode) if trial.variant == variant), None)

    def peers(self, mode: str, variant: Variant) -> dict[str, Trial]:
        """The same trial in the other default modes."""
        return {other: trial for other in self.default_modes if other != mode and (trial := self.trial(other, variant))}

    @property
    def device_losses(self) -> list[Failure]:
        return [it.failure for it in self.computed.values() if isinstance(it, DeviceLost)]

    def once(self, rule: Callable[..., T], *arguments: Any) -> T:
        """`rule(self, *arguments)`, for one that every trial asks about."""
        if (key := (rule, arguments)) not in self.concluded:
            self.concluded[key] = rule(self, *arguments)
        return cast(T, self.concluded[key])

    def keep(self, function: Callable[..., T], result: T) -> None:
        """What `in_worker(function)` would give, which is known already."""
        self.computed[function, pickle.dumps(())] = result

    def in_worker(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(case, paddle, *arguments)`, computed once. Raises `OpBug` if it raises or kills the worker."""
        key = function, pickle.dumps(arguments)
        if key not in self.computed:
            try:
                self.computed[key] = self.compute(function, arguments)
            except OpBug as bug:
                self.computed[key] = bug
        if isinstance(self.computed[key], OpBug):
            raise self.computed[key]
        return cast(T, self.computed[key])
