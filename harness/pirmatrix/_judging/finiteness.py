"""With no judge to say where a NaN belongs, ordinary inputs should give none."""

import re
from collections.abc import Collection

import numpy as np

from .._data import dtypes, tree
from .._data.case import Case
from .._data.modes import DYNAMIC
from .._data.trials import Subject
from .findings import DetailedFinding
from .judges import judge_named
from .observations import Paddle
from .trial_checks import ExpectedTrial


def first_not_finite(it: ExpectedTrial, faulty: Collection[Subject | None]) -> DetailedFinding | None:
    """Among the trial's results that have no other fault."""
    if it.seen.case.has_reference:
        return None
    subjects = [Subject("output", path) for path in it.trial.outputs]
    subjects += [Subject("gradient", path) for path in it.trial.grads if it.trial.finished]
    for subject in subjects:
        tensor = it.trial.tensor(subject)
        if subject in faulty or tensor is None or tensor.value is None or not dtypes.is_inexact(tensor.value):
            continue
        is_bad = ~np.isfinite(tensor.value)
        if is_bad.any() and not _is_settled(it, subject) and it.seen.in_worker(_has_ordinary_inputs):
            index = np.unravel_index(np.argmax(is_bad), is_bad.shape)
            text = f": {is_bad.sum():,} of {is_bad.size:,} elements are NaN or infinite, from ordinary inputs"
            text += f"\nfirst at {list(map(int, index))}: got {{got}}." if index else ""
            got = dtypes.widen(tensor.value)[index]
            return it.fault("not-finite", subject, text, got=got, expected="a finite number", wrong=int(is_bad.sum()))
    return None


def _is_settled(it: ExpectedTrial, subject: Subject) -> bool:
    return any(judge_named(one.judge).knows_nan or one.free == "uninitialised" for one in it.targets(subject))


def _has_ordinary_inputs(case: Case, paddle: Paddle) -> bool:
    """Nothing that it is given is empty, zero, infinite, NaN or outside its domain."""
    leaves = [leaf for _, leaf in tree.leaves(case.arguments, "") if isinstance(leaf, float | complex | str)]
    arrays = [dtypes.widen(array) for array in case.inputs.values()]
    is_plain = all(
        array.size and np.isfinite(array).all() and (array.all() or not dtypes.is_inexact(array)) for array in arrays
    )
    is_dense = not case.allowed.forward_only and not case.allowed.sparse  # either may hold zeros
    is_special = any(re.search("inf|nan", str(leaf).lower()) for leaf in leaves)
    return case.form.is_ordinary and is_plain and is_dense and not is_special and not _is_outside_domain(case, paddle)


def _is_outside_domain(case: Case, paddle: Paddle) -> bool:
    """A domain such as logit's has no integer. That shows when the same numbers as floats give no finite result."""
    if not case.arrays or any(map(dtypes.is_inexact, case.arrays.values())):
        return False
    floats = case.with_arrays({path: array.astype(np.float64) for path, array in case.arrays.items()})
    return not all(np.isfinite(dtypes.widen(value)).all() for value in paddle.forward(floats, DYNAMIC).values.values())
