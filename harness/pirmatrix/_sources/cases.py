"""From a job to its case."""

from collections.abc import Mapping
from typing import Any

from .._data.case import Case
from .._data.plan import Job
from .variations import varied


def make_case(job: Job, seed: int, definitions: Mapping[str, Any]) -> Case:
    """With its own inputs, and not yet those of `job.replacement`."""
    case = job.source.case(job, job.key(seed), definitions)
    return varied(case, job.variation) if job.variation else case
