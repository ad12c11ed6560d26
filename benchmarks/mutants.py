"""Usage: python -m benchmarks.mutants [--seed N] [--each N] ['GLOB'...]

Mutation testing: how many faults that are planted in the installed Paddle a default run of their API catches.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace

from pirmatrix._cases.catalogue.derived_cases import is_sample
from pirmatrix._cases.catalogue.entries import catalogue_jobs, retyped
from pirmatrix._cases.given_out import OUT
from pirmatrix._cases.op_files import find_ops
from pirmatrix._cases.selection import select, with_derivations
from pirmatrix._data.errors import UsageError
from pirmatrix._data.plan import UNKNOWN_DTYPE, Job
from pirmatrix._data.results import Cell, Finding, Results, Selection
from pirmatrix._gate.baseline import baseline_of
from pirmatrix._gate.rules import Change, compare_cell

from . import candidates, workers
from .figures import Figure
from .planting import DTYPE, GRADIENT, KINDS, Mutant

EACH, LEAST, TARGET = 104, 500, 95  # mutants of each kind and in all, and the percentage to catch


@dataclass
class Bench:
    """Two imports of Paddle: one whose workers stay as they are, and one whose workers get a mutant."""

    clean: workers.Runner
    mutated: workers.Runner

    def plain_jobs(self, api: str) -> list[Job]:
        """Of the API's own row, or of the built-in ops that stand for it."""
        if api not in _built_in_apis():
            return list(catalogue_jobs(api))
        selected = select(Selection(ops=[api]))
        for runner in self.clean, self.mutated:
            runner.settings.op_files.update(selected.op_files)  # the worker for an op file is a new one
        return selected.jobs

    def changes_something(self, mutant: Mutant) -> bool:
        """The catalogue's calls serve only to try the API. What they leave out never drops a mutant.

        So one stays if its API has no call, if no call passes its option or parameter, or if the calls only crash or
        only run in a graph. It is dropped only if:

        - this build raises on every call: under PIR for that kind, in the mutant's dtype for that kind (the calls are
          converted here, whether or not a run does so), and otherwise both in dynamic mode and under PIR;
        - it is 1% off, and no call returns a float that the API defines;
        - it drops a gradient, and with every input trainable no call gives that parameter one;
        - it spoils a result, and dynamic mode gives the same with it, since there is no number in the result.

        An option that is set to no effect stays too. Only those that a record or a general rule calls inert are out.
        """
        jobs = self.plain_jobs(mutant.api)
        if mutant.kind == DTYPE:
            jobs = [retyped(it, mutant.detail) if is_sample(it) else replace(it, dtype=mutant.detail) for it in jobs]
        tried = self._passing(mutant, jobs) if mutant.kind == GRADIENT else jobs
        effects = set()
        for job in tried or jobs:
            effects.add(workers.computed(self.clean, job, candidates.effect_on, mutant))
            if candidates.CHANGES in effects:
                return True
        return effects != {candidates.REFUSED} and not (tried and candidates.SAME in effects)

    def catch(self, mutant: Mutant) -> str:
        """The first cell that shows it, and how. Empty if it is missed."""
        plain = self.plain_jobs(mutant.api)
        cases = {job.case for job in (self._passing(mutant, plain) if mutant.ignores_option else plain)}

        def is_reached(job: Job) -> bool:
            derived = job.derivation and job.derivation.kind
            has_dtype = mutant.detail in (job.dtype, derived) or job.dtype == UNKNOWN_DTYPE
            # A mutant changes only what is returned, so `out` would give it away.
            return job.plain.case in cases and (mutant.kind != DTYPE or has_dtype) and derived != OUT

        # These may only mean that the operators which the mutant adds have no kernel.
        ignored = () if mutant.ignores_option else ("blocked", "error")
        return self.first_regression(mutant.plant, plain, is_reached, ignored) if cases else ""

    def first_regression(
        self,
        plant: Callable[[], object],
        plain: list[Job],
        is_reached: Callable[[Job], bool] = lambda _: True,
        ignored: Sequence[str] = (),
    ) -> str:
        """By the gate's rules, between the default runs of these jobs with and without what is planted.

        A cell that ends in an `ignored` outcome is no catch, unless what is new in it is a wrong result.
        """
        self.mutated.supervisor.plant(plant)
        jobs = list[Job]()
        with contextlib.suppress(UsageError):  # it has none, since another row runs the same code
            jobs = with_derivations(plain, Selection(), self.mutated.derivations)
        passed = []  # these can only have got weaker, which is rare, so they are compared last
        for job in sorted(filter(is_reached, jobs), key=lambda it: it.derivation is not None):
            cells = self.mutated.judge_in_two_modes(job)
            cells = [it for it in cells if it.outcome not in ignored or any(map(_is_wrong_result, it.findings))]
            if not any(cell.failed for cell in cells):
                passed += [(job, cells)] if cells else []
            elif found := self._regression(job, cells, ignored):
                return found
        return next(filter(None, (self._regression(job, cells, ignored) for job, cells in passed)), "")

    def _regression(self, job: Job, cells: list[Cell], ignored: Sequence[str]) -> str:
        baseline = baseline_of(Results(ops=[], cells=self.clean.judge_in_two_modes(job), avx512=self.clean.host.avx512))
        run = Results(ops=[], cells=cells, avx512=self.clean.host.avx512)
        compared = [(it, compare_cell(it, run, baseline)) for it in cells]
        compared = [(cell, it) for cell, it in compared if cell.outcome not in ignored or _is_wrong_result(it.finding)]
        return next((f"{cell.id}: {it.why}" for cell, it in compared if it.change is Change.REGRESSED), "")

    def _passing(self, mutant: Mutant, jobs: list[Job]) -> list[Job]:
        """What a built-in op passes cannot be read off its case."""
        if not jobs or not all(map(is_sample, jobs)):
            return jobs
        found: list[Job] = workers.asked(self.clean, candidates.calls_that_set, mutant, jobs)
        return found


