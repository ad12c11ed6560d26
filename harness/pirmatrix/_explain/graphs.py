"""A cell's programs, for a person to read. The functions run in a worker, and only there import Paddle."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .._data.case import Case
from .._data.programs import GraphOperator
from .._data.trials import FORWARD, Variant

if TYPE_CHECKING:
    from .._paddle.trials import TrialRunner


@dataclass(frozen=True)
class GraphListing:
    """A program as far as it could be built."""

    nodes: tuple[GraphOperator, ...] = ()
    problem: str = ""  # why it ends early
    lowered: tuple[tuple[str, str, str], ...] = ()  # each operator, with the kernel and key that PIR chose


def listing(case: Case, runner: "TrialRunner", mode: str, variant: Variant, lower: bool) -> GraphListing:
    """With `lower` the program is run too, since only then does PIR pick its kernels."""
    from .._paddle import fallbacks

    found, forward = GraphListing(), None
    for its_variant in dict.fromkeys([FORWARD, variant]):
        runs, printed = lower and its_variant == variant, list[str]()
        request = replace(runner.request(case, mode, forward, its_variant), dry_run=not runs, reads_graph=True)
        with fallbacks.lowered_programs(printed):
            forward = trial = runner.run(request, its_variant, case.paddle_seed)
        if trial.failure and not trial.nodes:
            text = trial.failure.text.rpartition("Error Message Summary:")[2].replace("-" * 22, "")
            return GraphListing(found.nodes, f"{trial.failure.type or 'Refused'}: {' '.join(text.split())}")
        kernels = dict.fromkeys(kernel for text in printed for kernel in fallbacks.chosen_kernels(text))
        found = GraphListing(tuple(trial.nodes), "", tuple(kernels))
    return found
