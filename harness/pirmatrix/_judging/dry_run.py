"""What programs that were built and never run can show."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from .._data.results import Finding
from .._data.trials import Failure, Host, Trial
from .exceptions import Explanation, kernel_named, lacking
from .graph_diff import differences, with_backward

Explained = tuple[Explanation, Finding]


def missing_kernels(trials: Sequence[Trial], fused: Collection[str], host: Host) -> Iterator[Explained]:
    seen = set()
    for trial in trials:
        for node in trial.nodes:
            if node.name in seen or host.kernels.has(node.name, host.device, node.dtype):
                continue
            kernel = kernel_named(node.name, host)
            # Control flow needs no kernel, and some operators borrow one of another name.
            if kernel.kind != "none" or node.name in with_backward(fused):
                seen.add(node.name)
                explanation = Explanation("blocked", "no-kernel", lacking(kernel, host.device, node.dtype), kernel)
                yield explanation, Finding("kernel", "", trial.variant.phase, kernel.name)


def graph_faults(pir: Sequence[Trial], legacy: Sequence[Trial], fused: Collection[str]) -> Iterator[Explained]:
    translated = {trial.variant: trial.translated for trial in legacy}
    seen = set()
    for trial in pir:
        other = translated.get(trial.variant)
        if not trial.finished or not isinstance(other, list):
            continue
        for subject, message in differences(trial.nodes, other, fused).items():
            # The backward repeats a fault of the forward, and every variant repeats the first.
            if (key := subject.removesuffix("_grad")) not in seen:
                seen.add(key)
                text = ", ".join(filter(None, [message, trial.variant.label]))
                yield Explanation("mismatch", None, text), Finding("graph", "", trial.variant.phase, subject)


def translation_failure(legacy: Sequence[Trial]) -> Failure | None:
    return next((trial.translated for trial in legacy if isinstance(trial.translated, Failure)), None)
