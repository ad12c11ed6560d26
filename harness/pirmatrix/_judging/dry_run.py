"""What programs that were built and never run can show."""

from collections.abc import Iterator, Sequence

from .._data.modes import LEGACY
from .._data.programs import kernel_dtype
from .._data.results import Finding
from .._data.trials import Failure, Trial
from .exceptions import kernel_named, lacking
from .findings import DetailedFinding, Diagnosed, Diagnosis
from .graph_diff import differences, with_backward
from .observations import Observations


def missing_kernels(trials: Sequence[Trial], seen: Observations) -> Iterator[Diagnosed]:
    host = seen.host
    for trial in trials:
        for node in trial.nodes:
            kernel = kernel_named(node.name, host)
            dtype = kernel_dtype(node.dtypes, kernel.devices)
            # Control flow needs no kernel, and some operators borrow one of another name.
            needs_kernel = kernel.kind != "none" or node.name in with_backward(seen.case.fused)
            if needs_kernel and not host.kernels.has(node.name, host.device, dtype):
                diagnosis = Diagnosis("blocked", "no-kernel", lacking(kernel, host.device, dtype), kernel)
                yield Diagnosed(
                    diagnosis, DetailedFinding(Finding("kernel", "", trial.variant.phase, kernel.name), trial)
                )


def graph_faults(pir: Sequence[Trial], seen: Observations) -> Iterator[Diagnosed]:
    reported = set()
    for trial in pir:
        legacy, variant = seen.trial(LEGACY, trial.variant), trial.variant
        if not trial.finished or legacy is None or not isinstance(legacy.translated, list):
            continue
        for part, operator, got, expected in differences(trial.nodes, legacy.translated, seen.case.fused):
            # The backward repeats a fault of the forward, and every variant repeats the first.
            if (key := (part, operator.removesuffix("_grad"))) not in reported:
                reported.add(key)
                subject = f"{part} of {operator}"
                finding = Finding("graph", "", variant.phase, subject, variant=variant.name, got=got, expected=expected)
                text = f"{subject} is {got} in PIR, but {expected} in the translated legacy program"
                diagnosis = Diagnosis("mismatch", None, ", ".join(filter(None, [text, variant.label])))
                yield Diagnosed(diagnosis, DetailedFinding(finding, trial))


def translation_failure(seen: Observations) -> Failure | None:
    return next((trial.translated for trial in seen.trials(LEGACY) if isinstance(trial.translated, Failure)), None)
