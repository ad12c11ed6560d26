"""Whether a call is valid at all, and whether it is meant for a graph or for a backward."""

import re
from dataclasses import replace

from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.trials import Trial
from . import dry_run, models
from .exceptions import NO_MEMORY, FailedTrial, by_rule, diagnose, is_of_later_release, summary
from .findings import Diagnosis
from .judges import JUDGES
from .observations import CONTIGUOUS, Observations

_READS_VALUES = re.compile(r"\w+\((?:Tensor|Value)\) is not supported in static graph mode")
_WRONG_TENSOR_TYPE = "please check the type of input tensors"
_NEEDS_CONTIGUOUS = re.compile(r"Expected the stride of last dimension")  # a view as another dtype
_NO_SECOND_DERIVATIVE = re.compile(r"doesn't have any grad op|has no grad op|GradOpMaker has (?:not )?been registered")
_DYNAMIC_ONLY = re.compile(
    r"only support '\w+\(\)' in dynamic graph mode|only (?:be )?(?:used|supported|available) in (?:dy|imperative)"
    r"|[Oo]nly supports? (?:dygraph|dynamic)|In static mode, the __setitem__ .* should not be used"
    r"|only can be called by `paddle.Tensor` in dynamic"
    r"|(?:Variable|Value)' object has no attribute '[a-z]\w*_'"  # an in-place method
)


def diagnose_call(failed: FailedTrial) -> Diagnosis:
    found, seen, failure = diagnose(failed), failed.seen, failed.failure
    if of_model := models.diagnose(failed):
        return of_model
    if found.cause == "op-bug" and seen.job.derivation and not seen.case.form.is_ordinary:  # a real one shows unvaried
        return Diagnosis("blocked", "rejected", f"the op's own code does not take these inputs: {summary(failure)}")
    if failure.origin not in ("paddle", "harness") or found.cause in ("op-bug", "out-of-memory", "unsupported-card"):
        return found
    if seen.case.form.order == 2 and _NO_SECOND_DERIVATIVE.search(failure.text):
        eager = seen.trial(DYNAMIC, failed.trial.variant)
        cause = "no-pir-grad" if seen.ir_of(failed.mode) == "pir" and _got_through(eager) else "no-second-derivative"
        return Diagnosis("blocked", cause, f"an operator has no second derivative: {summary(failure)}")
    is_building = seen.ir_of(failed.mode) and not failed.trial.variant.trainable
    if not (is_building and seen.case.allowed.dynamic_only) and (refusal := _refusal(failed, found)):
        return refusal
    if is_building and (_DYNAMIC_ONLY.search(failure.text) or _hands_values_to_python(seen)):
        return Diagnosis("blocked", "dynamic-only", f"the API is for dynamic mode only: {summary(failure)}")
    if seen.ir_of(failed.mode) == "pir" and _READS_VALUES.search(failure.text):
        message = f"the Python function needs a tensor's values, which a graph does not have: {summary(failure)}"
        return Diagnosis("blocked", "no-pir-api", message)
    return found


def _refusal(failed: FailedTrial, found: Diagnosis) -> Diagnosis | None:
    """If no mode takes the call. That is a fault where a judge vouches for it, or where its forward runs."""
    seen, trial = failed.seen, failed.trial
    edge, witness = _refusal_of_edge(seen), _refused_by_all(failed)
    reason = by_rule(witness) if witness and not edge else None
    if (
        witness
        and NO_MEMORY.search(str(witness.failure))
        and seen.case.form.is_ordinary
        and not seen.case.has_reference
    ):
        return Diagnosis("not-run", "too-large", f"the call is too large: {summary(witness.failure)}")
    is_unexplained = witness and (reason is None or _WRONG_TENSOR_TYPE in witness.failure.text)
    if not edge and (not is_unexplained or found.cause == "partial-backward"):
        if found.outcome == "error" and reason and reason.cause in ("no-kernel", "unimplemented", "dtype-rejected"):
            return replace(reason, message=f"{reason.message}\nThis mode raised {summary(failed.failure)}")
        return None
    if judge := next((it for it in JUDGES if it.accepts(seen, failed.mode, trial)), None):
        return (
            found.extended(f"{judge.title[0].upper()}{judge.title[1:]} accepts the call.")
            if found.outcome == "error"
            else None
        )
    if edge or witness is None:
        return edge
    if trial.variant.trainable and not _refuses_gradients(failed):
        return None
    return Diagnosis("blocked", "rejected", f"every mode raises: {summary(witness.failure)}")


def _refuses_gradients(failed: FailedTrial) -> bool:
    """The call itself checks that an input is not trainable, so no backward was reached."""
    eager = failed.seen.trial(failed.seen.first_mode, failed.trial.variant)
    return bool(eager and eager.structure is None and eager.failure and eager.failure.is_check)


