"""The end of a script: print what came and what should have, and fail if they differ."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.trials import TENSOR, Target
from .._judging.tolerance import FLOAT32_ATTRIBUTE, MAX_RATIO, TOLERANCES, deviation
from .fault import ENDINGS, Fault
from .literals import MAX_LITERAL, array_text, number_text
from .recipe import Recipe

OUTLINE = """\
def outline(x):
    if isinstance(x, dict):
        return "{" + ", ".join(f"{key!r}: {outline(x[key])}" for key in sorted(x, key=repr)) + "}"
    if isinstance(x, (list, tuple)):
        return "[" + ", ".join(map(outline, x)) + "]"
    if absent(x):
        return "None"
    return "tensor" if hasattr(x, "shape") or np.isscalar(x) and not isinstance(x, str) else type(x).__name__"""
_DTYPE = re.compile(rf"\b(?:{'|'.join(dtypes.NAMES)})\b")
_KINDS = {"float": "f", "complex": "c", "integer": "iu", "bool": "b"}


@dataclass(frozen=True)
class Access:
    """How a script gets at the finding's subject."""

    tensor: str
    array: str


def complaint(fault: Fault) -> str:
    """What a script's assertion says, by which `explain` knows it from any other failure."""
    noun = {"grad": "value", "input-changed": "value"}.get(fault.finding.kind, fault.finding.kind).replace("-", " ")
    return f"{fault.finding.subject}: " + ("missing" if noun == "missing grad" else f"wrong {noun}")


def needs_values(fault: Fault) -> bool:
    return fault.trial.executed and fault.finding.kind not in ("structure", "missing-grad")


def check(fault: Fault, recipe: Recipe, access: Access) -> list[str]:
    kind = fault.finding.kind
    if kind in ENDINGS:
        return ["print('got: it ran to the end')"]
    if kind in ("value", "grad", "input-changed"):
        lines, holds = _numbers(fault, recipe, access)
    else:
        got, expected, holds = _form(fault, access)
        lines = [f"got = {got}", f"expected = {expected}"]
    return [*lines, "print('got:', got)", "print('expected:', expected)", f"assert {holds}, {complaint(fault)!r}"]


def _form(fault: Fault, access: Access) -> tuple[str, str, str]:
    kind, target, same = fault.finding.kind, fault.target, "got == expected"
    if kind == "structure":
        assert fault.expectation is not None
        return (
            "outline(out)",
            repr(re.sub(r"\b(bool|int|float|complex)\b(?!')", TENSOR, fault.expectation.structure)),
            same,
        )
    if kind == "missing-grad":
        return f"None if absent({access.tensor}) else 'a gradient'", "'a gradient'", same
    if kind in ("shape", "declared-shape"):
        shape = fault.brief.inputs[fault.path][0] if fault.is_gradient else target.value.shape if target else ()
        if kind == "shape":
            return f"list({access.array}.shape)", repr(list(shape)), same
        fits = "len(got) == len(expected) and all(a < 0 or a == b for a, b in zip(got, expected))"
        actual = f"list({access.array}.shape)  # what it is when run" if fault.trial.executed else repr(list(shape))
        return f"list({access.tensor}.shape)  # as declared", actual, fits
    tensor = fault.tensor_in(fault.trial)
    if kind == "dtype":
        got = f"{access.array}.dtype.name"
    else:
        got = f"paddle.base.data_feeder.convert_dtype({access.tensor}.dtype)  # as declared"
        if tensor is not None and tensor.value is not None:
            return got, f"{access.array}.dtype.name  # what it is when run", same
    # The finding has weighed the reference against the other modes, and ends on the dtype that is right.
    if family := re.search(r"expected (float|complex|integer|bool) values$", fault.finding.message):
        return got, repr(family[1]), f"np.dtype(got).kind in {_KINDS[family[1]]!r}"
    right = _DTYPE.findall(fault.finding.message)[-1]
    return got, "'uint16'  # bfloat16" if right == "bfloat16" else repr(right), same


