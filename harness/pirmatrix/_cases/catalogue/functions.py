"""A function's sample call as a case, in each of the function's forms."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._data import dtypes
from ..._data.case import Case
from ..._data.modes import LEGACY, PIR, ModeRoles
from ..._data.plan import Job
from ..apis.counterparts import in_paddle, signature_of
from ..apis.lookup import Api, allowed_for, api_named
from ..call_syntax import Call, TensorSpec, parse
from ..calls.caller import CallLine, case_of_line

_TWO_OPERANDS = re.compile(r"(Tensor\([^)]*\)), (.*)")


class SampleCall(CallLine, frozen=True):
    is_retyped: bool = False

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        api = api_named(job.op)
        assert api is not None
        case = case_of_line(self.line, key, api.record.usage)
        case = replace(case, allowed=api.record.allowing(case.allowed, [job.plain.case]))
        # An in-place form need not have all the options of its function, and Python reflects only for a number.
        is_further = api.form == "in-place" and job.case != next(iter(api.record.calls))
        if self.is_retyped or is_further or (api.form == "reflected" and len(case.arrays) > 1):
            return case.with_form(is_tentative=True)
        signature = signature_of(in_paddle(api.record.name))
        names = list(api.record.inputs if api.record.usage else signature.parameters if signature else ())
        names = names[: len(parse(self.line).positional)]
        names = names[::-1] if api.form == "reflected" else names
        parameters = dict(zip(case.arguments, names, strict=False))
        trained = [it for it in case.arguments if parameters.get(it, it) not in case.allowed.constant]
        return case.with_form(is_known_valid=True, has_gradient=case.paths_in(trained))

    @property
    def modes(self) -> ModeRoles:
        is_static = allowed_for(self.line.partition("(")[0]).static_only
        return ModeRoles((LEGACY, PIR), peers=(LEGACY, PIR), judging=(LEGACY,)) if is_static else ModeRoles()


def as_form(api: Api, arguments: str) -> str | None:
    """The line that gives a sample's arguments to this form. None if the form cannot take them."""
    call = parse(line := f"{api.name}({arguments})")
    if not api.is_form:
        return line
    if call.is_method and not isinstance(next(iter(call.positional), None), TensorSpec):
        return None
    if api.form == "in-place":
        return line if _fits_in_place(call, api.record.allowed.written_position) else None
    if api.form != "method" and (call.keywords or len(call.positional) > 2):
        return None
    if api.form == "reflected" and len(call.tensors) == 2 and (operands := _TWO_OPERANDS.fullmatch(arguments)):
        return f"{api.name}({operands[2]}, {operands[1]})"
    return line


def _fits_in_place(call: Call, position: int) -> bool:
    """The result must have the shape of the operand that it overwrites, and no other operand may widen it."""
    written = call.positional[position] if position < len(call.positional) else None
    if not isinstance(written, TensorSpec):
        return False
    if len({it.dtype for it in call.tensors if dtypes.precision(it.dtype)}) > 1:
        return False
    try:
        return np.broadcast_shapes(*(it.shape for it in call.tensors)) == written.shape
    except ValueError:  # they are no operands of an elementwise function
        return True
