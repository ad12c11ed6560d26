"""From what a mode did with one job to its cell."""

from collections.abc import Iterable
from dataclasses import replace

from .._data.causes import blocks_pir
from .._data.modes import DYNAMIC, LEGACY, MODES, PIR
from .._data.plan import Job
from .._data.results import INDEPENDENT_JUDGES, OUTCOMES, REFERENCE, Cell, Compared, Evidence, Finding, Outcome, Phase
from .._data.text import listed, printable, without_numbers
from .._data.trials import Trial
from . import dry_run, models, validity
from .compare import NUMERIC_KINDS, Comparison, Fault, TrialCheck
from .exceptions import Diagnosis, FailedTrial, diagnose, fallen_back, kernel_named, missing_pir_op, summary
from .expected import Expectation
from .judges import JUDGES
from .observations import Observations
from .tolerance import is_zero

MAX_DETAIL = 2000
_WORTH_A_SECOND_LOOK = (*NUMERIC_KINDS, "missing-grad", "shape", "not-finite")


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=OUTCOMES.index, default="pass")


def unrun_cell(job: Job, mode: str, cause: str) -> Cell:
    return Cell(
        job.op,
        job.case,
        job.dtype,
        mode,
        "not-run",
        "none",
        [],
        [cause],
        forward="not-run",
        call=job.call,
        is_model=job.is_model,
    )


def rejected_cell(job: Job, mode: str) -> Cell:
    """For second derivatives of a call that has no first."""
    finding = Finding("exception", "dynamic mode gives no first derivative to differentiate", blocks=True)
    return _unjudged_cell(job, mode, "blocked", "rejected", finding)


def op_bug_cell(job: Job, mode: str, message: str, detail: str = "") -> Cell:
    got = printable(message)
    finding = Finding("op-bug", f"a bug in the op, not in Paddle: {got}", detail=printable(detail), got=got)
    return _unjudged_cell(job, mode, "error", "op-bug", finding)


def internal_error_cell(job: Job, mode: str, trace: str) -> Cell:
    finding = Finding("exception", "a bug in pirmatrix, not in Paddle", detail=printable(trace[-MAX_DETAIL:]))
    return _unjudged_cell(job, mode, "error", "internal-error", finding)


def _unjudged_cell(job: Job, mode: str, outcome: Outcome, cause: str, finding: Finding) -> Cell:
    identity = job.op, job.case, job.dtype, mode
    return Cell(
        *identity,
        outcome,
        "none",
        [finding],
        [cause],
        outcome,
        call=job.call,
        compared=Compared(),
        is_model=job.is_model,
    )


