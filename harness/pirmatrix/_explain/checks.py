"""The end of a script: print what came and what should have, and fail if they differ."""

import math
import re

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.modes import MODES
from .._data.results import Finding
from .._judging.expected import Target
from .._judging.findings import NUMERIC_KINDS
from .._judging.judges import judge_named
from .._judging.tolerance import FLOAT32_ATTRIBUTE, TOLERANCES, allowance, deviation, finite_size
from .literals import MAX_LITERAL, array_text, number_text
from .recipe import Reproduction

ENDINGS = ("crash", "timeout", "exception")  # worst first
OUTLINE = """\
def outline(x):
    if isinstance(x, dict):
        return "{" + ", ".join(f"{key!r}: {outline(x[key])}" for key in sorted(x, key=repr)) + "}"
    if isinstance(x, (list, tuple)):
        return "[" + ", ".join(map(outline, x)) + "]"
    if absent(x):
        return "None"
    if isinstance(x, (str, bytes, range, slice)):
        return repr(x)
    return "tensor" if hasattr(x, "shape") or np.isscalar(x) else type(x).__name__"""
ABSENT = """\
def absent(x):
    if isinstance(x, paddle.base.core.eager.Tensor):
        return not x._is_initialized() and 0 not in x.shape
    return x is None or (isinstance(x, paddle.pir.Value) and 'NULL' in str(x))"""
_FAMILIES = {"float": "f", "complex": "c", "integer": "iu"}


def complaint(finding: Finding) -> str:
    """What a script's assertion says, by which `explain` knows it from any other failure."""
    if finding.is_unsettled:
        return f"{finding.subject}: the modes disagree"
    noun = "value" if finding.kind in NUMERIC_KINDS else finding.kind.replace("-", " ")
    words = {"missing-grad": "missing", "not-finite": "not finite"}
    return f"{finding.subject}: {words.get(finding.kind, f'wrong {noun}')}"


def check(repro: Reproduction) -> list[str]:
    finding, tensor, array = repro.fault.finding, repro.recipe.tensor, repro.recipe.array
    if finding.kind in ENDINGS:
        return ["print('got: it ran to the end')"]
    if finding.kind in NUMERIC_KINDS:
        lines, holds = _numbers(repro, array)
    else:
        got, expected, holds = _form(repro, tensor, array)
        lines = [f"got = {got}", f"expected = {expected}"]
    lines += ["print('got:', got)", "print('expected:', expected)", f"assert {holds}, {complaint(finding)!r}"]
    # Nothing says that the other mode is the right one.
    return [re.sub(r"\bexpected\b", "other", line) for line in lines] if finding.is_unsettled else lines


def _form(repro: Reproduction, tensor: str, array: str) -> tuple[str, str, str]:
    kind, expected, same = repro.fault.finding.kind, repro.fault.finding.expected, "got == expected"
    has_run = repro.fault.trial.executed
    if kind == "structure" and MODES[repro.cell.mode].is_deployed:
        return f"len({tensor})", str(sum(not it.is_python for it in repro.fault.trial.outputs.values())), same
    if kind == "structure":
        return f"outline({tensor})", repr(expected), same
    if kind == "missing-grad":
        return f"None if absent({tensor}) else 'a gradient'", "'a gradient'", same
    if kind == "not-finite":
        return _readable(repro, array), "'no NaN and no infinity'", "np.isfinite(got).all()"
    if kind == "shape":
        return f"list({array}.shape)", expected, same
    if kind == "declared-shape":
        fits = "len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected))"
        actual = f"list({array}.shape)  # what it is when run" if has_run else expected
        return f"list({tensor}.shape)  # as declared", actual, fits
    got = (
        f"{array}.dtype.name"
        if kind == "dtype"
        else f"paddle.base.data_feeder.convert_dtype({tensor}.dtype)  # as declared"
    )
    if kind == "declared-dtype" and _value(repro) is not None:
        return got, f"{array}.dtype.name  # what it is when run", same
    if expected in _FAMILIES:
        return got, repr(expected), f"np.dtype(got).kind in {_FAMILIES[expected]!r}"
    return got, "'uint16'  # bfloat16" if expected == "bfloat16" else repr(expected), same