def _is_wrong_result(finding: Finding | None) -> bool:
    return finding is not None and finding.kind in ("value", "grad", "missing-grad")


@contextlib.contextmanager
def bench() -> Iterator[Bench]:
    with workers.started() as clean, workers.started() as mutated:
        yield Bench(clean, mutated)


def drawn(on: Bench, seed: int, each: int, globs: Sequence[str]) -> tuple[list[Mutant], list[Mutant]]:
    """So many of each kind that change something, and those that were dropped on the way."""
    offered = workers.asked(on.clean, candidates.offered, on.clean.host)
    kept, dropped = list[Mutant](), list[Mutant]()
    for kind in KINDS:
        own = [it for it in offered if it.kind == kind and any(fnmatchcase(it.api, glob) for glob in globs)]
        random.Random(f"{seed} {kind}").shuffle(own)
        enough = len(kept) + each
        while own and len(kept) < enough:
            (kept if on.changes_something(own[-1]) else dropped).append(own.pop())
    on.clean.supervisor.retire_worker()  # mutants were planted in it
    return kept, dropped


def figures(_: Path) -> Iterator[Figure]:
    with bench() as on:
        kept, dropped = drawn(on, 0, EACH, ["*"])
        yield Figure("Mutants", len(kept), f"Seed 0, without {len(dropped)} that change nothing", at_least=LEAST)
        missed = []
        for kind in KINDS:
            own = [it for it in kept if it.kind == kind]
            missed += (lost := [it for it in own if not on.catch(it)])
            names = ", ".join(f"`{it}`" for it in sorted(map(str, lost)))
            yield _share(f"{kind}: caught, %", len(own), len(lost), f". Missed: {names}" * bool(lost))
        yield _share("All mutants: caught, %", len(kept), len(missed), at_least=TARGET)


def _share(name: str, total: int, missed: int, note: str = "", at_least: float | None = None) -> Figure:
    return Figure(name, 100 * (total - missed) / max(total, 1), f"{total - missed} / {total}{note}", at_least=at_least)


@functools.cache
def _built_in_apis() -> set[str | None]:
    return {it.op.api for it in find_ops().values()}


def main() -> None:
    """Says how each mutant was caught, for work on the misses."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutants", description=main.__doc__)
    parser.add_argument("globs", nargs="*", default=["*"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=EACH, help="How many mutants of each kind.")
    options = parser.parse_args()
    with bench() as on:
        kept, dropped = drawn(on, options.seed, options.each, options.globs)
        for mutant in dropped:
            print(f"{mutant.kind} | {mutant} | dropped")
        for mutant in kept:
            print(f"{mutant.kind} | {mutant} | {on.catch(mutant) or 'MISSED'}", flush=True)


if __name__ == "__main__":
    main()