def _refusal_of_edge(seen: Observations) -> Diagnosis | None:
    """Many functions check their arguments in dynamic mode only, and that says what is valid in every mode."""
    form = seen.case.form
    mode = LEGACY if seen.case.allowed.static_only else DYNAMIC
    is_edge = not form.is_ordinary or form.is_tentative
    failure = seen.trials(mode)[0].failure if (is_edge or form.strided) and not seen.dry_run else None
    if failure is None or is_of_later_release(failure):
        return None
    if failure.is_check or form.is_tentative if is_edge else _NEEDS_CONTIGUOUS.search(failure.text):
        return Diagnosis("blocked", "rejected", f"{mode} mode refuses these inputs: {summary(failure)}")
    return None


def _refused_by_all(failed: FailedTrial) -> FailedTrial | None:
    """The refusal that speaks for all modes, unless one of them vouches for the call."""
    seen, modes, speaker = failed.seen, failed.seen.default_modes, failed.seen.first_mode
    form = seen.case.form
    if seen.case.has_reference and form.is_ordinary:
        return None
    if (
        form.unknown_axis is not None
        and not form.is_ordinary
        and failed.mode != DYNAMIC
        and failed.trial.structure is None
    ):
        modes, speaker = (LEGACY, PIR), failed.mode  # dynamic mode knows every size
    if not form.is_ordinary and not seen.dry_run:  # at the edges, legacy mode checks too little to vouch
        modes = tuple(mode for mode in modes if mode != LEGACY or mode == failed.mode)
    vouching = (*modes, CONTIGUOUS) if form.strided else modes
    witness = failed.as_in(speaker)
    return (
        None if not witness or any(_got_through(seen.trial(it, failed.trial.variant)) for it in vouching) else witness
    )


def unusable_result(seen: Observations, mode: str) -> Diagnosis | None:
    """Some APIs do not raise in a graph that they cannot serve, and hand back something else, as `item` does."""
    own = seen.trials(mode)[0]
    if seen.ir_of(mode) == "legacy" and own.structure == "None" and set(own.ops) <= {"cast"}:  # ours, of float8
        message = "legacy support is retired: the function builds nothing and returns None"
        return Diagnosis("blocked", "legacy-retired", message)
    if (own.finished or (seen.case.form.is_tentative and not own.death)) and (refusal := _refusal_of_edge(seen)):
        return refusal
    if mode == DYNAMIC or DYNAMIC not in seen.default_modes or not own.finished or not _hands_values_to_python(seen):
        return None
    if own.has_result and own.returned == seen.trials(DYNAMIC)[0].returned:
        return None
    return Diagnosis("blocked", "dynamic-only", f"the API is for dynamic mode only: a graph gets {own.returned}")


def meaningful_trials(seen: Observations, mode: str) -> list[Trial]:
    """With no reference, nothing says that a call has a gradient. Where dynamic mode has none, no mode needs one."""

    def is_idle(trial: Trial) -> bool:
        if seen.case.has_reference or trial.death or any(trial.grads.values()):
            return False
        # A gradient that is there with all inputs trainable has to be there with any of them frozen.
        eager = [it for it in seen.trials(DYNAMIC)[1:] if it.variant.output == trial.variant.output]
        has_none = not any(it.grads.get(path) for it in eager for path in trial.variant.trainable)
        return has_none and any(it.finished and it.variant == trial.variant for it in eager)

    forward, *backward = seen.trials(mode)
    return [forward, *(trial for trial in backward if not is_idle(trial))]


def can_run(seen: Observations, mode: str) -> bool:
    """Whether the mode gets through every trial on Paddle's own kernels for the device."""
    trials = meaningful_trials(seen, mode)
    if not all(trial.finished and not trial.stand_ins and not trial.fallbacks for trial in trials):
        return False
    return (
        bool(trials[0].ops) and not any(dry_run.missing_kernels(trials, seen)) if seen.dry_run else trials[0].executed
    )


def _hands_values_to_python(seen: Observations) -> bool:
    """It is known to, or in dynamic mode it returns Python's own values and no tensor."""
    return seen.case.allowed.dynamic_only or any(
        it.finished and (it.outputs or it.has_opaque_part) and all(tensor.is_python for tensor in it.outputs.values())
        for it in seen.trials(DYNAMIC)[:1]
    )


def _got_through(trial: Trial | None) -> bool:
    """A graph that yields nothing, or a backward that yields no gradient, vouches for nothing."""
    if trial is None or not trial.finished:
        return False
    return any(trial.grads.values()) if trial.variant.trainable else bool(trial.outputs or trial.executed)
