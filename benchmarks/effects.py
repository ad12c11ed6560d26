"""What an option does to a sample call. These functions run in a worker."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

import numpy as np

from pirmatrix._cases.apis.counterparts import in_paddle
from pirmatrix._cases.cases import make_case
from pirmatrix._cases.catalogue.entries import catalogue_jobs
from pirmatrix._cases.catalogue.options import FORWARD, Option, options_of
from pirmatrix._data import dtypes
from pirmatrix._data.case import Case
from pirmatrix._data.modes import DYNAMIC
from pirmatrix._data.plan import Job
from pirmatrix._data.trials import Trial

Seen = dict[str, Any]  # the result's structure and each array, by name. Empty if the call failed
LEAST_EFFECT = 1e-4  # of an array's largest element. Less is within float32's tolerance


def setters(_: Case, __: Any, apis: Sequence[str]) -> dict[tuple[str, str], list[Job]]:
    """The sample calls that set each option of these APIs."""
    options = [option for api in apis for option in options_of(api)]
    return {(it.api, it.name): list(filter(it.is_set_by, catalogue_jobs(it.api))) for it in options}


def seen(case: Case, runner: Any) -> Seen:
    """In dynamic mode, with every input trainable."""
    trials = (it for it in runner.observe(case, DYNAMIC) if isinstance(it, Trial))
    forward = next(trials)
    if not forward.finished:
        return {}
    backward = next(trials, forward)
    grads = {f"gradient of {path}": it.value for path, it in backward.grads.items() if it}
    outputs = {path: (it.shape, it.dtype) if path in case.allowed.unset else it for path, it in forward.values.items()}
    return {"": forward.structure, "backward": backward.finished, **outputs, **forward.changed_inputs, **grads}


def seen_without(_: Case, runner: Any, job: Job, name: str) -> Seen:
    """The case is made anew, since the option may be that of a layer's constructor."""
    option = next(it for it in options_of(job.op) if it.name == name)
    holder, attribute = place_of(option)
    with mock.patch.object(holder, attribute, ignoring(getattr(holder, attribute), option)):
        return seen(make_case(job, 0, {}), runner)


def place_of(option: Option) -> tuple[Any, str]:
    """The object and the attribute of the function that takes the option."""
    if isinstance(found := in_paddle(option.api), type):
        return found, "forward" if option.name.startswith(FORWARD) else "__init__"
    namespace, _, name = option.api.rpartition(".")
    return in_paddle(namespace), name


def ignoring(function: Callable[..., Any], option: Option) -> Callable[..., Any]:
    position = option.position + isinstance(in_paddle(option.api), type)

    @functools.wraps(function)
    def with_default(*positional: Any, **keywords: Any) -> Any:
        keywords.pop(option.parameter.name, None)
        if position < len(positional) and option.parameter.kind is not option.parameter.KEYWORD_ONLY:
            positional = (*positional[:position], option.parameter.default, *positional[position + 1 :])
        return function(*positional, **keywords)

    return with_default


def differ(one: Seen, other: Seen) -> bool:
    return one.keys() != other.keys() or any(_differ(one[name], other[name]) for name in one)


def _differ(one: Any, other: Any) -> bool:
    if not isinstance(one, np.ndarray) or not isinstance(other, np.ndarray):
        return type(one) is not type(other) or bool(one != other)
    if (one.shape, one.dtype) != (other.shape, other.dtype):
        return True
    if not dtypes.is_inexact(one):
        return not np.array_equal(one, other)
    one, other = dtypes.widen(one), dtypes.widen(other)
    scale = np.max(np.abs(one), initial=0, where=np.isfinite(one))
    return not np.allclose(one, other, rtol=0, atol=LEAST_EFFECT * scale, equal_nan=True)
