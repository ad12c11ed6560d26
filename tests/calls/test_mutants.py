"""The benchmark's mutants and its count of options, and changes to Paddle that a default run must catch."""

import functools
import textwrap

import pytest

from benchmarks import mutants, options
from benchmarks.planting import DTYPE, FORM, GRADIENT, ONE_PERCENT, OPTION, Mutant
from pirmatrix._cases.selection import select
from pirmatrix._data.results import Selection
from support import RELEASE

pytestmark = pytest.mark.skipif(RELEASE != "3.3.1", reason="these are 3.3.1's APIs")

PRELUDE = """
import functools, paddle
from paddle.framework import in_pir_mode
from paddle.nn import functional

def change(*holders, name):
    def apply(wrong):
        for holder in holders:
            def wrapped(right):
                return functools.wraps(right)(lambda *given, **named: wrong(right, *given, **named))
            setattr(holder, name, wrapped(getattr(holder, name)))
    return apply
"""
# By the name that is run and the row that is changed. Other rows would only show that they no longer agree with it.
CHANGES = {
    ("paddle.nn.functional.leaky_relu", "paddle.nn.functional.leaky_relu"): """
        @change(functional, name="leaky_relu")
        def _(right, x, *given, **named):
            return right(x) if in_pir_mode() else right(x, *given, **named)
    """,
    ("paddle.nn.functional.mse_loss", "paddle.nn.functional.mse_loss"): """
        @change(functional, name="mse_loss")
        def _(right, input, label, reduction="mean"):
            return right(input, label, "mean" if reduction == "sum" else reduction)
    """,
    ("paddle.cumsum", "paddle.cumsum"): """
        @change(paddle, name="cumsum")
        def _(right, x, axis=None, dtype=None, **named):
            return right(x, axis, dtype or ("int32" if x.dtype.name == "INT32" else None), **named)
    """,
    ("paddle.trace", "paddle.trace"): """
        @change(paddle, name="trace")
        def _(right, x, offset=0, *given, **named):
            return right(x, 0 if x.dtype.name in ("FP16", "FLOAT16") else offset, *given, **named)
    """,
    ("paddle.clip", "paddle.Tensor.clip_"): """
        @change(paddle.Tensor, paddle.pir.Value, name="clip_")
        def _(right, x, min=None, max=None):
            return right(x, min)
    """,
    ("paddle.pow", "paddle.Tensor.__rpow__"): """
        @change(paddle.pir.Value, name="__rpow__")
        def _(right, x, base):
            return x**base if isinstance(base, float) else right(x, base)
    """,
}


@pytest.fixture(scope="module")
def bench():
    with mutants.bench() as started:
        yield started


@pytest.mark.parametrize(
    ("mutant", "shown_as"),
    [
        (Mutant(OPTION, "paddle.tril", "diagonal"), "-pir]: passed, now mismatch"),
        (Mutant(OPTION, "paddle.nn.Softmax", "axis"), "-pir]: passed, now mismatch"),
        (Mutant(DTYPE, "paddle.tril", "int32"), "-int32-dynamic]: passed, now mismatch (value)"),
        (Mutant(FORM, "paddle.Tensor.__rsub__"), "passed, now mismatch (value)"),
        (Mutant(FORM, "paddle.tril_", "diagonal"), "passed, now mismatch"),
        (Mutant(GRADIENT, "paddle.tril", "x"), "passed, now mismatch (missing-grad)"),
        (Mutant(ONE_PERCENT, "paddle.tril"), "-dynamic]: passed, now mismatch (value)"),
        (Mutant(ONE_PERCENT, "paddle.poisson"), "[certain-float32-dynamic]"),
        (Mutant(ONE_PERCENT, "paddle.distribution.Exponential"), "passed, now mismatch"),
        (Mutant(ONE_PERCENT, "paddle.autograd.hessian"), "passed, now mismatch (value)"),
        (Mutant(GRADIENT, "paddle.nn.HSigmoidLoss", "input"), "has gained a finding"),
    ],
    ids=str,
)
def test_each_kind_of_mutant_is_planted_and_caught(bench, mutant, shown_as):
    assert bench.changes_something(mutant)
    assert shown_as in bench.catch(mutant)


def test_a_mutant_outlives_its_worker(bench):
    bench.mutated.supervisor.plant(Mutant(ONE_PERCENT, "paddle.tril").plant)
    bench.mutated.supervisor.retire_worker()
    assert all(cell.failed for cell in bench.mutated.judge_in_two_modes(bench.plain_jobs("paddle.tril")[0]))


@pytest.mark.parametrize(
    "mutant", [Mutant(ONE_PERCENT, "paddle.isnan"), Mutant(GRADIENT, "paddle.isnan", "x")], ids=str
)
def test_a_mutant_that_changes_nothing_is_dropped_and_would_not_be_caught(bench, mutant):
    assert not bench.changes_something(mutant)
    assert bench.catch(mutant) == ""


def test_a_mutant_of_an_api_with_no_calls_is_missed(bench):
    mutant = Mutant(ONE_PERCENT, "paddle.get_flags")
    assert bench.changes_something(mutant)
    assert bench.catch(mutant) == ""


@pytest.mark.slow
def test_an_option_that_changes_the_result_has_an_effect():
    assert options.verdicts(["paddle.tril"]) == {("paddle.tril", "diagonal"): options.EFFECTIVE}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "row"), CHANGES)
def test_a_default_run_catches_a_change_that_once_passed_the_gate(bench, name, row):
    jobs = [job for job in select(Selection(ops=[name])).jobs if job.op == row]
    try:
        found = bench.first_regression(functools.partial(exec, PRELUDE + textwrap.dedent(CHANGES[name, row]), {}), jobs)
    finally:
        bench.mutated.supervisor.retire_worker()  # such a change cannot be undone
    assert "passed, now mismatch" in found
