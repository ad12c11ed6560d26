"""From what the modes did with one job to its cells."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .._data.causes import blocks_pir
from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.plan import Job
from .._data.results import OUTCOMES, Cell, Evidence, Finding, Outcome, Phase
from .._data.text import listed, printable
from .._data.trials import Brief, Death, Expectation, Failure, Host, Observations, Trial
from .calls import explain_call, graph_substitute
from .compare import compare
from .dry_run import graph_faults, missing_kernels, translation_failure
from .exceptions import Explanation, Scene, explain, fallen_back, kernel_named, missing_pir_op
from .other_mode import expectations_for
from .signs import without_idle_backward

MAX_DETAIL = 2000


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=OUTCOMES.index, default="pass")


def unrun_cell(job: Job, mode: str, cause: str) -> Cell:
    return Cell(job.op, job.case, job.dtype, mode, "not-run", "none", [], [cause], forward="not-run", call=job.call)


def op_bug_cell(job: Job, mode: str, message: str, detail: str = "") -> Cell:
    finding = Finding("op-bug", printable(f"a bug in the op, not in Paddle: {message}"), detail=printable(detail))
    return Cell(
        job.op, job.case, job.dtype, mode, "error", "none", [finding], ["op-bug"], forward="error", call=job.call
    )


def judge(
    job: Job, brief: Brief, observations: Observations, host: Host, modes: Iterable[str], dry_run: bool = False
) -> dict[str, Cell]:
    expectations = expectations_for(modes, brief, observations)
    if brief.latitude:
        observations = without_idle_backward(observations)
    return {
        mode: _Judgement(job, brief, observations, host, mode, expectation, dry_run).cell()
        for mode, expectation in expectations.items()
    }


@dataclass
class _Judgement:
    job: Job
    brief: Brief
    observations: Observations
    host: Host
    mode: str
    expectation: Expectation | None
    dry_run: bool

    def __post_init__(self) -> None:
        self.trials = self.observations[self.mode]
        self.result = Cell(self.job.op, self.job.case, self.job.dtype, self.mode, "pass", self.evidence(), [])
        self.outcomes: dict[Phase, list[Outcome]] = {trial.variant.phase: [] for trial in self.trials}

    def cell(self) -> Cell:
        cell, forward = self.result, self.trials[0]
        cell.call = self.job.call
        cell.graph = list(dict.fromkeys(name for trial in self.trials for name in trial.ops))
        if self.mode in ("legacy", "translated") and forward.structure == "None" and not forward.ops:
            message = "legacy support is retired: the function builds nothing and returns None"
            self.add(Explanation("blocked", "legacy-retired", message), Finding("exception", message))
        elif explanation := graph_substitute(self.mode, self.observations, self.brief):
            self.add(explanation, Finding("structure", ""))
        else:
            self.compare()
        for trial in self.trials:
            self.explain_ending(trial)
        if self.mode == PIR and not forward.finished and any(map(blocks_pir, cell.causes)):
            self.note_next_blockers()
        if self.dry_run:
            self.inspect_graphs()
        self.note_decomposition()
        self.note_unchecked()
        self.note_stand_ins()
        self.note_fallbacks()

        cell.forward = worst(self.outcomes["forward"])
        if "backward" in self.outcomes:
            cell.backward = worst(self.outcomes["backward"])
        elif self.brief.differentiable and not forward.has_result:
            cell.backward = "not-run"
        cell.outcome = worst(outcome for outcomes in self.outcomes.values() for outcome in outcomes)
        if self.dry_run and cell.outcome == "pass":
            cell.causes.insert(0, "dry-run")
        for finding in cell.findings:
            finding.message, finding.detail = printable(finding.message), printable(finding.detail[-MAX_DETAIL:])
        return cell

    def evidence(self) -> Evidence:
        forward = self.trials[0]
        if forward.executed and not any(trial.fallbacks for trial in self.trials):
            return "stand-in" if any(trial.stand_ins for trial in self.trials) else "kernel"
        return "graph" if forward.ops and forward.structure is not None else "none"

    def compare(self) -> None:
        diff = compare(self.mode, self.observations, self.expectation, self.brief)
        self.result.errors = {subject: float(f"{ratio:.3g}") for subject, ratio in diff.errors.items()}
        for finding in diff.findings:
            self.add(self.explain_finding(finding), finding)
        for trial in self.trials:
            expectation = trial.expectation or self.expectation
            if trial.finished and expectation is not None:
                self.result.against = expectation.source
            unjudged = expectation is None or (trial.grads and trial.variant not in expectation.grads)
            if unjudged and trial.finished and not diff.findings and not self.dry_run:
                self.add(Explanation("not-run", "nothing-to-compare", ""), None, trial.variant.phase)

    def explain_finding(self, finding: Finding) -> Explanation:
        lacking = list(dict.fromkeys(name for trial in self.trials for name in trial.ops_without_backward))
        if finding.kind == "missing-grad" and lacking:
            message = f"{finding.message}: PIR has no backward for {listed(lacking)}"
            return Explanation("blocked", "no-pir-grad", message, kernel_named(f"{lacking[0]}_grad", self.host))
        return Explanation("mismatch", None, finding.message)

    def explain_ending(self, trial: Trial) -> None:
        kind: str
        if trial.death is not None:
            explanation = self.explain_death(trial.death)
            kind, detail = trial.death.outcome, trial.death.output
        elif trial.failure is not None:
            explanation = explain_call(self.scene(self.mode, trial, trial.failure))
            kind = "op-bug" if explanation.cause == "op-bug" else "exception"
            detail = str(trial.failure) if explanation.outcome == "error" else ""
        else:
            return
        phase = trial.variant.phase
        if not any((finding.kind, finding.phase) == (kind, phase) for finding in self.result.findings):
            finding = Finding(kind, "", phase, detail=detail)
            self.add(explanation, finding)
            if phase == "backward":
                finding.message = ", ".join(filter(None, [phase, trial.variant.label])) + f": {finding.message}"
        else:
            self.add(explanation, None, phase)

    def scene(self, mode: str, trial: Trial, failure: Failure) -> Scene:
        return Scene(mode, trial, failure, self.observations, self.host, self.job.dtype, self.brief)

    def explain_death(self, death: Death) -> Explanation:
        if death.signal == "SIGILL" and self.host.lacks_avx512:
            return Explanation("blocked", "cpu-instruction", "the kernel needs instructions that this processor lacks")
        return Explanation(death.outcome, None, f"the process {death.how}")

    def add(self, explanation: Explanation, finding: Finding | None, phase: Phase = "forward") -> None:
        if finding is not None:
            finding.message, phase = explanation.message, finding.phase
            finding.blocks = explanation.outcome in ("blocked", "absent", "not-run")
            self.result.findings.append(finding)
        self.outcomes[phase].append(explanation.outcome)
        self.result.kernel = self.result.kernel or explanation.kernel
        self.note(explanation.cause)

    def note(self, cause: str | None) -> None:
        if cause and cause not in self.result.causes:
            self.result.causes.append(cause)

    def note_next_blockers(self) -> None:
        """PIR stopped at one cause. The other modes got further, and show what it would meet next."""
        cell = self.result
        for trial in self.observations.get(DYNAMIC, [])[:1]:
            if trial.failure and cell.kernel is None:
                found = explain(self.scene(DYNAMIC, trial, trial.failure))
                if found.kernel and self.host.device not in found.kernel.devices:
                    cell.kernel = found.kernel
                    cell.findings[-1].message += f"\nAlso, {found.message}"
                    self.note(found.cause)
        # PIR does run some old-style kernels, so one is a cause only now that PIR has failed.
        legacy_ops = [name for trial in self.observations.get(LEGACY, [])[:1] for name in trial.ops]
        suspects = [cell.kernel.name] if cell.kernel else [*legacy_ops, *self.brief.fused]
        if name := next((name for name in suspects if self.host.kernels.kind(name) == "fluid"), None):
            cell.kernel = kernel_named(name, self.host)
            cell.findings[-1].message += f"\nThe only kernel for {cell.kernel.name} is an old-style (fluid) one."
            self.note("fluid-kernel")

    def inspect_graphs(self) -> None:
        cell, legacy = self.result, self.observations[LEGACY]
        for explanation, finding in missing_kernels(self.trials, self.brief.fused, self.host):
            self.add(explanation, finding)
        if self.mode != PIR:
            return
        for explanation, finding in graph_faults(self.trials, legacy, self.brief.fused):
            self.add(explanation, finding)
        if failure := translation_failure(legacy):
            # The translator also misses operators that PIR has under another name, so PIR must have failed too.
            if "no-pir-api" in cell.causes and (name := missing_pir_op(failure)):
                cell.findings[-1].message += f"\nThe legacy program does not translate: PIR has no operator {name}."
                self.note("no-pir-op")
            else:
                self.note("untranslatable")

    def note_stand_ins(self) -> None:
        """Whatever happened around a stand-in, the build has no kernel. A mode that failed early would need it too."""
        trials = list(self.trials)
        if any(not trial.finished for trial in trials):
            trials += [trial for others in self.observations.values() for trial in others]
        self.result.stand_ins = list(dict.fromkeys(name for trial in trials for name in trial.stand_ins))
        for name in self.result.stand_ins[:1]:
            self.result.kernel = self.result.kernel or kernel_named(name, self.host)
            self.note("no-kernel")

    def note_fallbacks(self) -> None:
        seen = set()
        for trial in self.trials:
            for name, dtype in trial.fallbacks.items():
                explanation = fallen_back(name, dtype, self.host)
                finding = None if name in seen else Finding("fallback", "", trial.variant.phase, name)
                self.add(explanation, finding, trial.variant.phase)
                seen.add(name)
                if not self.host.kernels.has(name, self.host.device, dtype):
                    self.note("no-kernel")

    def note_unchecked(self) -> None:
        latitude = self.brief.latitude
        if latitude and self.trials[0].has_result:
            for cause in latitude.unset.values():
                self.note(cause)
            self.note("forward-only" if latitude.is_forward_only and self.brief.precision else None)

    def note_decomposition(self) -> None:
        forward = self.trials[0]
        if self.brief.fused and forward.finished and forward.ops and not set(forward.ops) & set(self.brief.fused):
            self.note("decomposed")
