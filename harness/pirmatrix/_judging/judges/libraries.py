"""What the judges that compute with another library share: how far that library's own results can be trusted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.trials import Subject
from ..evaluations import ByOutput, Evaluate, unmoved
from ..expected import Expectation, Target
from ..tolerance import MAX_SLACK, finite_size
from .conditioning import movements, nudges, slack_from, with_slack, without_noise

FAR = 2**20  # epsilons. After a nudge of one, a result may be rounded just as before
FLOAT64_NOISE = 4 * float(np.finfo(np.float64).eps)


def conditioned(case: Case, evaluate: Evaluate, narrower: Sequence[str]) -> ByOutput:
    """With slack wherever a change of the inputs in their last place moves the result, or a `narrower` precision."""
    center = evaluate(case, unmoved, "float64")
    if not center[None].targets:
        return center
    samples = [evaluate(case, nudge, "float64") for nudge in nudges(case)]
    if all(sample.keys() == center.keys() for sample in samples):
        center = {output: with_slack(it, [sample[output] for sample in samples]) for output, it in center.items()}
    if case.precision == "float64":
        far = [evaluate(case, nudge, "float64") for nudge in nudges(case, FAR)]
        return {key: _with_own_rounding(it, [one[key] for one in far if key in one]) for key, it in center.items()}
    for precision in narrower:
        narrow = evaluate(case, unmoved, precision)
        center |= {key: _as_in(precision, center[key], it) for key, it in narrow.items() if key in center}
    return center


def _with_own_rounding(found: Expectation, far: list[Expectation]) -> Expectation:
    """Where terms cancel, as in x - tanh(x), the library's result is no better than the last place of those terms."""

    def widened(subject: Subject, it: Target) -> Target:
        it = without_noise(
            it, movements(it.value, [one.targets[subject].value for one in far if subject in one.targets])
        )
        noise = np.minimum(FLOAT64_NOISE * it.ambient, MAX_SLACK * finite_size(it.value))
        return replace(it, slack=np.maximum(it.slack, noise))

    return replace(found, targets={subject: widened(subject, it) for subject, it in found.targets.items()})


def _as_in(precision: str, wide: Expectation, narrow: Expectation) -> Expectation:
    """What the library itself loses in that precision, as where terms cancel, Paddle may lose too."""
    targets = dict(wide.targets)
    for subject, other in narrow.targets.items():
        if subject in targets and len(moves := movements(targets[subject].value, [other.value])):
            target = without_noise(targets[subject], moves, 30 * float(dtypes.float_info(precision).eps))
            targets[subject] = replace(target, slack=np.maximum(target.slack, slack_from(moves[[0, 0]])))
    return replace(wide, targets=targets)
