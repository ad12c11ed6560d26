"""What only a model can meet: control flow, code that is refused, loaders and missing operators."""

import re

from .._data.modes import DYNAMIC, MODES
from .._data.text import listed
from .._data.trials import Lacking
from .exceptions import FailedTrial, kernel_named, summary
from .findings import Diagnosis

_READS_VALUES = re.compile(
    r"is not supported in static graph mode|cannot be interpreted as an integer"
    r"|(?:has no|do not have) .*'(?:numpy|tolist)'"
    r"|only can be called by `paddle.Tensor` in dynamic|only support '\w+\(\)' in dynamic|__\w+__ returned non-"
    r"|argument must be a string.*not 'Variable'|can not convert to numpy"
)
# What Paddle says, with what to write instead.
_REFUSED_CONVERSIONS = {
    "Does not support rank inconsistency": (
        "its branches give a variable different ranks. Reshape it to one rank in both, or use it inside each branch"
    ),
    "use other API to replace 'register_hook'": "it registers a hook on a tensor. Use a PyLayer in its place",
    "in mark_non_differentiable": "a PyLayer calls mark_non_differentiable. Detach that result after the call instead",
    "output variable is a viewed Tensor in dygraph": (
        "it writes in place to a view. Copy the view with paddle.assign() first, or do not write in place"
    ),
}


def diagnose(failed: FailedTrial) -> Diagnosis | None:
    seen, failure = failed.seen, failed.failure
    if failure.origin == "loader":
        return _refused(failed)
    if failed.trial.lacking:
        return _lacking_operators(failed, failed.trial.lacking)
    for words, advice in _REFUSED_CONVERSIONS.items():
        if words in failure.text and MODES[failed.mode].converts and seen.ir_of(failed.mode) == "pir":
            return Diagnosis("blocked", "conversion-refused", f"to_static refuses the code, since {advice}")
    is_program = (
        seen.case.allowed.conversion_only and MODES[failed.mode].executor and not failed.trial.variant.trainable
    )
    is_own_code = failure.is_direct or failure.origin == "op-bug" or "Variable" in failure.text
    if is_program and is_own_code and _READS_VALUES.search(failure.text) and not failed.failure_in(DYNAMIC):
        message = f"it needs a tensor's values, so only to_static can make its graph: {summary(failure)}"
        return Diagnosis("not-run", "control-flow", message)
    return None


def _refused(failed: FailedTrial) -> Diagnosis:
    seen = failed.seen
    working = [mode for mode in seen.job.maker.modes.default if seen.trials(mode)[0].finished]
    first = seen.trials(seen.first_mode)[0]
    lacks_operators = first.lacking and (first.lacking.unknown or first.lacking.untranslated)
    if not working and first.failure and first.failure.origin in ("paddle", "harness") and not lacks_operators:
        return Diagnosis("blocked", "rejected", f"no loader runs it on these inputs: {summary(first.failure)}")
    others = f"It loads and runs in {listed(working)} mode." if working else "No other loader runs it."
    return Diagnosis("blocked", "load-refused", f"{failed.failure.text}. {others}")


def _lacking_operators(failed: FailedTrial, lacking: Lacking) -> Diagnosis | None:
    trial, host = failed.trial, failed.seen.host
    kernels = [kernel_named(name.rstrip("_"), host) for name in trial.ops if name not in lacking.unknown]
    # On a card, Paddle falls back to the CPU.
    elsewhere = [
        it for it in kernels if it.devices and not it.devices.keys() & {host.device, "cpu", "onednn", "all_backend"}
    ]
    lacks = {
        "no-pir-op" if lacking.ir == "pir" else "no-legacy-op": ("operator", lacking.unknown),
        "no-kernel": (f"{host.device} kernel for", [it.name for it in elsewhere]),
        "untranslated": ("translation to PIR of", lacking.untranslated),
    }
    found = {cause: f"no {what} {listed(names)}" for cause, (what, names) in lacks.items() if names}
    if not found:
        return None
    cause = "no-pir-op" if lacking.untranslated or (lacking.unknown and failed.mode != "legacy") else min(found)
    return Diagnosis("blocked", cause, f"this build has {', and '.join(found.values())}", next(iter(elsewhere), None))