def _numbers(fault: Fault, recipe: Recipe, access: Access) -> tuple[list[str], str]:
    tensor, target = fault.tensor_in(fault.trial), fault.target
    value = None if tensor is None else tensor.value
    if fault.is_input and value is None:
        value = recipe.inputs[fault.path].value
    is_bfloat16 = value is not None and value.dtype.name == "bfloat16"
    got = f"from_bfloat16({access.array})" if is_bfloat16 else access.array
    if value is None and (target is None or target.directions is not None or target.value.size > MAX_LITERAL):
        return [f"got = {got}", "expected = 'an array'"], "got is not None"
    if target is None:
        before = f"arrays[{recipe.inputs[fault.path].name!r}]"
        lines = [f"got = {got}", f"expected = {f'from_bfloat16({before})' if is_bfloat16 else before}  # unchanged"]
        return lines, "np.array_equal(got, expected, equal_nan=True)"
    precision = dtypes.coarsest([fault.brief.precision, target.dtype])
    if value is None:
        rtol, atol = _envelope(target, max(TOLERANCES[precision or "float32"], FLOAT32_ATTRIBUTE), 1.0, precision)
        return [f"got = {got}", _expected(fault, target.value, rtol)], f"got is not None and {_close(rtol, atol)}"
    precision = precision or dtypes.precision(value.dtype.name)
    return _compared(fault, got, value, target, precision)


def _compared(fault: Fault, got: str, value: Array, target: Target, precision: str | None) -> tuple[list[str], str]:
    """Never stricter than the run, so that the script passes wherever the cell would."""
    ambient = 1.0 if fault.is_gradient else fault.brief.input_scale
    is_exact = precision is None or not dtypes.is_inexact(value)
    tolerance = 0.0 if is_exact else TOLERANCES[precision or ""]
    if (
        precision == "float64"
        and not is_exact
        and deviation(value, target, precision, ambient, FLOAT32_ATTRIBUTE).wrong
    ):
        tolerance = FLOAT32_ATTRIBUTE
    worst = deviation(value, target, precision, ambient, tolerance)
    rtol, atol = _envelope(target, tolerance, ambient, precision)
    is_caught = is_exact or not np.isclose(worst.got, worst.want, rtol, atol, equal_nan=True)
    if not is_caught and 1 < worst.ratio < MAX_RATIO:  # one tolerance for all elements would hide it
        rtol, atol = 0.0, abs(worst.got - worst.want) / math.sqrt(worst.ratio)
    holds = "np.array_equal(got, expected)" if is_exact else _close(rtol, atol)
    if is_caught and target.directions is None and value.size <= MAX_LITERAL:
        return [f"got = {got}", _expected(fault, target.value, tolerance)], holds
    if target.directions is None:
        index = ", ".join(map(str, worst.index)) or "()"
        lines = [f"got = {got}[{index}]  # the worst element; {worst.wrong} of {worst.total} are wrong"]
    else:
        lines = [
            f"direction = {array_text(target.directions[worst.index])}",
            f"got = np.vdot(direction, {got}).real  # the gradient along one direction",
        ]
    return [*lines, _expected(fault, np.asarray(target.value[worst.index]), tolerance)], holds


def _envelope(target: Target, tolerance: float, ambient: float, precision: str | None) -> tuple[float, float]:
    if not tolerance:
        return 0.0, 0.0
    size = np.abs(target.value[np.isfinite(target.value)]).astype(np.float64)
    peak = float(size.max(initial=0))
    scale = peak * float(np.sqrt(np.mean(np.square(size / peak)))) if peak > 1e-8 * ambient else ambient
    floor = 2e-7 if precision == "float16" else 0.0
    return tolerance, tolerance * scale + float(np.max(target.slack)) + floor


def _expected(fault: Fault, value: Array, tolerance: float) -> str:
    source = fault.expectation.source if fault.expectation else ""
    digits = 3 - math.floor(math.log10(tolerance)) if tolerance else None
    origin = "from a reference implementation" if source == "reference" else f"what {source} mode gives"
    text = array_text(value, digits) if value.ndim else number_text(value[()], digits)
    return f"expected = {text}  # {origin}"


def _close(rtol: float, atol: float) -> str:
    return f"np.allclose(got, expected, rtol={_rounded_up(rtol)}, atol={_rounded_up(atol)}, equal_nan=True)"


def _rounded_up(value: float) -> str:
    text = f"{value:.2g}"
    return text if float(text) >= value else f"{value * 1.05:.2g}"