class Judgement:
    """`cell` is the verdict, and `faults` holds what is behind each of its findings."""

    def __init__(self, seen: Observations, mode: str) -> None:
        self.seen, self.mode, self.trials = seen, mode, validity.meaningful_trials(seen, mode)
        job, forward = seen.job, self.trials[0]
        self.cell = cell = Cell(job.op, job.case, job.dtype, mode, "pass", self._evidence(), [], compared=Compared())
        self.faults: list[Fault] = []
        self._outcomes: dict[Phase, list[Outcome]] = {trial.variant.phase: [] for trial in self.trials}
        self._unchecked: list[str] = []
        self._first_findings: dict[tuple[str, ...], Finding] = {}

        cell.call, cell.graph = job.call, list(dict.fromkeys(name for trial in self.trials for name in trial.ops))
        if diagnosis := validity.unusable_result(seen, mode):
            self._add(
                diagnosis, Fault(Finding("exception" if forward.structure == "None" else "structure", ""), forward)
            )
        else:
            self._compare()
        for trial in self.trials:
            self._diagnose_ending(trial)
        if mode == PIR and not forward.finished and any(map(blocks_pir, cell.causes)):
            self._note_next_blockers()
        if seen.dry_run:
            self._inspect_graphs()
        if seen.case.fused and forward.finished and forward.ops and set(forward.ops).isdisjoint(seen.case.fused):
            self._note("decomposed")
        if MODES[mode].decomposes and forward.finished and not any(it.decomposed_ops for it in self.trials):
            self._unchecked.append("not-decomposed")
        if forward.finished and models.is_flat(seen, forward):
            self._unchecked.append("flat-output")
        cell.is_model = job.is_model
        cell.on_pir = job.is_model and "pir" in (MODES[mode].executor, forward.ir or seen.ir_of(mode))
        self._note_stand_ins()
        self._note_fallbacks()
        self._conclude()

    def _evidence(self) -> Evidence:
        forward = self.trials[0]
        if forward.executed and not any(trial.fallbacks for trial in self.trials):
            return "stand-in" if any(trial.stand_ins for trial in self.trials) else "kernel"
        return "graph" if forward.ops and forward.structure is not None else "none"

    def _compare(self) -> None:
        comparison, expectations = self._comparison(second_look=False)
        if any(fault.finding.kind in _WORTH_A_SECOND_LOOK for fault in comparison.faults):
            comparison, expectations = self._comparison(second_look=True)
        cell, forward, checked = self.cell, self.trials[0], comparison.checked
        cell.judges, cell.without_gradient = list(comparison.judges), sorted(comparison.without_gradient)
        cell.not_judged = {judge: why for judge, why in comparison.skipped.items() if judge not in cell.judges}
        self._note("no-second-derivative" if self.seen.case.order == 2 and cell.without_gradient else None)
        for fault in comparison.faults:
            self._add(self._diagnose_fault(fault), fault)
        cell.errors = {str(subject): float(f"{ratio:.3g}") for subject, ratio in comparison.errors.items()}
        gradients = sum(subject.role == "gradient" for subject in checked)
        cell.compared = Compared(len(checked) - gradients, gradients, sum(checked.values()))
        judges = [it.judge for it in expectations if it.judge == REFERENCE or it.judge not in INDEPENDENT_JUDGES]
        cell.against = judges[0] if judges and forward.finished else ""
        if not forward.finished or self.seen.dry_run:
            return
        if not expectations and not comparison.faults:
            self._note("nothing-to-compare")
            for outcomes in self._outcomes.values():
                outcomes.append("not-run")
        else:
            self._unchecked = list(comparison.unchecked_causes(self.seen.case, self.mode, forward))

    def _comparison(self, second_look: bool) -> tuple[Comparison, list[Expectation]]:
        """Also returns what is expected of the forward trial."""
        comparison, by_trial = Comparison(), []
        for trial in self.seen.trials(self.mode):
            found = (judge.expect(self.seen, self.mode, trial, second_look) for judge in JUDGES if trial.structure)
            expectations = list(filter(None, found))
            comparison.skipped |= {it.judge: it.skipped for it in expectations if it.skipped}
            comparison.without_gradient.update(path for it in expectations for path in it.without_gradient)
            by_trial.append(
                expectations := [it for it in expectations if it.targets or it.structure or it.broken_property]
            )
            if trial not in self.trials and _expects_gradient(expectations):
                self.trials.append(trial)
                self._outcomes.setdefault("backward", [])
            if trial in self.trials:
                TrialCheck(comparison, self.seen, self.mode, trial, expectations).run()
        return comparison, by_trial[0]

    def _diagnose_fault(self, fault: Fault) -> Diagnosis:
        message, lacking = fault.finding.message, fault.trial.ops_without_backward
        if fault.finding.kind == "missing-grad" and lacking:
            kernel = kernel_named(f"{lacking[0]}_grad", self.seen.host)
            return Diagnosis("blocked", "no-pir-grad", f"{message}: PIR has no backward for {listed(lacking)}", kernel)
        return Diagnosis("mismatch", None, message)

    def _diagnose_ending(self, trial: Trial) -> None:
        variant, death = trial.variant, trial.death
        if death is not None:
            diagnosis = Diagnosis(death.outcome, None, f"the process {death.how}")
            if death.signal == "SIGILL" and self.seen.host.lacks_avx512:
                message = "the kernel needs instructions that this processor lacks"
                diagnosis = Diagnosis("blocked", "cpu-instruction", message)
            finding = Finding(death.outcome, "", detail=death.output, got=death.signal or "")
        elif trial.failure is not None:
            diagnosis = validity.diagnose_call(FailedTrial(self.seen, self.mode, trial, trial.failure))
            kind = "op-bug" if diagnosis.cause == "op-bug" else "exception"
            detail = str(trial.failure) if diagnosis.outcome == "error" else ""
            finding = Finding(kind, "", detail=detail, got=summary(trial.failure))
        else:
            return
        finding.phase, finding.variant = variant.phase, variant.name
        where = ", ".join(filter(None, ["backward", variant.label])) + ": " if variant.trainable else ""
        self._add(replace(diagnosis, message=where + diagnosis.message), Fault(finding, trial))

    def _add(self, diagnosis: Diagnosis, fault: Fault) -> None:
        self.cell.kernel = self.cell.kernel or diagnosis.kernel
        self._note(diagnosis.cause)
        # A fault that showed in an earlier trial needs no second finding, and that one says where else it shows.
        finding = fault.finding
        is_raised = finding.kind in ("exception", "op-bug")
        key = finding.kind, finding.subject or finding.phase, without_numbers(finding.got) if is_raised else ""
        first = self._first_findings.setdefault((*key, diagnosis.outcome), finding)
        self._outcomes[first.phase].append(diagnosis.outcome)
        if first is finding:
            finding.message, finding.blocks = diagnosis.message, diagnosis.outcome in ("blocked", "absent", "not-run")
            self.faults.append(fault)
        elif first.error is not None and finding.error is not None:
            first.error, first.wrong = max(first.error, finding.error), max(first.wrong, finding.wrong)
        first.variants = list(dict.fromkeys([*first.variants, fault.trial.variant.name]))

    def _note(self, cause: str | None) -> None:
        if cause and cause not in self.cell.causes:
            self.cell.causes.append(cause)

    def _note_next_blockers(self) -> None:
        """PIR stopped at one cause. The other modes got further, and show what it would meet next."""
        cell, seen, last = self.cell, self.seen, self.faults[-1].finding
        for trial in seen.trials(DYNAMIC)[:1]:
            if trial.failure and cell.kernel is None:
                found = diagnose(FailedTrial(seen, DYNAMIC, trial, trial.failure))
                if found.kernel and seen.host.device not in found.kernel.devices:
                    cell.kernel = found.kernel
                    last.message += f"\nAlso, {found.message}"
                    self._note(found.cause)
        # PIR does run some old-style kernels, so one is a cause only now that PIR has failed.
        suspects = [cell.kernel.name] if cell.kernel else [*seen.trials(LEGACY)[0].ops, *seen.case.fused]
        if name := next((name for name in suspects if seen.host.kernels.kind(name) == "fluid"), None):
            cell.kernel = kernel_named(name, seen.host)
            last.message += f"\nThe only kernel for {cell.kernel.name} is an old-style (fluid) one."
            self._note("fluid-kernel")

    def _inspect_graphs(self) -> None:
        for diagnosis, fault in dry_run.missing_kernels(self.trials, self.seen):
            self._add(diagnosis, fault)
        if self.mode != PIR:
            return
        for diagnosis, fault in dry_run.graph_faults(self.trials, self.seen):
            self._add(diagnosis, fault)
        if failure := dry_run.translation_failure(self.seen):
            # The translator also misses operators that PIR has under another name, so PIR must have failed too.
            if "no-pir-api" in self.cell.causes and (name := missing_pir_op(failure)):
                self.faults[
                    -1
                ].finding.message += f"\nThe legacy program does not translate: PIR has no operator {name}."
                self._note("no-pir-op")
            else:
                self._note("untranslatable")

    def _note_stand_ins(self) -> None:
        """Whatever happened around a stand-in, the build has no kernel. A mode that failed early would need it too."""
        trials = list(self.trials)
        if any(not trial.finished for trial in trials):
            trials += [trial for mode in self.seen.default_modes for trial in self.seen.trials(mode)]
        self.cell.stand_ins = list(dict.fromkeys(name for trial in trials for name in trial.stand_ins))
        for name in self.cell.stand_ins[:1]:
            self.cell.kernel = self.cell.kernel or kernel_named(name, self.seen.host)
            self._note("no-kernel")
        for fault in self.faults:
            form = fault.finding.kind.removeprefix("declared-")
            if form in ("dtype", "shape") and fault.trial.stand_ins:
                names = listed(fault.trial.stand_ins)
                fault.finding.message += (
                    f"\nThe stand-in for {names} sets the {form} of what it writes, and may be the cause."
                )

    def _note_fallbacks(self) -> None:
        host = self.seen.host
        for trial in self.trials:
            for name, dtype in trial.fallbacks.items():
                self._add(
                    fallen_back(name, dtype, host), Fault(Finding("fallback", "", trial.variant.phase, name), trial)
                )
                self._note(None if host.kernels.has(name, host.device, dtype) else "no-kernel")

    def _conclude(self) -> None:
        cell, outcomes = self.cell, self._outcomes
        cell.forward = worst(outcomes["forward"])
        if "backward" in outcomes:
            cell.backward = worst(outcomes["backward"])
        elif self.seen.case.differentiable and MODES[self.mode].has_backward and not self.trials[0].has_result:
            cell.backward = "not-run"
        cell.outcome = worst(outcome for found in outcomes.values() for outcome in found)
        for cause in () if cell.failed else self._unchecked:
            self._note(cause)
        if self.seen.dry_run and cell.outcome == "pass":
            cell.causes.insert(0, "dry-run")
        if cell.outcome == "blocked" and MODES[self.mode].executor == "pir":
            cell.runs_in = [mode for mode in self.seen.default_modes if validity.can_run(self.seen, mode)]
        for fault in self.faults:
            finding = fault.finding
            finding.message, finding.got = printable(finding.message), printable(finding.got)
            finding.detail = printable(finding.detail[-MAX_DETAIL:])
            if len(finding.variants) >= sum(_could_show(fault, trial) for trial in self.trials):
                finding.variants = []
            cell.findings.append(finding)


def _expects_gradient(expectations: list[Expectation]) -> bool:
    targets = (target for it in expectations for subject, target in it.targets.items() if subject.role == "gradient")
    return any(not target.free and not is_zero(target) for target in targets)


def _could_show(fault: Fault, trial: Trial) -> bool:
    if fault.subject is None:
        return bool(fault.finding.subject) or trial.variant.phase == fault.finding.phase
    roles = {"output": True, "gradient": fault.subject.path in trial.variant.trainable}
    return roles.get(fault.subject.role, not trial.variant.trainable)
