"""Rerunning one cell, and asking the workers whatever explains it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from .._data.modes import LEGACY, PIR
from .._data.plan import Job
from .._data.results import Cell, Finding
from .._data.trials import FORWARD, Trial, Variant
from .._judging.cells import Judgement, judge_mode
from .._judging.findings import NUMERIC_KINDS, DetailedFinding
from .._judging.observations import OpBug, WorkerDied
from .._judging.status import is_fault
from .._locating import locate, obeys_switches
from .._locating.switches import flags_of_build
from .._run.job_runner import JobRunner
from .._workers.requests import Observe
from . import passes
from .checks import ENDINGS
from .graphs import GraphListing, listing
from .recipe import Reproduction, recipe_of
from .script import SCRIPTED_KINDS, script_text
from .syntax_trees import Unquotable

_SEEN_IN_GRAPH = ("structure", "missing-grad")
_NO_FILL, _ZERO_FILL = 0, 255  # glibc fills fresh memory with the complement of its setting, unless that is 0


class Rerun:
    def __init__(self, runner: JobRunner, job: Job, mode: str) -> None:
        self.runner, self.host, self.settings = runner, runner.host, runner.settings
        self.is_shrunk = job.replacement is not None
        modes = tuple(dict.fromkeys([*job.maker.modes.default, mode]))
        judged = dict(zip(modes, runner.judge(job, modes), strict=True))
        cells = {name: it.cell if isinstance(it, Judgement) else it for name, it in judged.items()}
        self.cell, self.others = cells.pop(mode), list(cells.values())
        self.seen = next((it.seen for it in judged.values() if isinstance(it, Judgement)), None)
        self.job = self.seen.job if self.seen else job  # which for second derivatives knows the outputs
        self.trials = self.seen.by_mode if self.seen else {}
        # The finding that gave the cell its outcome. For a blocked cell, that is the one that blocks it.
        faults = own.faults if isinstance(own := judged[mode], Judgement) else []
        self.judged = own if isinstance(own, Judgement) else None
        self.location = locate(self.judged) if self.judged else None
        self.fault = min(faults, key=lambda fault: _rank(fault.finding), default=None)

    @property
    def variant(self) -> Variant:
        """The one that fails, or else the one with every input trainable."""
        whole = (trials[1].variant for trials in self.trials.values() if len(trials) > 1)
        return self.fault.trial.variant if self.fault else next(whole, FORWARD)

    @cached_property
    def listings(self) -> dict[str, GraphListing]:
        return {mode: self._listing(mode) for mode in (LEGACY, PIR)} if self.seen and not self.seen.case.parts else {}

    @cached_property
    def pass_search(self) -> passes.PassSearch | None:
        """None unless the fault is under PIR alone."""
        fault, cell = self.fault, self.cell
        if self.seen is None or fault is None or not is_fault(cell) or self.settings.dry_run:
            return None
        if not obeys_switches(self.seen, cell.mode):
            return None
        if any(_identity(fault.finding) in faults_of(other) for other in self.others if not other.is_pir):
            return None
        if "flaky" in cell.causes:
            return passes.PassSearch(passes.FLAKY)
        flags, is_slow = self.seen.in_worker(flags_of_build), fault.finding.kind == "timeout"
        return passes.isolate(flags, lambda flags: self._is_gone(fault, flags=flags), is_slow)

    def script(self) -> str:
        """For a failing cell. Raises `Unquotable` with the reason if there can be none."""
        fault, cell = self.fault, self.cell
        if self.seen is None or fault is None or not is_fault(cell):
            raise Unquotable("the fault is in the op, not in Paddle")
        if fault.finding.kind not in SCRIPTED_KINDS or fault.finding.blocks:
            raise Unquotable(f"a finding of kind {fault.finding.kind} in {cell.mode} mode needs pirmatrix to show")
        forward, trial, kind = self.seen.trials(cell.mode)[0], fault.trial, fault.finding.kind
        runs = not self.settings.dry_run and (kind in ENDINGS or (trial.executed and kind not in _SEEN_IN_GRAPH))
        self.runner.supervisor.retire_worker()
        try:
            recipe = self.seen.in_worker(recipe_of, cell.mode, forward, trial.variant, fault.subject, runs)
        except OpBug as bug:
            raise Unquotable(f"the call could not be written down: {bug.args[0]}") from None
        if isinstance(recipe, str):
            raise Unquotable(f"the call cannot be copied, since {recipe}")
        repro = Reproduction(cell, fault, self.seen.case, recipe, self.settings.dry_run, self.is_shrunk)
        cure = self.pass_search.cure if self.pass_search else {}
        return script_text(repro, self.host, self.settings.timeout, cure, self.reads_junk)

    @cached_property
    def reads_junk(self) -> bool:
        """Whether the fault depends on the junk with which workers fill fresh and freed memory."""
        fault = self.fault
        if fault is None or "flaky" in self.cell.causes:
            return False
        if fault.finding.kind not in NUMERIC_KINDS or fault.subject is None:
            return all(self._is_gone(fault, perturb=_NO_FILL) for _ in range(3)) and not self._is_gone(fault)
        subject = fault.subject

        def contents(trials: list[Trial]) -> list[bytes]:
            tensors = [trial.tensor(subject) for trial in trials if trial.variant == fault.trial.variant]
            return [tensor.value.tobytes() for tensor in tensors if tensor is not None and tensor.value is not None]

        first, zeroed = contents([fault.trial]), contents(self._afresh(perturb=_ZERO_FILL))
        # A result that merely varies from run to run is the same twice in neither setting.
        return first != zeroed == contents(self._afresh(perturb=_ZERO_FILL)) and first == contents(self._afresh())

    def _afresh(self, **options: Any) -> list[Trial]:
        return list(self.runner.observe_afresh(Observe(self.job, self.cell.mode, **options)))

    def _is_gone(self, fault: DetailedFinding, **options: Any) -> bool:
        """Gone, and neither hidden by an earlier failure nor turned into another."""
        assert self.seen is not None
        trials, mode, dry_run = self._afresh(**options), self.cell.mode, self.settings.dry_run
        left = faults_of(judge_mode(replace(self.seen, by_mode=self.trials | {mode: trials}), mode).cell)
        has_run = any(
            it.variant == fault.trial.variant and (it.finished if dry_run else it.has_result) for it in trials
        )
        # A trial that never ended had no results in which other faults could have shown before.
        is_changed = fault.trial.finished and not left <= faults_of(self.cell)
        return has_run and _identity(fault.finding) not in left and not is_changed

    def _listing(self, mode: str) -> GraphListing:
        """If the backward kills the worker, the forward is shown."""
        assert self.seen is not None
        lower = mode == PIR and not self.settings.dry_run and not any(it.death for it in self.trials.get(mode, ()))
        problem = ""
        for variant in dict.fromkeys([self.variant, FORWARD]):
            self.runner.supervisor.retire_worker()
            try:
                found = self.seen.in_worker(listing, mode, variant, lower)
                return replace(found, problem=found.problem or problem)
            except WorkerDied as death:
                problem = f"the process {death.how}"
            finally:
                self.runner.supervisor.retire_worker()
        return GraphListing(problem=problem)


def _rank(finding: Finding) -> tuple[bool, int, bool]:
    return finding.blocks, (*ENDINGS, finding.kind).index(finding.kind), finding.kind == "graph"


def _identity(finding: Finding) -> tuple[str, str]:
    return finding.kind, finding.subject or finding.phase


def faults_of(cell: Cell) -> set[tuple[str, str]]:
    return {_identity(finding) for finding in cell.findings if not finding.blocks}
