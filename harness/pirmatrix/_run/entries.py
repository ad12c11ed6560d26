"""What a recording keeps of a job: its inputs, and Paddle's own results, each marked if it is faulty."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.plan import Job
from .._data.recording import RecordedJob, RecordedTrial, Value
from .._data.trials import Subject, Trial
from .._judging.cells import Judgement, judge_mode
from .._judging.findings import NUMERIC_KINDS
from .._judging.judges import INDEPENDENT
from .._judging.judges.leeway import drawn_outputs
from .._judging.observations import OpBug
from .._judging.recorded_inputs import given_to, shapes_of
from .._judging.since_recording import faults_to_record
from .._locating import trace_to_record

_OF_VALUES = (*NUMERIC_KINDS, "missing-grad", "shape", "dtype", "structure")


def entry_of(job: Job, judged: Sequence[Judgement]) -> RecordedJob:
    """The default modes are in it, reported or not. What another recording says of them plays no part."""
    if not judged or judged[0].seen.dry_run:
        return RecordedJob(job.id, lack="the recorded run has no values for this case")
    if job.derivation and job.derivation.kind == "long":  # megabytes each, and NumPy judges them
        return RecordedJob(job.id, lack="a long reduction is not recorded")
    seen = replace(judged[0].seen, recorded=None)
    known = {it.mode: it for it in judged if it.seen.recorded is None}
    try:
        modes = {
            it: known.get(it) or judge_mode(seen, it) for it in dict.fromkeys([*seen.default_modes, *seen.reported])
        }
        working = [it for it in modes.values() if it.trials[0].has_result]
        given = seen.in_worker(given_to, shapes_of(_with_cotangents(working)))
    except OpBug:
        return entry_of(job, ())
    faults = (fault.finding for mode in seen.default_modes for fault in modes[mode].faults)
    is_disputed = any(finding.kind == "structure" and not finding.blocks for finding in faults)
    return RecordedJob(
        job.id,
        given,
        random=list(drawn_outputs(seen, working[0].mode)) if working else [],
        modes={mode: list(_trials(it, is_disputed)) for mode, it in modes.items()},
        trace=trace_to_record(seen),
        faults=faults_to_record(it.cell for it in modes.values()),
    )


def _with_cotangents(working: Sequence[Judgement]) -> dict[str, Array]:
    """The outputs of the first mode that had a backward."""
    outputs = next((it.trials[0].values for it in working if len(it.trials) > 1), {})
    return {path: value for path, value in outputs.items() if dtypes.is_inexact(value)}


def _trials(judged: Judgement, has_disputed_structure: bool) -> Iterator[RecordedTrial]:
    if any(finding.kind == "structure" for finding in judged.cell.findings) or "rejected" in judged.cell.causes:
        return
    for trial in judged.trials:
        if trial.finished and trial.executed and not trial.stand_ins:
            structure = None if has_disputed_structure else trial.structure
            yield RecordedTrial(trial.variant.trainable, trial.variant.output, structure, list(_values(judged, trial)))


def _values(judged: Judgement, trial: Trial) -> Iterator[Value]:
    subjects = [Subject("output", path) for path in trial.outputs] + [Subject("gradient", path) for path in trial.grads]
    subjects += [] if trial.variant.trainable else [Subject("input", path) for path in trial.changed_inputs]
    for subject in subjects:
        if (tensor := trial.tensor(subject)) and tensor.value is not None:
            yield Value(*subject, tensor.value, tensor.is_python, _fault(judged, trial, subject, tensor.value))


def _fault(judged: Judgement, trial: Trial, subject: Subject, value: Array) -> Literal["", "wrong", "disputed"]:
    # A cell names only the first array that is not finite.
    if any(it.kind == "not-finite" for it in judged.cell.findings) and not np.isfinite(dtypes.widen(value)).all():
        return "wrong"
    findings = [
        fault.finding
        for fault in judged.faults
        if fault.finding.kind in _OF_VALUES and fault.subject in (None, subject)
        if trial.variant.name in (fault.finding.variants or [trial.variant.name])
    ]
    if not findings:
        return ""
    is_settled = judged.seen.case.has_reference or any(it.judge in INDEPENDENT for it in findings)
    return "wrong" if is_settled else "disputed"
