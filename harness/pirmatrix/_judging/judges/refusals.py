"""The refusals that Paddle documents. Another library may take such a call, and Paddle is still not at fault."""

import re

from ..._data.trials import Trial
from ..observations import Observations

_CHECK = re.compile(r"\((?:InvalidArgument|PreconditionNotMet|OutOfRange|Unimplemented)\)|InvalidArgumentError")
_ON_THIS_DEVICE = re.compile(r"[Oo]nly support.* (?:for|on) (?:CUDA|GPU|XPU|CPU)\b")  # as of lstsq's drivers
_DOCUMENTED = {
    "devices": _ON_THIS_DEVICE,
    # Each API lists its dtypes, and the judges compute in float64 whatever the inputs are.
    "dtypes": re.compile(r"(?i)\bd(?:ata )?types?\b|type promotion|type of data|TypePromotion"),
}


def is_documented(seen: Observations, mode: str, trial: Trial) -> bool:
    """For inputs at an edge, such as empty ones, an argument check of Paddle's own is its word on what it takes."""
    first = seen.trials(seen.first_mode)[0].failure
    failure = first or trial.failure
    if failure is None:
        return False
    if not seen.case.form.is_ordinary and (failure.is_check or _CHECK.search(failure.text)):
        return True
    return any(pattern.search(failure.text) for pattern in _DOCUMENTED.values())


def is_for_another_device(trial: Trial) -> bool:
    """The function's own check says so, and a recording may come from that device."""
    return bool(trial.failure and trial.failure.is_check and _ON_THIS_DEVICE.search(trial.failure.text))
