"""A recording as a judge: each trial should give what the same trial gave in the same mode when it was recorded.

Modes may differ within their tolerances and freedoms, so no other pairing lets a build always pass its own recording.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.recording import RecordedJob, RecordedTrial, Value
from ..._data.results import Cell
from ..._data.text import counted, listed
from ..._data.trials import Subject, Trial, Variant
from ..expected import Expectation, Judge, Target
from ..observations import Observations, Paddle, Recorded
from ..tolerance import FLOAT32_ATTRIBUTE, Deviation, at_depth, deviation
from . import leeway, refusals

RECORDING = "recording"


def expect(seen: Observations, mode: str, trial: Trial, second_look: bool) -> Expectation | None:
    if seen.recorded is None or not trial.finished:
        return None
    if why := _lack(seen.recorded.entry, mode) or _obstacle(seen, seen.recorded, trial):
        return _skipped(why)
    entry = seen.recorded.entry
    if (recorded := _trial_in(entry, mode, trial.variant)) is None:
        return _skipped("the recorded build gave no result of its own")
    trusted = _trusted(seen, entry, recorded, trial)
    targets = {value.subject: _target(seen, value) for value in trusted}
    targets |= dict(_untouched_inputs(seen, entry, trial))
    drawn = _drawn_otherwise(seen, mode, trial, targets) if entry.random is not None else []
    new = [path for path in drawn if path not in (entry.random or ())]
    broken = f"{listed(new)} did not depend on the seed in the recording, and is now random" if new else ""
    targets = _with_leeway(seen, mode, trial, targets)
    why = "" if targets else "its values are free to differ, or there are none"
    why = "the recorded result was faulty" if len(trusted) < len(recorded.values) else why
    state = {} if trial.variant.trainable else dict(_state(seen.recorded))
    return Expectation(RECORDING, recorded.structure, targets, broken, why, own_values=state)


def accepts(seen: Observations, mode: str, trial: Trial) -> bool:
    recorded = seen.recorded
    has_result = recorded and not recorded.obstacle and _trial_in(recorded.entry, mode, trial.variant)
    return bool(has_result) and not refusals.is_for_another_device(trial)


def owes(seen: Observations, mode: str) -> str:
    if seen.recorded is None:
        return ""
    entry = seen.recorded.entry
    if entry.is_lost:
        return entry.lack
    for recorded in entry.modes.get(mode, ()):
        if not any(value.role == "gradient" or not recorded.trainable for value in recorded.values):
            continue
        trial = next((it for it in seen.trials(mode) if _is_of(recorded, it.variant)), None)
        if why := _obstacle(seen, seen.recorded, trial):
            return why
        if trial is None and not seen.case.form.has_variants and len(seen.trials(mode)) > 1:
            continue
        if trial is None or not trial.finished:
            return "" if refusals.is_for_another_device(seen.trials(mode)[0]) else "this run has no result"
        if entry.random is None:
            targets = {value.subject: _target(seen, value) for value in recorded.values}
            if _drawn_otherwise(seen, mode, trial, targets):
                return "its result is random, and a recording of format 1 does not say whether it was then"
    return ""


def why_uncompared(cell: Cell) -> str:
    return f"not compared: {cell.not_judged.get(RECORDING, 'no reason is stored')}"


def tally(cells: Sequence[Cell]) -> Iterator[str]:
    """How many of a run's cells it judged, and why not the others."""
    left = [cell for cell in cells if RECORDING not in cell.judges]
    yield f"Recording: {len(cells) - len(left):,} of {counted(len(cells), 'cell')} compared."
    for why, count in Counter(it.not_judged.get(RECORDING, "this run has no result") for it in left).most_common():
        yield f"Recording: {counted(count, 'cell')} not compared: {why}."


def _skipped(why: str) -> Expectation:
    return Expectation(RECORDING, None, {}, skipped=why)


def _lack(entry: RecordedJob, mode: str) -> str:
    return entry.lack or ("" if mode in entry.modes else "the recording lacks this mode")


def _obstacle(seen: Observations, recorded: Recorded, trial: Trial | None) -> str:
    if seen.dry_run:
        return "a dry run has no values"
    return "it ran around a stand-in" if trial and trial.stand_ins else recorded.obstacle


def _trial_in(entry: RecordedJob, mode: str, variant: Variant) -> RecordedTrial | None:
    return next((it for it in entry.modes.get(mode, ()) if _is_of(it, variant)), None)


def _is_of(recorded: RecordedTrial, variant: Variant) -> bool:
    """Releases may list a layer's parameters in other orders."""
    return recorded.output == variant.output and set(recorded.trainable) == set(variant.trainable)


