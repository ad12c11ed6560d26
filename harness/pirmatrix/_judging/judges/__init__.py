"""The judges. Each module has one, and a trial has to satisfy all of them."""

from ..expected import Judge
from . import differences, other_mode, pytorch, recording, reference

# The more trusted first.
JUDGES = reference.JUDGE, pytorch.JUDGE, recording.JUDGE, differences.JUDGE, other_mode.JUDGE
INDEPENDENT = {judge.name: judge for judge in JUDGES if judge.is_independent}


def judge_named(name: str) -> Judge:
    """Any other name than an independent judge's is that of the mode which judged."""
    return INDEPENDENT.get(name) or other_mode.judge_of(name)
