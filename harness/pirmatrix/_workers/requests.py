"""What a worker is asked. Requests and answers travel in lists, and the last answer to each is `Done`.

A worker that cannot make the job's case, or whose function raises or loses the device, answers with a `Failure`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._data.case import Case, CaseInfo
from .._data.plan import Job
from .._data.trials import Trial
from .._judging.judges import reference
from .._judging.observations import Paddle


@dataclass(frozen=True)
class Observe:
    """Run one mode. The answers are each `Trial`, with `Started` before that of a gradient variant."""

    job: Job
    mode: str
    fingerprint: str = field(default="", compare=False)  # of the inputs, if another worker may have made them
    tried: tuple[Trial, ...] = ()  # by earlier workers: the forward, and the first gradient variants
    flags: dict[str, Any] = field(default_factory=dict)  # Paddle's, set for the rest of the worker's life
    perturb: int | None = None  # likewise, glibc's MALLOC_PERTURB_
    traceback: bool = True  # of a crash, which takes Paddle longer than the rest of a case


@dataclass(frozen=True)
class Compute:
    """The answer is `function(case, trial_runner, *arguments)`."""

    job: Job
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    fingerprint: str = field(default="", compare=False)


Request = Observe | Compute


@dataclass(frozen=True)
class Done:
    spent: bool  # the worker should not be used again
    imported: tuple[str, ...] = ()  # since its last answer, the modules that later workers could inherit


def described(case: Case, paddle: Paddle) -> tuple[CaseInfo, reference.ByVariant]:
    """What is computed first for each job. It is here since a worker would have to import a module of the node."""
    return case.info, reference.evaluate(case, paddle)


def info_of(case: Case, _: Paddle) -> CaseInfo:
    return case.info
