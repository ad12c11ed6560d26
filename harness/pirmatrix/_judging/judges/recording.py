"""A recording as a judge: each trial should give what the same trial gave in the same mode when it was recorded.

Modes may differ within their tolerances and freedoms, so no other pairing lets a build always pass its own recording.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.modes import DEFAULT_MODES
from ..._data.recording import Entry, RecordedTrial, Value
from ..._data.results import RECORDING
from ..._data.trials import Subject, Trial, Variant
from ..expected import Expectation, Target
from ..observations import Observations, OpBug, Paddle
from ..tolerance import FLOAT32_ATTRIBUTE, Deviation, at_depth, deviation
from . import leeway


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if seen.recorded is None or not trial.finished:
        return None
    if why := _obstacle(seen, seen.recorded, mode, trial):
        return _skipped(why)
    if (recorded := _trial_in(seen.recorded, mode, trial.variant)) is None:
        return _skipped("the recorded build gave no result of its own")
    trusted = _trusted(seen, seen.recorded, recorded, trial)
    targets = {value.subject: _target(seen, value) for value in trusted}
    targets |= dict(_untouched_inputs(seen, seen.recorded, trial))
    targets = _with_leeway(seen, mode, trial, targets)
    why = "" if targets else "its values are free to differ, or there are none"
    why = "the recorded result was faulty" if len(trusted) < len(recorded.values) else why
    return Expectation(RECORDING, recorded.structure, targets, skipped=why)


def inputs_digest(case: Case, _: Paddle) -> str:
    """Of all that the call and its backward are given. It is the same under every NumPy that draws the same."""
    cotangent = case.cotangent(tree.OUT, np.zeros(8))
    given = {"arguments": case.arguments, "cotangent": cotangent, "seed": case.paddle_seed, "strided": case.strided}
    if case.saved and case.saved.parameters:
        given["parameters"] = np.memmap(case.saved.parameters, mode="r") if case.saved.parameters.stat().st_size else ""
    return hashlib.sha256(f"{case.key} {tree.outline(given, _described)}".encode()).hexdigest()


def _described(leaf: Any) -> str:
    if isinstance(leaf, np.ndarray | np.generic):
        return f"{leaf.dtype.name}{leaf.shape} {hashlib.sha256(leaf.tobytes()).hexdigest()}"
    if isinstance(leaf, set | frozenset):
        return repr(sorted(map(_described, leaf)))
    return repr(leaf) if isinstance(leaf, str) else re.sub(r" at 0x\w+", "", repr(leaf))


def _skipped(why: str) -> Expectation:
    return Expectation(RECORDING, None, {}, skipped=why)


def _obstacle(seen: Observations, entry: Entry, mode: str, trial: Trial) -> str:
    if seen.dry_run:
        return "a dry run has no values"
    if trial.stand_ins:
        return "it ran around a stand-in"
    if entry.lack or mode not in entry.modes:
        return entry.lack or "the recording lacks this mode"
    try:
        return "" if seen.in_worker(inputs_digest) == entry.inputs else "the recording has other inputs"
    except OpBug:
        return "its inputs could not be identified"


def _trial_in(entry: Entry, mode: str, variant: Variant) -> RecordedTrial | None:
    return next((it for it in entry.modes.get(mode, ()) if Variant(it.trainable, it.output) == variant), None)


def _trusted(seen: Observations, entry: Entry, recorded: RecordedTrial, trial: Trial) -> list[Value]:
    """Without the values that a fix may change."""
    doubted = {value.subject for value in recorded.values if value.fault}
    # Where the recorded modes disagreed and nothing said which was right, this one may have joined the other side.
    for peer in filter(None, (_trial_in(entry, mode, trial.variant) for mode in DEFAULT_MODES)):
        for value in (value for value in peer.values if value.fault == "disputed"):
            found = _deviation(seen, trial, value.subject, _target(seen, value))
            doubted |= {value.subject} if found and not found.wrong else set()
    has_wrong_output = any(subject.role == "output" for subject in doubted)  # and all else follows from the outputs
    return [it for it in recorded.values if it.subject not in doubted and (it.role == "output" or not has_wrong_output)]


def _target(seen: Observations, value: Value) -> Target:
    dtype = dtypes.name_of(value.array) if value.role == "output" and not value.is_python else None
    ambient = 1.0 if value.role == "gradient" else seen.case.input_scale
    return Target(dtypes.widen(value.array), RECORDING, ambient, dtype)


def _untouched_inputs(seen: Observations, entry: Entry, trial: Trial) -> Iterator[tuple[Subject, Target]]:
    """Those that this trial overwrote, and no recorded mode did."""
    trials = [it for mode in entry.modes.values() for it in mode]
    overwritten = {value.path for it in trials for value in it.values if value.role == "input"}
    for path in () if trial.variant.trainable else trial.changed_inputs:
        if path not in overwritten and tree.argument_of(path) not in seen.case.allowed.overwrite:
            yield Subject("input", path), Target(seen.in_worker(_input, path), RECORDING, seen.case.input_scale)


def _input(case: Case, _: Paddle, path: str) -> Array:
    return dtypes.widen(case.arrays[path])


def _with_leeway(seen: Observations, mode: str, trial: Trial, targets: leeway.Targets) -> leeway.Targets:
    """The cell must not gain a cause that the recorded cell lacked, which the gate would take for weaker evidence.

    So a target that could show nothing is dropped. And what differs gets its second look at once, since one by all
    the judges may add such a cause too.
    """

    def differs(subject: Subject) -> bool:
        found = _deviation(seen, trial, subject, targets[subject])
        return found is None or found.wrong > 0

    def is_telling(subject: Subject, target: Target) -> bool:
        if (found := _deviation(seen, trial, subject, target)) is None:
            return not target.any_shape and not (target.free and subject.role != "output")
        is_nan = target.value.size and dtypes.is_inexact(target.value) and np.isnan(target.value).all()
        return not target.free and bool(found.wrong or not (is_nan or found.needs_slack))

    differing = {subject: targets[subject] for subject in filter(differs, targets)}
    if differing:
        differing = {subject: _with_float32_attribute(trial, subject, it) for subject, it in differing.items()}
        targets = targets | leeway.with_rounding(seen, trial, differing, slack=True)
        targets = targets if seen.case.is_ordinary else leeway.without_conventions(seen, trial, targets)
    targets = leeway.as_allowed(seen, mode, targets, bool(differing))
    return {subject: target for subject, target in targets.items() if is_telling(subject, target)}


def _with_float32_attribute(trial: Trial, subject: Subject, target: Target) -> Target:
    """One build may round a scalar such as a slope to float32. A kernel that now computes in float32 is not excused."""
    tensor = trial.tensor(subject)
    if tensor is None or tensor.value is None or np.array_equal(dtypes.narrow(tensor.value, "float32"), tensor.value):
        return target
    return replace(target, tolerance=FLOAT32_ATTRIBUTE)


def _deviation(seen: Observations, trial: Trial, subject: Subject, target: Target) -> Deviation | None:
    """None unless the trial has such an array."""
    tensor = trial.tensor(subject)
    if tensor is None or tensor.value is None or tensor.value.shape != target.value.shape:
        return None
    own = dtypes.name_of(tensor.value)
    if target.dtype not in (None, own) or dtypes.family(own) != dtypes.family(dtypes.name_of(target.value)):
        return None
    precision = dtypes.coarsest([seen.case.precision, target.dtype]) or dtypes.precision(own)
    return deviation(tensor.value, target, precision, at_depth(precision, seen.case.depth))
