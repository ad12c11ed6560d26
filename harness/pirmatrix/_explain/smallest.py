"""The smallest case that has the same fault as a failing cell."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from .._cases.second_order import COTANGENTS
from .._data import dtypes
from .._data.case import Case, Replacement
from .._data.results import Cell
from .._data.text import counted, shortened, without_numbers
from .._judging.judges import judge_named
from .._judging.observations import OpBug
from .._judging.status import is_fault
from .rerun import Rerun, faults_of
from .shrinking import Arrays, Freedom, shrink

CLEAR_ERROR = 10  # times the tolerance


@dataclass(frozen=True)
class Smallest:
    rerun: Rerun  # the cell's own, if nothing smaller has its fault
    text: str


def smallest(rerun: Rerun, seconds: float) -> Smallest:
    if reason := _obstacle(rerun):
        return Smallest(rerun, f"The case is not shrunk: {reason}.")
    assert rerun.seen is not None
    try:
        arrays = rerun.seen.in_worker(_inputs)
    except OpBug:
        return Smallest(rerun, "The case is not shrunk: its inputs could not be made again.")
    best = rerun

    def holds(candidate: Arrays) -> bool:
        nonlocal best
        other = Rerun(rerun.runner, replace(rerun.job, replacement=Replacement(candidate)), rerun.cell.mode)
        best = other if _has_same_fault(rerun, other) else best
        return best is other

    found = shrink(arrays, holds, seconds, _freedom(rerun))
    before, after = (sum(array.size for array in it.values()) for it in (arrays, found.arrays))
    shapes = shortened(", ".join(f"{path} {list(array.shape)}" for path, array in found.arrays.items()), 300)
    if best is rerun:
        text = "No smaller or plainer inputs were found that show the same fault."
    elif after < before:
        text = f"Shrunk from {before:,} to {counted(after, 'element')}: {shapes}."
    else:
        text = f"The values are plainer, and the shapes are the same: {shapes}."
    ending = "." if found.is_finished else ", and then the time was up. A larger --shrink may get further."
    return Smallest(best, f"{text} That took {counted(found.tries, 'rerun')}{ending}")


def _obstacle(rerun: Rerun) -> str:
    fault, seen = rerun.fault, rerun.seen
    if seen is None or fault is None or not is_fault(rerun.cell):
        return "the fault is not Paddle's"
    if "flaky" in rerun.cell.causes:
        return "the fault does not show in every run"
    if (judge := judge_named(fault.finding.judge)).has_fixed_inputs:
        return f"{judge.title} has results for these inputs only"
    if fault.finding.kind == "timeout":
        return "each try would take as long as the timeout"
    if not seen.case.has_reference and not any(trials and trials[0].finished for trials in rerun.trials.values()):
        return "no mode gets through the call, so nothing would show that other inputs are valid"
    return ""


def _inputs(case: Case, _: object) -> Arrays:
    """This runs in a worker. Cotangents are left to follow the outputs."""
    cotangents = case.paths_in([COTANGENTS] if case.form.order == 2 else [])
    return {path: it for path, it in case.arrays.items() if path not in cotangents}


def _freedom(rerun: Rerun) -> Freedom:
    """At special inputs a NaN may be right, and at a tie or a zero a gradient may be a convention."""
    assert rerun.fault is not None
    kind = rerun.fault.finding.kind
    if kind == "not-finite":
        return "generic"
    return "distinct" if kind == "grad" and not any(it.outcome == "pass" for it in rerun.others) else "any"


def _has_same_fault(first: Rerun, other: Rerun) -> bool:
    if other.fault is None or _signature(other) != _signature(first):
        return False
    subject = other.fault.finding.subject
    if other.cell.errors.get(subject, 0) < min(first.cell.errors.get(subject, 0), CLEAR_ERROR):
        return False
    pairs = zip([first.cell, *first.others], [other.cell, *other.others], strict=True)
    return all(_is_no_worse(*pair) for pair in pairs) and _not_finite(other) <= _not_finite(first)


def _signature(rerun: Rerun) -> tuple[object, ...]:
    assert rerun.fault is not None
    it, trial = rerun.fault.finding, rerun.fault.trial
    error = without_numbers(it.got) if it.kind in ("exception", "crash") else ""
    is_finite = [not any(word in text for word in ("nan", "inf")) for text in (it.got, it.expected)]
    return it.kind, it.subject, trial.variant, it.blocks, it.judge, error, is_finite


def _is_no_worse(before: Cell, after: Cell) -> bool:
    """What passed still passes, before the same judges, and nothing new is wrong or unchecked."""
    return (
        after.outcome in (before.outcome, "pass")
        and faults_of(after) <= faults_of(before)
        and set(after.causes) <= set(before.causes)
        and all(name in after.judges or judge_named(name).has_fixed_inputs for name in before.judges)
    )


def _not_finite(rerun: Rerun) -> set[tuple[str, str, str]]:
    """The results that hold some NaN or infinity, and those that hold nothing else."""
    found = set()
    for trial in rerun.trials[rerun.cell.mode]:
        for role, tensors in (("output", trial.outputs), ("gradient", trial.grads)):
            for path, tensor in tensors.items():
                if tensor is not None and tensor.value is not None and dtypes.is_inexact(tensor.value):
                    is_bad = ~np.isfinite(dtypes.widen(tensor.value))
                    found |= {(role, path, "some")} if is_bad.any() else set()
                    # With no judge of its values, only the finite elements show that the call makes sense.
                    is_unjudged = rerun.fault is not None and rerun.fault.finding.kind == "not-finite"
                    found |= {(role, path, "all")} if is_unjudged and is_bad.all() else set()
    return found
