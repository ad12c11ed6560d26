"""Usage: python -m benchmarks.options ['GLOB'...]

Lists the options of the catalogue's APIs that no sample call sets, or sets to any effect. An option has an effect if,
with it back at its default, dynamic mode gives other outputs, dtypes or gradients, or refuses the call.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pirmatrix._cases.catalogue.entries import catalogue
from pirmatrix._data.plan import Job

from . import effects, workers
from .figures import Figure

EFFECTIVE, NEVER_SET, NO_EFFECT, NOT_RUN = "set with effect", "never set", "no effect", "set in calls that fail here"
TARGET = 95

Verdicts = dict[tuple[str, str], str]  # by API and option


def verdicts(globs: Sequence[str] = ("*",)) -> Verdicts:
    apis = [
        name for name, api in catalogue().items() if api.form == "own" and any(fnmatchcase(name, it) for it in globs)
    ]
    with workers.started() as runner:
        jobs: dict[str, Job] = {}

        @functools.lru_cache(maxsize=32)
        def as_written(job_id: str) -> effects.Seen:
            return workers.computed(runner, jobs[job_id], effects.seen) or {}

        def verdict(option: str, setters: Sequence[Job]) -> str:
            jobs.update((job.id, job) for job in setters)
            for job in setters:
                without = workers.computed(runner, job, effects.seen_without, job, option) or {}
                if effects.differ(as_written(job.id), without):
                    return EFFECTIVE
            return NO_EFFECT if any(as_written(job.id) for job in setters) else NOT_RUN if setters else NEVER_SET

        return {key: verdict(key[1], it) for key, it in workers.asked(runner, effects.setters, apis).items()}


def share(found: Verdicts) -> Figure:
    """Without the options that are set in calls which need another device."""
    count = list(found.values()).count
    total = len(found) - count(NOT_RUN)
    rest = ", ".join(f"{verdict}: {count(verdict)}" for verdict in (NEVER_SET, NO_EFFECT))
    basis = f"{count(EFFECTIVE):,} / {total:,} ({rest}), without {count(NOT_RUN)} {NOT_RUN}"
    return Figure(
        "Options set with effect, %", 100 * count(EFFECTIVE) / total if total else 100, basis, at_least=TARGET
    )


def figures(_: Path) -> Iterator[Figure]:
    yield share(verdicts())


def main() -> None:
    found = verdicts(sys.argv[1:] or ["*"])
    by_api: dict[str, dict[str, list[str]]] = {}
    for (api, option), verdict in found.items():
        if verdict != EFFECTIVE:
            by_api.setdefault(api, {}).setdefault(verdict, []).append(option)
    for api, lacking in by_api.items():
        print(f"{api}  " + "; ".join(f"{verdict}: {', '.join(names)}" for verdict, names in lacking.items()))
    figure = share(found)
    print(f"{figure.value:.1f}% are {EFFECTIVE}: {figure.basis}")


if __name__ == "__main__":
    main()
