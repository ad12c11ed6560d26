"""The judges. Each module has one, and a trial has to satisfy all of them."""

from ..expected import Judge
from . import counterpart, differences, other_mode, plain_form, pytorch, recording, reference

# The more trusted first.
JUDGES = tuple(it.JUDGE for it in (reference, counterpart, pytorch, recording, differences, other_mode, plain_form))
INDEPENDENT = {judge.name: judge for judge in JUDGES if judge.is_independent}


def judge_named(name: str) -> Judge:
    """Any other name than a judge's own is that of the mode which judged."""
    return next((judge for judge in JUDGES if name and judge.name == name), None) or other_mode.judge_of(name)
