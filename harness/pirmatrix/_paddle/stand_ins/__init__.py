"""CPU kernels of ours, around which Paddle's own function, operator, autograd and executors can run."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..._cases.op import Op
from ..._data.case import Case
from ..._data.host import Host
from ..._data.plan import Settings
from ..._data.stand_in import StandIn
from ..._data.trials import Failure, Trial
from . import bridge
from .kernel import Kernel
from .signature import signature_of


@dataclass
class StandIns:
    """The stand-ins that this build needs and can take."""

    kernels: dict[StandIn, Kernel] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @contextlib.contextmanager
    def registered(self, case: Case) -> Iterator[None]:
        """Only while its own op runs, so that no other op can pass on a stand-in."""
        with contextlib.ExitStack() as stack:
            for stand_in in filter(self.kernels.__contains__, case.callee.stand_ins):
                for dtype in stand_in.dtypes:
                    stack.enter_context(self.kernels[stand_in].registered(dtype))
            yield

    def account_for(self, trial: Trial) -> None:
        """Note in a trial that has just ended what the stand-ins did in it."""
        for stand_in, kernel in self.kernels.items():
            if kernel.ran:
                trial.stand_ins.append(stand_in.kernel)
            if error := kernel.error:
                culprit = f"the stand-in for {stand_in.kernel} could not use what Paddle handed it"
                trial.failure = Failure(culprit, f"{type(error).__name__}: {error}", "stand-in")
                trial.structure = None  # its outputs are placeholders, and not to be compared
            kernel.ran, kernel.error = False, None


def prepare(ops: Sequence[Op], host: Host, settings: Settings) -> StandIns:
    prepared = StandIns()
    offered = dict.fromkeys(stand_in for op in ops for stand_in in op.stand_ins)
    needed = [stand_in for stand_in in offered if not host.kernels.has(stand_in.kernel, "cpu")]
    if not needed or not settings.stand_ins or settings.dry_run or host.device != "cpu":
        return prepared
    try:
        library = bridge.load()
    except bridge.Unavailable as reason:
        return StandIns(notes=[f"Stand-in kernels are off: {reason}."])
    for stand_in in needed:
        try:
            if signature := signature_of(library, stand_in.kernel):
                prepared.kernels[stand_in] = Kernel(library, stand_in, signature)
        except bridge.Unavailable as reason:
            prepared.notes.append(f"The stand-in for {stand_in.kernel} is off: {reason}.")
    return prepared
