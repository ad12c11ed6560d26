"""Asking the installed Paddle what the cases of a run depend on."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._cases.catalogue.derived_cases import Survey
from .._data import dtypes
from .._data.case import CaseInfo
from .._data.host import Host
from .._data.plan import Job
from .._data.reach import UsedCode
from .._judging.observations import OpBug
from .._workers import surveys
from .._workers.requests import Compute, info_of


@dataclass
class InstalledBuild:
    host: Host
    compute: Callable[[Compute], Any]
    surveys: dict[str, Survey | None] = field(default_factory=dict)

    def info(self, job: Job) -> CaseInfo | None:
        found: CaseInfo | None = self._asked(Compute(job, info_of))
        return found

    def survey(self, job: Job) -> Survey | None:
        if job.id not in self.surveys:
            self.surveys[job.id] = self._asked(Compute(job, surveys.survey, (job.op,)))
        return self.surveys[job.id]

    def kernel_dtypes(self, operator: str) -> set[str] | None:
        kernels = self.host.kernels
        return {name for name in dtypes.NAMES if kernels.has(operator, self.host.device, name)} or None

    def are_one_object(self, job: Job, name: str, other: str) -> bool:
        return bool(self._asked(Compute(job, surveys.are_one_object, (name, other))))

    def takes_out(self, job: Job) -> bool:
        return bool(self._asked(Compute(job, surveys.takes_out, (job.op,))))

    def used_code(self, job: Job, notes_functions: bool) -> UsedCode | None:
        """From its graph alone if running it crashes. None if that does too, or if the case cannot be made."""
        answers = (self._asked(Compute(job, surveys.used_code, (notes_functions, runs))) for runs in (True, False))
        return next(filter(None, answers), None)

    def _asked(self, request: Compute) -> Any:
        with contextlib.suppress(OpBug):  # the job's own cells will say what is wrong
            return self.compute(request)
        return None
