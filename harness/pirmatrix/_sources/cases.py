"""From a job to its case. This is the last place that knows one source from another."""

import copy
import inspect
import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Case, generator
from .._data.plan import Job
from .allowances import allowed_for
from .calls.caller import case_of_line
from .catalogue.layers import case_of_layer
from .models.cases import case_of_model
from .models.model import Model
from .op import Op
from .operator_call import case_of_operator
from .saved.cases import case_of_saved
from .variations import varied


def make_case(job: Job, seed: int, ops: Mapping[str, Op | Model]) -> Case:
    key = f"{seed} {job.plain.id}"
    if job.call:
        case = case_of_layer(job, key) if job.is_model else case_of_line(job.call, key)
    elif job.operator:
        case = case_of_operator(job.operator, key)
    elif job.saved:
        case = case_of_saved(job, key)
    elif isinstance(op := ops[job.op], Model):
        case = case_of_model(op, job, key, _arguments(op, job, key))
    else:
        case = _case_of_op(op, job, key)
    case = varied(case, job.variation) if job.variation else case
    return case.with_arrays(job.arrays) if job.arrays else case


def _case_of_op(op: Op, job: Job, key: str) -> Case:
    op = op if job.grad is None else replace(op, grad=job.grad)
    arguments = _arguments(op, job, key)
    _check(op, job, arguments)
    return Case(
        key,
        dtypes.coarsest(map(dtypes.name_of, tree.arrays(arguments).values())),
        arguments,
        op.call,
        op.reference,
        tuple(op.grad),
        tuple(op.fused),
        replace(allowed_for(op.api or ""), overwrite=tuple(op.inplace), draw=op.random),
        tuple(op.stand_ins),
        unknown_axis=0 if job.unknown_dims else None,
    )


def _arguments(op: Op | Model, job: Job, key: str) -> dict[str, Any]:
    parameters = copy.deepcopy(job.parameters)
    if job.cast and "dtype" in inspect.signature(op.inputs).parameters:
        parameters["dtype"] = job.dtype
    # An op that draws from the global generators still has to get the same inputs in every worker.
    global_seed = int(generator(key, "global").integers(2**31))
    np.random.seed(global_seed)
    random.seed(global_seed)
    arguments = op.inputs(generator(key, "inputs"), **parameters)
    if not isinstance(arguments, Mapping):
        raise TypeError(f"it must return a dict of arguments, not {type(arguments).__name__}")
    real = dtypes.precision(job.dtype) if job.cast else None
    prepared = {
        path: np.array(dtypes.narrow(a, real) if real and a.dtype in ("float64", "complex128") else a, order="C")
        for path, a in tree.arrays(arguments).items()
    }
    return tree.substitute(arguments, prepared)


def _check(op: Op, job: Job, arguments: Mapping[str, Any]) -> None:
    arrays = tree.arrays(arguments)
    for field in ("grad", "inplace"):
        for name in getattr(op, field):
            if name not in arguments:
                raise KeyError(f"`{field}` names {name!r}, which it does not return")
    for name in op.grad:
        if arguments[name] is not None and name not in map(tree.argument_of, arrays):
            raise TypeError(f"`grad` names {name!r}, which is not an array")
    present = set(map(dtypes.name_of, arrays.values()))
    if unknown := present - set(dtypes.NAMES):
        raise TypeError(f"Paddle has no tensors of dtype {min(unknown)}")
    asked_for = job.cast and "dtype" not in inspect.signature(op.inputs).parameters
    if asked_for and job.dtype not in present | {dtypes.precision(name) for name in present}:
        raise TypeError(f"no argument is {job.dtype}: only float64 arrays are cast to the cell's dtype")
    try:
        inspect.signature(op.call).bind(None, **arguments)
    except TypeError as error:
        raise TypeError(f"its arguments do not fit call(): {error}") from None
