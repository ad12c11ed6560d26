"""From a job to its case."""

from collections.abc import Mapping
from typing import Any

from .._data.case import Case
from .._data.plan import Job
from .derivations import derived_case


def make_case(job: Job, seed: int, definitions: Mapping[str, Any]) -> Case:
    """With its own inputs, and not yet those of `job.replacement`."""
    case = job.maker.case(job, job.key(seed), definitions)
    return derived_case(case, job.derivation) if job.derivation else case
