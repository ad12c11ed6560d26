"""A cell's programs, for a person to read. The functions run in a worker, and only there import Paddle."""

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._data.case import Case
from .._data.modes import MODES
from .._data.programs import Node
from .._data.trials import FORWARD, Trial, Variant

if TYPE_CHECKING:
    from .._paddle.trials import TrialRunner


@dataclass(frozen=True)
class Listing:
    """A program as far as it could be built."""

    nodes: tuple[Node, ...] = ()
    problem: str = ""  # why it ends early
    has_startup: bool = True
    lowered: tuple[tuple[str, str, str], ...] = ()  # each operator, with the kernel and key that PIR chose


def listing(case: Case, runner: "TrialRunner", mode: str, variant: Variant, lower: bool) -> Listing:
    """With `lower` the program is run too, since only then does PIR pick its kernels."""
    from .._paddle import fallbacks
    from .._paddle.runners import Request, program
    from .._paddle.trials import cotangents_for

    found, forward = Listing(), Trial(FORWARD)
    for trial in [forward, Trial(variant)] if variant.trainable else [forward]:
        request = Request(case, MODES[mode], runner.place, cotangents_for(case, forward, trial.variant))
        try:
            with program.built(request, trial) as graph:
                nodes, printed = tuple(graph.nodes()), list[str]()
                if lower and trial.variant == variant:
                    with contextlib.suppress(Exception), fallbacks.lowered_programs(printed):  # before it runs
                        program.execute(graph, request, trial)
                kernels = dict.fromkeys(kernel for text in printed for kernel in fallbacks.chosen_kernels(text))
                found = Listing(nodes, "", bool(graph.startup.global_block().ops), tuple(kernels))
        except Exception as error:
            gist = " ".join(str(error).rpartition("Error Message Summary:")[2].replace("-" * 22, "").split())
            return Listing(found.nodes, f"{type(error).__name__}: {gist}", found.has_startup)
    return found