def _drawn_otherwise(seen: Observations, mode: str, trial: Trial, targets: leeway.Targets) -> list[str]:
    """The outputs that differ from the recorded ones, and depend on the seed."""
    differing = [it.path for it, target in targets.items() if it.role == "output" and _differs(seen, trial, it, target)]
    return [path for path in differing if path in leeway.drawn_outputs(seen, mode)]


def _state(recorded: Recorded) -> Iterator[tuple[str, tuple[Array, Target]]]:
    for path, own in recorded.own_state.items():
        assert recorded.entry.given is not None
        old = recorded.entry.given.arrays[path]
        yield path, (own, Target(dtypes.widen(old), RECORDING, dtype=dtypes.name_of(old)))


def _trusted(seen: Observations, entry: RecordedJob, recorded: RecordedTrial, trial: Trial) -> list[Value]:
    """Without the values that a fix may change."""
    doubted = {value.subject for value in recorded.values if value.fault}
    # Where the recorded modes disagreed and nothing said which was right, this one may have joined the other side.
    for peer in filter(None, (_trial_in(entry, mode, trial.variant) for mode in seen.default_modes)):
        for value in (value for value in peer.values if value.fault == "disputed"):
            found = _deviation(seen, trial, value.subject, _target(seen, value))
            doubted |= {value.subject} if found and not found.wrong else set()
    has_wrong_output = any(subject.role == "output" for subject in doubted)  # and all else follows from the outputs
    return [it for it in recorded.values if it.subject not in doubted and (it.role == "output" or not has_wrong_output)]


def _target(seen: Observations, value: Value) -> Target:
    dtype = dtypes.name_of(value.array) if value.role == "output" and not value.is_python else None
    ambient = 1.0 if value.role == "gradient" else seen.case.input_scale
    return Target(dtypes.widen(value.array), RECORDING, ambient, dtype)


def _untouched_inputs(seen: Observations, entry: RecordedJob, trial: Trial) -> Iterator[tuple[Subject, Target]]:
    """Those that this trial overwrote, and no recorded mode did."""
    trials = [it for mode in entry.modes.values() for it in mode]
    overwritten = {value.path for it in trials for value in it.values if value.role == "input"}
    for path in () if trial.variant.trainable else trial.changed_inputs:
        if path not in overwritten and path not in seen.case.overwritable:
            yield Subject("input", path), Target(seen.in_worker(_input, path), RECORDING, seen.case.input_scale)


def _input(case: Case, _: Paddle, path: str) -> Array:
    return dtypes.widen(case.arrays[path])


def _with_leeway(seen: Observations, mode: str, trial: Trial, targets: leeway.Targets) -> leeway.Targets:
    """The cell must not gain a cause that the recorded cell lacked, which the gate would take for weaker evidence.

    So a target that could show nothing is dropped. And what differs gets its second look at once, since one by all
    the judges may add such a cause too.
    """

    def is_telling(subject: Subject, target: Target) -> bool:
        if (found := _deviation(seen, trial, subject, target)) is None:
            return not target.any_shape and not (target.free and subject.role != "output")
        is_nan = target.value.size and dtypes.is_inexact(target.value) and np.isnan(target.value).all()
        return not target.free and bool(found.wrong or not (is_nan or found.needs_slack))

    differing = {subject: it for subject, it in targets.items() if _differs(seen, trial, subject, it)}
    if differing:
        differing = {subject: _with_float32_attribute(trial, subject, it) for subject, it in differing.items()}
        targets = targets | leeway.with_rounding(seen, trial, differing, slack=True)
        targets = targets if seen.case.form.is_ordinary else leeway.without_conventions(seen, trial, targets)
    targets = leeway.as_allowed(seen, mode, targets, bool(differing))
    return {subject: target for subject, target in targets.items() if is_telling(subject, target)}


def _with_float32_attribute(trial: Trial, subject: Subject, target: Target) -> Target:
    """One build may round a scalar such as a slope to float32. A kernel that now computes in float32 is not excused."""
    tensor = trial.tensor(subject)
    if tensor is None or tensor.value is None or np.array_equal(dtypes.narrow(tensor.value, "float32"), tensor.value):
        return target
    return replace(target, tolerance=FLOAT32_ATTRIBUTE)


def _differs(seen: Observations, trial: Trial, subject: Subject, target: Target) -> bool:
    found = _deviation(seen, trial, subject, target)
    return found is None or found.wrong > 0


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


# Each run may have another recording, so the gate keeps no track of it.
JUDGE = Judge(RECORDING, "the recording", "what the recorded build gave", expect, accepts, owes, has_fixed_inputs=True)
