"""What went wrong in a mode's trials, apart from their values, and what each fault comes to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._data.causes import MEMORY_DAMAGE, blocks_pir
from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.results import Finding
from .._data.text import listed
from .._data.trials import Trial
from . import dry_run, validity
from .exceptions import FailedTrial, diagnose, fallen_back, kernel_named, missing_pir_op, summary
from .findings import DetailedFinding, Diagnosed, Diagnosis, causes_of
from .observations import Observations


def of_mismatch(seen: Observations, mode: str, fault: DetailedFinding) -> Diagnosed:
    message, lacking = fault.finding.message, fault.trial.ops_without_backward
    if fault.finding.kind == "missing-grad" and lacking:
        message, kernel = f"{message}: PIR has no backward for {listed(lacking)}", f"{lacking[0]}_grad"
        return Diagnosed(Diagnosis("blocked", "no-pir-grad", message, kernel_named(kernel, seen.host)), fault)
    if fault.finding.kind == "missing-grad" and seen.case.allowed.sparse and seen.ir_of(mode) == "legacy":
        message = f"{message}: legacy mode has no backward for the making of a sparse tensor"
        return Diagnosed(Diagnosis("blocked", "no-legacy-op", message), fault)
    form = fault.finding.kind.removeprefix("declared-")
    if form in ("dtype", "shape") and (names := listed(fault.trial.stand_ins)):
        message += f"\nThe stand-in for {names} sets the {form} of what it writes, and may be the cause."
    return Diagnosed(Diagnosis("mismatch", None, message), fault)


def of_endings(seen: Observations, mode: str, trials: Sequence[Trial]) -> Iterator[Diagnosed]:
    """Of the trials that raised or died."""
    for trial in trials:
        variant, death = trial.variant, trial.death
        if death is not None:
            diagnosis = Diagnosis(
                death.outcome, MEMORY_DAMAGE if death.damages_memory else None, f"the process {death.how}"
            )
            if death.signal == "SIGILL" and seen.host.lacks_avx512:
                message = "the kernel needs instructions that this processor lacks"
                diagnosis = Diagnosis("blocked", "cpu-instruction", message)
            kind, detail, got = str(death.outcome), death.output, death.signal or ""
        elif trial.failure is not None:
            diagnosis = validity.diagnose_call(FailedTrial(seen, mode, trial, trial.failure))
            kind, got = "op-bug" if diagnosis.cause == "op-bug" else "exception", summary(trial.failure)
            detail = str(trial.failure) if diagnosis.outcome == "error" else ""
        else:
            continue
        where = ", ".join(filter(None, ["backward", variant.label])) + ": " if variant.trainable else ""
        finding = Finding(kind, "", variant.phase, detail=detail, variant=variant.name, got=got)
        yield Diagnosed(replace(diagnosis, message=where + diagnosis.message), DetailedFinding(finding, trial))


def with_next_blockers(seen: Observations, mode: str, found: list[Diagnosed]) -> list[Diagnosed]:
    """PIR stopped at one cause. The other modes got further, and show what it would meet next."""
    if mode != PIR or seen.trials(mode)[0].finished or not any(map(blocks_pir, causes_of(found))):
        return found
    last, fault = found[-1]
    kernel = next((it.diagnosis.kernel for it in found if it.diagnosis.kernel), None)
    for trial in seen.trials(DYNAMIC)[:1]:
        if trial.failure and kernel is None:
            eager = diagnose(FailedTrial(seen, DYNAMIC, trial, trial.failure))
            if eager.kernel and seen.host.device not in eager.kernel.devices:
                last = last.extended(f"Also, {eager.message}", eager.cause, kernel := eager.kernel)
    # PIR does run some old-style kernels, so one is a cause only now that PIR has failed.
    suspects = [kernel.name] if kernel else [*seen.trials(LEGACY)[0].ops, *seen.case.fused]
    if name := next((name for name in suspects if seen.host.kernels.kind(name) == "fluid"), None):
        kernel = kernel_named(name, seen.host)
        last = last.extended(f"The only kernel for {kernel.name} is an old-style (fluid) one.", "fluid-kernel", kernel)
    return [*found[:-1], Diagnosed(last, fault)]


def with_graph_faults(
    seen: Observations, mode: str, trials: Sequence[Trial], found: list[Diagnosed]
) -> list[Diagnosed]:
    """For a dry run."""
    found = [
        *found,
        *dry_run.missing_kernels(trials, seen),
        *(dry_run.graph_faults(trials, seen) if mode == PIR else ()),
    ]
    failure = dry_run.translation_failure(seen) if mode == PIR else None
    # The translator also misses operators that PIR has under another name, so PIR must have failed too.
    if failure and "no-pir-api" in causes_of(found) and (name := missing_pir_op(failure)):
        sentence = f"The legacy program does not translate: PIR has no operator {name}."
        return [*found[:-1], Diagnosed(found[-1].diagnosis.extended(sentence, "no-pir-op"), found[-1].fault)]
    return found


def of_device(seen: Observations, trials: Sequence[Trial]) -> Iterator[Diagnosed]:
    """Kernels that ran on the CPU in its place, and a judge's call that left it unusable."""
    for trial in trials:
        for name, dtype in trial.fallbacks.items():
            finding = Finding("fallback", "", trial.variant.phase, name)
            yield Diagnosed(fallen_back(name, dtype, seen.host), DetailedFinding(finding, trial))
    for failure in seen.device_losses[:1]:
        message = f"the device was lost when a judge ran the call on other inputs, or in float64: {summary(failure)}"
        finding = Finding("exception", "", detail=str(failure), got=summary(failure))
        yield Diagnosed(Diagnosis("error", None, message), DetailedFinding(finding, trials[0]))
