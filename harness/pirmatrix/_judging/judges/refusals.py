"""The refusals that Paddle documents. Another library may take such a call, and Paddle is still not at fault."""

import re

from ..._data.trials import Trial
from ..observations import Observations

_CHECK = re.compile(r"\((?:InvalidArgument|PreconditionNotMet|OutOfRange|Unimplemented)\)|InvalidArgumentError")
_ON_THIS_DEVICE = re.compile(r"[Oo]nly support.* (?:for|on) (?:CUDA|GPU|XPU|CPU)\b")  # as of lstsq's drivers
_ARGUMENT_TYPE = re.compile(r"\(\): argument .*must be .*but got (?:int|float|str|NoneType)\b")
# Each API lists its dtypes, and the judges compute in float64 whatever the inputs are.
_DTYPE = re.compile(r"(?i)\bd(?:ata )?types?\b|type promotion|type of data|TypePromotion")


def is_documented(seen: Observations, mode: str, trial: Trial) -> bool:
    failure, case = seen.trials(seen.first_mode)[0].failure or trial.failure, seen.case
    if failure is None:
        return False
    # For inputs at an edge, such as empty ones, an argument check of Paddle's own is its word on what it takes.
    is_checked = failure.is_check or _CHECK.search(failure.text)
    lacks_axis = failure.type == "IndexError" and any(not shape for shape, _ in case.inputs.values())
    if not case.form.is_ordinary and (is_checked or lacks_axis):
        return True
    is_sparse_broadcast = case.allowed.sparse and "Broadcast dimension mismatch" in failure.text
    return bool(is_sparse_broadcast or _DTYPE.search(failure.text) or _ON_THIS_DEVICE.search(failure.text))


def takes_other_types(seen: Observations) -> bool:
    """An earlier release's binding refuses a way to call it that came later, such as PyTorch's order of arguments."""
    failure = seen.trials(seen.first_mode)[0].failure
    return bool(failure and _ARGUMENT_TYPE.search(failure.text))


def is_for_another_device(trial: Trial) -> bool:
    """The function's own check says so, and a recording may come from that device."""
    return bool(trial.failure and trial.failure.is_check and _ON_THIS_DEVICE.search(trial.failure.text))
