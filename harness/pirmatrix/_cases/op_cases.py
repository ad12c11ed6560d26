"""The cases of an op or a model in an op file."""

import copy
import inspect
import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Callee, Case, Form, generator
from .._data.modes import DEFAULT_MODES, MODES, PREDICTOR, SAVED, SOT, TO_STATIC, ModeRoles
from .._data.plan import CaseMaker, Job
from .apis.lookup import allowed_for
from .case_files import CaseTable
from .models.cases import case_of_model, case_of_training
from .models.model import Model
from .op import Op


class _Defined(CaseMaker, frozen=True):
    name: str
    table: CaseTable

    @property
    def definition(self) -> str:
        return self.name

    @property
    def form(self) -> Form:
        return Form(unknown_axis=0 if self.table.unknown_dims else None)

    def arguments(self, op: Op | Model, dtype: str, key: str) -> dict[str, Any]:
        """Unless the case asks for dtypes, `inputs` just happens to return this one."""
        parameters, is_cast = copy.deepcopy(self.table.parameters), bool(self.table.dtypes)
        if is_cast and _takes_dtype(op):
            parameters["dtype"] = dtype
        # An op that draws from the global generators still has to get the same inputs in every worker.
        global_seed = int(generator(key, "global").integers(2**31))
        np.random.seed(global_seed)
        random.seed(global_seed)
        arguments = op.inputs(generator(key, "inputs"), **parameters)
        if not isinstance(arguments, Mapping):
            raise TypeError(f"it must return a dict of arguments, not {type(arguments).__name__}")
        real = dtypes.precision(dtype) if is_cast else None
        prepared = {
            path: np.array(dtypes.narrow(a, real) if real and a.dtype in ("float64", "complex128") else a, order="C")
            for path, a in tree.arrays(arguments).items()
        }
        return tree.substitute(arguments, prepared)


class OpCase(_Defined, frozen=True):
    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        op: Op = definitions[self.name]
        op = op if self.table.grad is None else replace(op, grad=self.table.grad)
        arguments = self.arguments(op, job.dtype, key)
        _check(op, job.dtype if self.table.dtypes and not _takes_dtype(op) else None, arguments)
        return Case(
            key,
            dtypes.coarsest(map(dtypes.name_of, tree.arrays(arguments).values())),
            arguments,
            Callee(op.call, api=op.api or "", fused=tuple(op.fused), stand_ins=tuple(op.stand_ins)),
            op.reference,
            tuple(op.grad),
            replace(allowed_for(op.api or ""), overwrite=tuple(op.inplace), draw=op.random),
            self.form,
        )


class ModelCase(_Defined, frozen=True):
    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        model, table = definitions[self.name], self.table
        inputs = self.arguments(model, job.dtype, key)
        if table.steps:
            return case_of_training(model, inputs, key, job.dtype, table.steps)
        case = case_of_model(model, inputs, key, job.dtype, training=table.training, grad=table.grad, drops=False)
        return replace(case, allowed=replace(case.allowed, flat_result=False), form=self.form)

    @property
    def modes(self) -> ModeRoles:
        deployed = () if self.table.training or self.table.steps else (SAVED, PREDICTOR)
        return ModeRoles((*DEFAULT_MODES, TO_STATIC, SOT, *deployed), deciding=tuple(MODES), is_for_upgrade=True)

    @property
    def is_slow_to_build(self) -> bool:
        return True

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"is_model": True}


def _takes_dtype(op: Op | Model) -> bool:
    return "dtype" in inspect.signature(op.inputs).parameters


def _check(op: Op, needed_dtype: str | None, arguments: Mapping[str, Any]) -> None:
    for field in ("grad", "inplace"):
        for name in getattr(op, field):
            if name not in arguments:
                raise KeyError(f"`{field}` names {name!r}, which it does not return")
    for name in op.grad:
        if arguments[name] is not None and not tree.arrays({name: arguments[name]}):
            raise TypeError(f"`grad` names {name!r}, which is not an array")
    present = set(map(dtypes.name_of, tree.arrays(arguments).values()))
    if unknown := present - set(dtypes.NAMES):
        raise TypeError(f"Paddle has no tensors of dtype {min(unknown)}")
    if needed_dtype and needed_dtype not in present | {dtypes.precision(name) for name in present}:
        raise TypeError(f"no argument is {needed_dtype}: only float64 arrays are cast to the cell's dtype")
    try:
        inspect.signature(op.call).bind(None, **arguments)
    except TypeError as error:
        raise TypeError(f"its arguments do not fit call(): {error}") from None
