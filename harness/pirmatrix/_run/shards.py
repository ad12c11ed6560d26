"""Dealing a run's jobs out between CI jobs."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .._data.errors import UsageError
from .._data.plan import Job
from .._data.results import MAX_SHARDS, Shards


class Share(NamedTuple):
    number: int
    of: int


def parse_shard(given: str) -> Share:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", given, re.ASCII)
    index, count = map(int, match.groups()) if match else (0, 0)
    if not 1 <= index <= count <= MAX_SHARDS:
        raise UsageError(f"--shard takes I/N, such as 1/4, with 1 <= I <= N <= {MAX_SHARDS:,}, not {given!r}")
    return Share(index, count)


def take_shard(jobs: Sequence[Job], share: Share) -> tuple[list[Job], Shards]:
    """They are dealt like cards, so that a slow op is spread over all shards."""
    index, count = share
    own = list(jobs[index - 1 :: count])
    totals = Counter(job.op for job in jobs)
    # The digest covers the nodes' flags, so the run fills it in later.
    return own, Shards([index], count, "", {job.op: totals[job.op] for job in own})
