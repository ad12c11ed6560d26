"""From what a mode did with one job to its cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .._data.causes import is_by_design
from .._data.modes import MODES, PIR
from .._data.plan import Job
from .._data.results import FAILURES, OUTCOMES, Cell, Compared, Evidence, Finding, Outcome, Phase
from .._data.text import printable
from .._data.trials import Trial
from . import diagnoses, dry_run, flatness, validity
from .compare import Comparison, compare
from .exceptions import kernel_named
from .findings import MAX_DETAIL, DetailedFinding, Diagnosed, causes_of, joined
from .judges import JUDGES
from .observations import Observations


@dataclass(frozen=True)
class Judgement:
    seen: Observations
    cell: Cell
    trials: list[Trial]  # those that count, the forward first
    faults: list[DetailedFinding]  # what is behind each of the cell's findings

    @property
    def mode(self) -> str:
        return self.cell.mode


def judge_mode(seen: Observations, mode: str) -> Judgement:
    comparison, every = _findings(seen, mode)
    trials, forward = comparison.trials, comparison.trials[0]
    found = joined(every, trials)
    is_compared = forward.finished and not seen.dry_run and not seen.once(validity.unusable_result, mode)
    is_unjudged = is_compared and not comparison.of_forward and not comparison.faults
    phases = _outcomes(found, trials, "not-run" if is_unjudged else "pass")
    outcome, stand_ins = worst(phases.values()), _stand_ins(seen, trials)
    without_gradient = sorted({*_depended_on_without_gradient(comparison), *_named_without_gradient(seen, mode)})

    causes = ["dry-run"] * (seen.dry_run and outcome == "pass")
    causes += ["no-second-derivative"] * (seen.case.form.order == 2 and bool(without_gradient))
    causes += ["nothing-to-compare"] * is_unjudged + causes_of(every)
    causes += [*_qualifiers(seen, mode, forward, causes), *["no-kernel"] * bool(stand_ins)]
    owed = {} if outcome in FAILURES or any(map(is_by_design, causes)) else _owed(seen, mode)
    if outcome not in FAILURES:
        causes += _shortfalls(seen, mode, comparison) if is_compared and not is_unjudged else ()
        causes += ["not-compared"] * bool(owed)

    kernels = [*(it.diagnosis.kernel for it in every), *(kernel_named(name, seen.host) for name in stand_ins[:1])]
    lacks_backward = seen.case.differentiable and MODES[mode].has_backward and not forward.has_result
    is_blocked_on_pir = outcome == "blocked" and MODES[mode].executor == "pir"
    decides = seen.decides(mode, forward.ir)
    cell = seen.job.cell(
        mode,
        outcome,
        _evidence(trials),
        findings=[it.fault.finding for it in found],
        causes=list(dict.fromkeys(causes)),
        forward=phases["forward"],
        backward=phases.get("backward", "not-run" if lacks_backward else None),
        kernel=next(filter(None, kernels), None),
        arguments="" if "call" in seen.job.maker.shown_as else printable(seen.case.arguments),
        parameters=list(seen.case.parameters) if outcome in FAILURES else [],
        graph=list(dict.fromkeys(name for trial in trials for name in trial.ops)),
        stand_ins=stand_ins,
        against=comparison.against,
        errors=comparison.errors,
        compared=comparison.compared,
        judges=comparison.judges,
        not_judged=comparison.not_judged | owed,
        without_gradient=without_gradient,
        runs_in=[it for it in seen.default_modes if is_blocked_on_pir and validity.can_run(seen, it)],
        ran=sorted({kernel for trial in seen.trials(mode) if trial.finished for kernel in trial.kernels}),
        passes=forward.passes,
        graph_breaks=max(trial.graph_breaks for trial in trials),
        on_pir=decides and mode != PIR,
        left_out=[
            it for it in seen.job.maker.modes.default if decides and it not in seen.reported and seen.decides(it)
        ],
    )
    return Judgement(seen, cell, trials, [it.fault for it in found])


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=OUTCOMES.index, default="pass")


def unrun_cell(job: Job, mode: str, cause: str) -> Cell:
    return job.cell(mode, "not-run", "none", findings=[], causes=[cause], forward="not-run")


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
    return job.cell(mode, outcome, "none", findings=[finding], causes=[cause], forward=outcome, compared=Compared())


def _findings(seen: Observations, mode: str) -> tuple[Comparison, list[Diagnosed]]:
    """One for each trial that shows it."""
    trials = validity.meaningful_trials(seen, mode)
    if unusable := seen.once(validity.unusable_result, mode):
        finding = Finding("exception" if trials[0].structure == "None" else "structure", "")
        comparison, found = Comparison(trials), [Diagnosed(unusable, DetailedFinding(finding, trials[0]))]
    else:
        comparison = compare(seen, mode, trials)
        found = [diagnoses.of_mismatch(seen, mode, fault) for fault in comparison.faults]
    found = diagnoses.with_next_blockers(seen, mode, [*found, *diagnoses.of_endings(seen, mode, comparison.trials)])
    found = diagnoses.with_graph_faults(seen, mode, comparison.trials, found) if seen.dry_run else found
    return comparison, [*found, *diagnoses.of_device(seen, comparison.trials)]


def _outcomes(found: Sequence[Diagnosed], trials: Sequence[Trial], best: Outcome) -> dict[Phase, Outcome]:
    """Of each phase that was tried."""
    return {
        phase: worst([best, *(it.diagnosis.outcome for it in found if it.fault.finding.phase == phase)])
        for phase in {trial.variant.phase for trial in trials}
    }


def _evidence(trials: Sequence[Trial]) -> Evidence:
    forward = trials[0]
    if forward.executed and not any(trial.fallbacks for trial in trials):
        return "stand-in" if any(trial.stand_ins for trial in trials) else "kernel"
    return "graph" if forward.ops and forward.structure is not None else "none"


def _stand_ins(seen: Observations, trials: Sequence[Trial]) -> list[str]:
    """Whatever happened around one, the build has no kernel. A mode that failed early would need it too."""
    if not all(trial.finished for trial in trials):
        trials = [*trials, *(trial for mode in seen.default_modes for trial in seen.trials(mode))]
    return list(dict.fromkeys(name for trial in trials for name in trial.stand_ins))


def _qualifiers(seen: Observations, mode: str, forward: Trial, causes: Sequence[str]) -> Iterator[str]:
    """The causes that hold whatever the outcome is."""
    is_untranslated = seen.dry_run and mode == PIR and dry_run.translation_failure(seen)
    if is_untranslated and not {"no-pir-api", "no-pir-op"} <= set(causes):
        yield "untranslatable"
    if seen.case.fused and forward.finished and forward.ops and set(forward.ops).isdisjoint(seen.case.fused):
        yield "decomposed"


def _shortfalls(seen: Observations, mode: str, comparison: Comparison) -> Iterator[str]:
    """Why a pass would not be a full one."""
    forward, case = comparison.trials[0], seen.case
    yield from comparison.unchecked_causes(mode)
    if not any(value.size for value in (*forward.values.values(), *forward.changed_inputs.values())):
        yield "no-elements"
    if forward.has_opaque_part:
        yield "opaque-result"
    if case.allowed.forward_only and case.precision:
        yield "forward-only"
    if MODES[mode].decomposes and not any(trial.decomposed_ops for trial in comparison.trials):
        yield "not-decomposed"
    if not case.allowed.flat_result and flatness.is_flat(seen, forward):
        yield "flat-output"


def _owed(seen: Observations, mode: str) -> dict[str, str]:
    return {judge.name: why for judge in JUDGES if (why := judge.owes(seen, mode))}


def _depended_on_without_gradient(comparison: Comparison) -> Iterator[str]:
    return (path for it in comparison.expectations for path in it.without_gradient)


def _named_without_gradient(seen: Observations, mode: str) -> list[str]:
    """Of the inputs whose gradients the user asked for by name."""
    if seen.case.allowed.no_gradient or not MODES[mode].has_backward or not seen.trials(mode)[0].has_result:
        return []
    lacking = set(seen.case.differentiable)
    for trials in map(seen.trials, dict.fromkeys([mode, *seen.default_modes])):
        # A backward that raised might have given any.
        lacking -= {path for it in trials for path in it.variant.trainable if it.grads.get(path) or not it.finished}
        if not lacking:
            break
    return list(lacking)
