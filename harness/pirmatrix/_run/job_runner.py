"""One job, from its inputs to its cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.plan import Job, Settings
from .._data.results import Cell
from .._data.trials import FORWARD, Brief, Host, Observations, Trial, Variant
from .._judging.cells import judge, op_bug_cell, unrun_cell
from .._judging.compare import NUMERIC_KINDS
from .._workers.requests import Observe, Prepare, Redraw
from .._workers.supervisor import Supervisor


class _OpBug(Exception):
    """Its arguments are the message and the detail."""


@dataclass
class Examination:
    """A job's cells, and what they were judged from. A broken op has no brief."""

    cells: list[Cell]
    brief: Brief | None
    observations: Observations


class JobRunner:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.supervisor = Supervisor(settings)

    def start(self) -> Host:
        self.host = self.supervisor.start()
        return self.host

    def close(self) -> None:
        self.supervisor.close()

    def run(self, job: Job) -> list[Cell]:
        return self.examine(job).cells

    def examine(self, job: Job) -> Examination:
        try:
            return self._run(job)
        except _OpBug as bug:
            return Examination([op_bug_cell(job, mode, *bug.args) for mode in self.settings.modes], None, {})

    def observe_afresh(self, request: Observe) -> list[Trial]:
        """In a worker that has run nothing before, and runs nothing after."""
        self.supervisor.retire_worker()
        trials = self._trials(request)
        self.supervisor.retire_worker()
        return trials

    def _run(self, job: Job) -> Examination:
        modes, host = self.settings.modes, self.host
        if self.settings.dry_run:
            return self._dry_run(job, self._prepare(Prepare(job)))
        # Dynamic mode runs even if it was not asked for: it tells a missing API from a missing PIR branch.
        requests = [Observe(job, mode) for mode in dict.fromkeys([DYNAMIC, *modes])]
        brief = self._prepare(Prepare(job), requests)
        requests = [replace(request, fingerprint=brief.fingerprint) for request in requests]
        observations = {it.mode: self._trials(it, requests[index:]) for index, it in enumerate(requests, start=1)}
        for witness in (LEGACY, PIR):
            if witness not in observations and _needs_witness(witness, brief, observations):
                observations[witness] = self._observe(job, witness, brief)
        cells = judge(job, brief, observations, host, modes)
        if brief.expectation is not None and any(map(_has_wrong_number, cells.values())):
            brief = self._prepare(Prepare(job, conditioned=True))
            cells = judge(job, brief, observations, host, modes)
        if anchor := next((cell.against for cell in cells.values() if job.call and _may_be_a_draw(cell)), None):
            brief = self._allowing_draws(Redraw(job, anchor), brief)
            cells = judge(job, brief, observations, host, modes)
        self._mark_flaky(job, brief, observations, cells)
        return Examination(list(cells.values()), brief, observations)

    def _allowing_draws(self, request: Redraw, brief: Brief) -> Brief:
        answers, _ = self.supervisor.ask(request)
        if not answers or brief.latitude is None:
            return brief
        unset = dict.fromkeys(answers[0], "random") | brief.latitude.unset
        any_shape = frozenset(path for path, varies in answers[0].items() if varies)
        return replace(brief, latitude=replace(brief.latitude, unset=unset, any_shape=any_shape))

    def _dry_run(self, job: Job, brief: Brief) -> Examination:
        modes = self.settings.modes
        static = [mode for mode in modes if mode in (LEGACY, PIR)]
        # Both programs are built even if one was asked for, since each is the other's witness.
        observations = {mode: self._observe(job, mode, brief) for mode in (LEGACY, PIR) if static}
        cells = judge(job, brief, observations, self.host, static, dry_run=True)
        self._mark_flaky(job, brief, observations, cells)
        return Examination([cells.get(mode) or unrun_cell(job, mode, "dry-run") for mode in modes], brief, observations)

    def _mark_flaky(self, job: Job, brief: Brief, observations: Observations, cells: dict[str, Cell]) -> None:
        for mode, cell in cells.items():
            if _needs_confirming(cell) and not self._repeats(job, brief, observations, mode):
                cell.causes.append("flaky")

    def _repeats(self, job: Job, brief: Brief, observations: Observations, mode: str) -> bool:
        again = observations | {mode: self.observe_afresh(Observe(job, mode, brief.fingerprint))}
        return _needs_confirming(judge(job, brief, again, self.host, [mode], self.settings.dry_run)[mode])

    def _prepare(self, request: Prepare, following: Sequence[Observe] = ()) -> Brief:
        answers, death = self.supervisor.ask(request, following)
        if death is not None and death.outcome == "crash":  # the worker may have been damaged by an earlier job
            answers, death = self.supervisor.ask(request)
        if death is not None:
            raise _OpBug(f"in inputs() or reference(), the process {death.how}", death.output)
        if not isinstance(answers[0], Brief):
            raise _OpBug(str(answers[0]))
        return answers[0]

    def _observe(self, job: Job, mode: str, brief: Brief) -> list[Trial]:
        return self._trials(Observe(job, mode, brief.fingerprint))

    def _trials(self, request: Observe, following: Sequence[Observe] = ()) -> list[Trial]:
        answers, death = self.supervisor.ask(request, following)
        trials = [answer for answer in answers if isinstance(answer, Trial)]
        if death is not None:
            started = [answer for answer in answers if isinstance(answer, Variant)] or [FORWARD]
            trials = [trial for trial in trials if trial.variant != started[-1]] + [Trial(started[-1], death=death)]
        return trials


def _needs_witness(mode: str, brief: Brief, observations: Observations) -> bool:
    """Whether a mode that was not asked for could change what another mode's exception means."""
    if brief.latitude and any(trial.failure for trial in observations[DYNAMIC]):
        return True
    return mode == LEGACY and any(trial.failure and trial.failure.is_opaque for trial in observations.get(PIR, []))


def _may_be_a_draw(cell: Cell) -> bool:
    return bool(cell.against) and any(finding.kind in ("value", "grad", "shape") for finding in cell.findings)


def _has_wrong_number(cell: Cell) -> bool:
    return any(finding.kind in NUMERIC_KINDS for finding in cell.findings)


def _needs_confirming(cell: Cell) -> bool:
    return cell.outcome == "crash" or _has_wrong_number(cell)