def _value(repro: Reproduction) -> Array | None:
    subject = repro.fault.subject
    tensor = repro.fault.trial.tensor(subject) if subject else None
    if tensor is None and subject and subject.role == "input":
        return repro.recipe.inputs[subject.path]
    return tensor.value if tensor else None


def _readable(repro: Reproduction, array: str) -> str:
    value = _value(repro)
    return f"from_bfloat16({array})" if value is not None and value.dtype.name == "bfloat16" else array


def _numbers(repro: Reproduction, array: str) -> tuple[list[str], str]:
    subject, target, value = repro.fault.subject, repro.fault.target, _value(repro)
    got = _readable(repro, array)
    if value is None and (target is None or not _is_literal(target) or np.isinf(target.error).any()):
        return [f"got = {got}", "expected = 'an array'"], "got is not None"
    if target is None:
        assert subject is not None
        before = _readable(repro, f"arrays[{subject.path!r}]")
        return [f"got = {got}", f"expected = {before}  # unchanged"], "np.array_equal(got, expected, equal_nan=True)"
    precision = dtypes.coarsest([repro.case.precision, target.dtype])
    if value is None:
        tolerance = max(TOLERANCES[precision or "float32"], FLOAT32_ATTRIBUTE, target.tolerance)
        holds = _close(tolerance, _margins(target, precision or "float32", tolerance).max())
        return [f"got = {got}", _expected(target, target.value, tolerance)], f"got is not None and {holds}"
    return _compared(got, value, target, precision or dtypes.precision(value.dtype.name))


def _is_literal(target: Target) -> bool:
    return target.directions is None and target.value.size <= MAX_LITERAL


def _compared(got: str, value: Array, target: Target, precision: str | None) -> tuple[list[str], str]:
    """Never stricter than the run, so that the script passes wherever the cell would."""
    tolerance, holds, is_whole = 0.0, "np.array_equal(got, expected)", _is_literal(target)
    is_whole = is_whole and not dtypes.is_float8(value)  # of which a few elements may be a step off
    worst = deviation(value, target, precision)
    if precision and dtypes.is_inexact(value):
        is_beyond_float32 = precision == "float64" and deviation(value, target, precision, FLOAT32_ATTRIBUTE).wrong
        tolerance = max(FLOAT32_ATTRIBUTE if is_beyond_float32 else TOLERANCES[precision], target.tolerance)
        worst, margins = deviation(value, target, precision, tolerance), _margins(target, precision, tolerance)
        # One margin for all elements may hide the fault, and an element that the judge does not know has none.
        is_whole = is_whole and bool(np.isfinite(margins).all())
        is_whole = is_whole and not np.isclose(worst.got, worst.want, tolerance, margins.max(), equal_nan=True)
        holds = _close(tolerance, margins.max() if is_whole else margins[worst.index])
    if is_whole:
        return [f"got = {got}", _expected(target, target.value, tolerance)], holds
    if target.directions is None:
        index = ", ".join(map(str, worst.index)) or "()"
        lines = [f"got = {got}[{index}]  # the worst element; {worst.wrong} of {value.size} are wrong"]
    else:
        direction = target.directions[worst.index].reshape(value.shape)
        got = got if direction.all() else f"np.where(direction != 0, {got}, 0)"  # as 0 times NaN is NaN
        lines = [
            f"direction = {array_text(direction)}",
            f"got = np.vdot(direction, {got}).real  # the gradient along one direction",
        ]
    return [*lines, _expected(target, np.asarray(target.value[worst.index]), tolerance)], holds


def _margins(target: Target, precision: str, tolerance: float) -> Array:
    """What the run allows each element beyond the relative tolerance."""
    return np.asarray(allowance(target, precision, tolerance)[1] - tolerance * finite_size(target.value))


def _expected(target: Target, value: Array, tolerance: float) -> str:
    digits = 3 - math.floor(math.log10(tolerance)) if tolerance else None
    text = array_text(value, digits) if value.ndim else number_text(value[()], digits)
    return f"expected = {text}  # {judge_named(target.judge).origin}"


def _close(rtol: float, atol: float) -> str:
    return f"np.allclose(got, expected, rtol={_rounded_up(rtol)}, atol={_rounded_up(atol)}, equal_nan=True)"


def _rounded_up(value: float) -> str:
    text = f"{value:.2g}"
    return text if float(text) >= value else f"{value * 1.05:.2g}"
