"""Which mutants the installed build offers, and which of them change nothing. These functions run in a worker."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pirmatrix._cases.apis.counterparts import in_paddle
from pirmatrix._cases.apis.lookup import TENSOR, api_named
from pirmatrix._cases.catalogue.entries import why_left_out
from pirmatrix._cases.catalogue.options import FORWARD, options_of
from pirmatrix._data import dtypes, tree
from pirmatrix._data.case import Case
from pirmatrix._data.host import Host
from pirmatrix._data.modes import PIR
from pirmatrix._data.plan import Job

from .effects import differ, seen
from .planting import DTYPE, FORM, GRADIENT, ONE_PERCENT, OPTION, Mutant, parameters_of

_TENSORS = re.compile(r"(?:(?:Sequence|list)\[)?(?:paddle\.)?Tensor\]?(?: \| None)?")  # in an annotation

CHANGES, SAME, REFUSED, UNKNOWN = "changes", "same", "refused", "unknown"


def offered(_: Case, __: Any, host: Host) -> list[Mutant]:
    """From the public names, their signatures and the kernels' dtypes. The sample calls play no part."""
    apis = [f"{namespace}.{name}" for namespace, names in host.public.items() for name in names]
    return [mutant for api in apis if not why_left_out(api) for mutant in _mutants_of(api, host)]


def _mutants_of(api: str, host: Host) -> Iterator[Mutant]:
    namespace, _, name = api.rpartition(".")
    options, is_layer = [it.name for it in options_of(api)], isinstance(in_paddle(api), type)
    if (
        is_layer
        and (known := api_named(api))
        and known.form == "alias"
        and in_paddle(api) is in_paddle(known.record.name)
    ):
        return  # they would be the mutants of the same class again
    if namespace == TENSOR or name.endswith("_"):
        yield from (Mutant(FORM, api, it) for it in ("", *options))
        return
    yield Mutant(ONE_PERCENT, api)
    yield from (Mutant(OPTION, api, it) for it in options)
    if ".sparse" not in namespace and name in host.kernels.phi:
        names = [it for it in dtypes.NAMES if it not in dtypes.FLOAT8]
        yield from (Mutant(DTYPE, api, it) for it in names if host.kernels.has(name, host.device, it))
    for position, parameter in enumerate(list(parameters_of(api).values())[is_layer:]):
        is_first_unknown = not position and parameter.annotation is inspect.Parameter.empty
        if is_first_unknown or _TENSORS.fullmatch(str(parameter.annotation)):
            yield Mutant(GRADIENT, api, parameter.name)


def effect_on(case: Case, runner: Any, mutant: Mutant) -> str:
    """What the mutant does to one call."""
    if mutant.kind == OPTION:
        return CHANGES if runner.forward(case, PIR).finished else REFUSED
    if mutant.kind == GRADIENT:  # also for those inputs that a run does not differentiate
        case = replace(case, grad=case.grad if case.state else tuple(case.arguments))
    if not (right := seen(case, runner)):
        # Only a graph may take the call, unless it is the dtype that is refused.
        return UNKNOWN if mutant.kind != DTYPE and runner.forward(case, PIR).finished else REFUSED
    if mutant.ignores_option:
        return CHANGES
    if mutant.kind == ONE_PERCENT:
        results = [it for path, it in right.items() if path.startswith(tree.OUT) and isinstance(it, np.ndarray)]
        return CHANGES if any(map(dtypes.is_inexact, results)) else SAME
    with mutant.planted():
        return CHANGES if differ(right, seen(case, runner)) else SAME


def calls_that_set(_: Case, __: Any, mutant: Mutant, samples: Sequence[Job]) -> list[Job]:
    """Those that pass the mutant's option or parameter. All pass one that is required."""
    names = (mutant.detail, FORWARD + mutant.detail) if mutant.kind == GRADIENT else (mutant.detail,)
    options = [it for it in options_of(mutant.api) if it.name in names]
    return [job for job in samples if not options or any(it.is_set_by(job) for it in options)]
