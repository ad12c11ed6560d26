"""Rerunning one cell, and asking the workers whatever explains it."""

from __future__ import annotations

import dataclasses
from functools import cached_property
from typing import Any

from .._data import dtypes
from .._data.modes import LEGACY, PIR
from .._data.plan import Job
from .._data.trials import FORWARD, Listing, Trial, Variant
from .._judging.cells import judge
from .._judging.compare import NUMERIC_KINDS
from .._judging.status import NOT_PADDLES_FAULT
from .._run.job_runner import JobRunner
from .._workers.requests import ListGraph, Observe, Quote, ReadFlags
from . import passes
from .fault import Fault, faults_of, identity, leading_fault
from .modes import SCRIPT_MODES, Scene
from .script import SCRIPTED_KINDS, script_text
from .syntax_trees import Unquotable

_NO_FILL, _ZERO_FILL = 0, 255  # glibc fills fresh memory with the complement of its setting, unless that is 0


class Study:
    def __init__(self, runner: JobRunner, job: Job, mode: str) -> None:
        self.runner, self.job, self.host, self.settings = runner, job, runner.host, runner.settings
        found = runner.examine(job)
        self.brief, self.observations = found.brief, found.observations
        self.cell = next(cell for cell in found.cells if cell.mode == mode)
        self.others = [cell for cell in found.cells if cell.mode != mode]
        self.fault = leading_fault(self.cell, self.brief, self.observations) if self.brief else None

    @property
    def variant(self) -> Variant:
        """The one that fails, or else the one with every input trainable."""
        if self.fault:
            return self.fault.trial.variant
        return next((trials[1].variant for trials in self.observations.values() if len(trials) > 1), FORWARD)

    @cached_property
    def listings(self) -> dict[str, Listing]:
        return {mode: self._listing(mode) for mode in (LEGACY, PIR)} if self.brief else {}

    @cached_property
    def pass_verdict(self) -> passes.Verdict | None:
        """None unless the fault is under PIR alone."""
        fault, cell = self.fault, self.cell
        if fault is None or cell.mode != PIR or not cell.failed or self.settings.dry_run or "op-bug" in cell.causes:
            return None
        if any(identity(fault.finding) in faults_of(other) for other in self.others):
            return None
        if "flaky" in cell.causes:
            return passes.Verdict(passes.FLAKY)
        answers, _ = self.runner.supervisor.ask(ReadFlags(self.job, tuple(switch.flag for switch in passes.SWITCHES)))
        return passes.isolate(
            answers[0], lambda flags: self._is_gone(fault, flags=flags), fault.finding.kind == "timeout"
        )

    def script(self) -> str:
        """For a failing cell. Raises `Unquotable` with the reason if there can be none."""
        fault = self.fault
        if fault is None or NOT_PADDLES_FAULT & set(self.cell.causes):
            raise Unquotable("the fault is in the op, not in Paddle")
        if fault.finding.kind not in SCRIPTED_KINDS or fault.finding.blocks or self.cell.mode not in SCRIPT_MODES:
            raise Unquotable(f"a finding of kind {fault.finding.kind} in {self.cell.mode} mode needs pirmatrix to show")
        self.runner.supervisor.retire_worker()
        answers, death = self.runner.supervisor.ask(Quote(self.job, _differentiated(fault)))
        if death is not None:
            raise Unquotable(f"while writing down the call, the process {death.how}: {death.output[-200:]}")
        if isinstance(answers[0], str):
            raise Unquotable(f"the call cannot be copied, since {answers[0]}")
        has_startup = self.listings.get(self.cell.mode, Listing()).has_startup
        scene = Scene(fault, answers[0], self.settings.dry_run, has_startup)
        cure = self.pass_verdict.cure if self.pass_verdict else {}
        return script_text(scene, self.host, self.settings.timeout, cure, self.reads_junk)

    @cached_property
    def reads_junk(self) -> bool:
        """Whether the fault depends on the junk with which workers fill fresh and freed memory."""
        fault = self.fault
        if fault is None or "flaky" in self.cell.causes:
            return False
        if fault.finding.kind not in NUMERIC_KINDS:
            return all(self._is_gone(fault, perturb=_NO_FILL) for _ in range(3)) and not self._is_gone(fault)

        def seen(trials: list[Trial]) -> list[bytes]:
            tensors = [fault.tensor_in(trial) for trial in trials if trial.variant == fault.trial.variant]
            return [tensor.value.tobytes() for tensor in tensors if tensor is not None and tensor.value is not None]

        first, zeroed = seen([fault.trial]), seen(self._rerun(fault, perturb=_ZERO_FILL))
        if first == zeroed:
            return False
        # A result that merely varies from run to run is the same twice in neither setting.
        return zeroed == seen(self._rerun(fault, perturb=_ZERO_FILL)) and first == seen(self._rerun(fault))

    def _rerun(self, fault: Fault, **options: Any) -> list[Trial]:
        return self.runner.observe_afresh(Observe(self.job, self.cell.mode, fault.brief.fingerprint, **options))

    def _is_gone(self, fault: Fault, **options: Any) -> bool:
        """Gone, and neither hidden by an earlier failure nor turned into another."""
        trials, mode, dry_run = self._rerun(fault, **options), self.cell.mode, self.settings.dry_run
        cell = judge(self.job, fault.brief, self.observations | {mode: trials}, self.host, [mode], dry_run)[mode]
        has_run = any(
            it.variant == fault.trial.variant and (it.finished if dry_run else it.has_result) for it in trials
        )
        left = faults_of(cell)
        # A trial that never ended had no results in which other faults could have shown before.
        is_changed = fault.trial.finished and not left <= faults_of(self.cell)
        return has_run and identity(fault.finding) not in left and not is_changed

    def _listing(self, mode: str) -> Listing:
        has_died = any(trial.death for trial in self.observations.get(mode, ()))
        lower = mode == PIR and not self.settings.dry_run and not has_died
        self.runner.supervisor.retire_worker()
        answers, death = self.runner.supervisor.ask(ListGraph(self.job, mode, self.variant, lower))
        self.runner.supervisor.retire_worker()
        listing: Listing = answers[-1] if answers else Listing()
        if death is None or listing.is_whole:
            return listing
        return dataclasses.replace(listing, problem=f"the process {death.how}")


def _differentiated(fault: Fault) -> dict[str, tuple[tuple[int, ...], str]]:
    """The shape and dtype of each output that gets a cotangent."""
    variant, outputs = fault.trial.variant, {}
    for path, tensor in fault.forward.outputs.items():
        if tensor.value is not None:
            shape, dtype = tensor.value.shape, tensor.value.dtype.name
        elif not fault.forward.executed:
            shape, dtype = tuple(map(abs, tensor.declared_shape or ())), tensor.declared_dtype or ""
        else:
            continue
        if variant.trainable and variant.output in (None, path) and dtypes.precision(dtype) and not tensor.is_number:
            outputs[path] = shape, dtype
    return outputs
