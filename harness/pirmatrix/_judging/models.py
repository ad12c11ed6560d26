"""What only a model can meet: control flow, loaders, missing operators, and inputs that say little."""

import re

import numpy as np

from .._data import dtypes
from .._data.modes import DYNAMIC, MODES, MODES_OF_FILE
from .._data.text import listed
from .._data.trials import Trial
from .exceptions import Diagnosis, FailedTrial, kernel_named, summary
from .observations import Observations

FLAT = 1e-4  # between the largest and the smallest element, relative to their size
_READS_VALUES = re.compile(
    r"is not supported in static graph mode|cannot be interpreted as an integer"
    r"|(?:has no|do not have) .*'(?:numpy|tolist)'"
    r"|only can be called by `paddle.Tensor` in dynamic|only support '\w+\(\)' in dynamic|__\w+__ returned non-"
    r"|argument must be a string.*not 'Variable'|can not convert to numpy"
)


def diagnose(failed: FailedTrial) -> Diagnosis | None:
    seen, failure = failed.seen, failed.failure
    if seen.case.saved_ir:
        return _refused(failed) if failure.origin == "loader" else _lacking_operators(failed)
    is_program = seen.job.is_model and MODES[failed.mode].executor and not failed.trial.variant.trainable
    is_own_code = failure.is_direct or failure.origin == "op-bug" or "Variable" in failure.text
    if is_program and is_own_code and _READS_VALUES.search(failure.text) and not failed.failure_in(DYNAMIC):
        message = f"the model needs a tensor's values, so only to_static can make its graph: {summary(failure)}"
        return Diagnosis("not-run", "control-flow", message)
    return None


def is_flat(seen: Observations, forward: Trial) -> bool:
    """A trained model may give next to the same for every made-up input, such as a probability of zero."""

    def varies(value: dtypes.Array) -> bool:
        wide = dtypes.widen(value) + 0.0
        return wide.size > 1 and not np.abs(wide - wide.flat[0]).max() <= FLAT * np.abs(wide).max()

    values = forward.values.values()
    return seen.case.is_made_up and any(it.size > 1 for it in values) and not any(map(varies, values))


def _refused(failed: FailedTrial) -> Diagnosis:
    seen = failed.seen
    assert seen.case.saved_ir is not None
    working = [mode for mode in MODES_OF_FILE[seen.case.saved_ir] if seen.trials(mode)[0].finished]
    others = f"It loads and runs in {listed(working)} mode." if working else "No other loader runs it."
    return Diagnosis("blocked", "load-refused", f"{failed.failure.text}. {others}")


def _lacking_operators(failed: FailedTrial) -> Diagnosis | None:
    trial, host = failed.trial, failed.seen.host
    kernels = [kernel_named(name.rstrip("_"), host) for name in trial.ops if name not in trial.unknown_ops]
    # On a card, Paddle falls back to the CPU.
    elsewhere = [
        it for it in kernels if it.devices and not it.devices.keys() & {host.device, "cpu", "onednn", "all_backend"}
    ]
    lacks = {
        "no-pir-op" if failed.seen.case.saved_ir == "pir" else "no-legacy-op": ("operator", trial.unknown_ops),
        "no-kernel": (f"{host.device} kernel for", [it.name for it in elsewhere]),
        "untranslated": ("translation to PIR of", trial.untranslated_ops),
    }
    found = {cause: f"no {what} {listed(names)}" for cause, (what, names) in lacks.items() if names}
    if not found:
        return None
    cause = "no-pir-op" if trial.untranslated_ops or (trial.unknown_ops and failed.mode != "legacy") else min(found)
    return Diagnosis("blocked", cause, f"this build has {', and '.join(found.values())}", next(iter(elsewhere), None))
