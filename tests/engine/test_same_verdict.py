"""A verdict follows from the call: not from the modes that are reported, nor from how the call was written down."""

import itertools
import random

import pytest

from pirmatrix._cases.calls.caller import CallLine
from pirmatrix._cases.case_files import CaseTable
from pirmatrix._cases.op_cases import OpCase
from pirmatrix._data.modes import MODES
from pirmatrix._data.plan import Job, Settings
from pirmatrix._judging.status import verdicts
from pirmatrix._run.job_runner import JobRunner
from support import write

# Each as a line and as the body of an op. They pass, fail, draw, are refused, or are for dynamic mode only.
CALLS = {
    "tanh({x})": "paddle.tanh(x)",
    "flatten({x})": "paddle.flatten(x)",
    "unique({x})": "paddle.unique(x)",
    "zeros_like({x})": "paddle.zeros_like(x)",
    "empty_like({x})": "paddle.empty_like(x)",
    "bernoulli({x})": "paddle.bernoulli(x)",
    "linalg.slogdet({x})": "paddle.linalg.slogdet(x)",
    "reshape({x}, list[7,])": "paddle.reshape(x, [7])",
    "reshpae({x}, list[4,])": "paddle.reshpae(x, [4])",
    "not_there({x})": "paddle.not_there(x)",
    "as_strided({x}, list[2,], list[1,])": "paddle.as_strided(x, [2], [1])",
    "Tensor.tolist({x})": "x.tolist()",
    "Tensor.numpy({x})": "x.numpy()",
    "Tensor.item({x}, 0)": "x.item(0)",
    "Tensor.zero_({x})": "x.zero_()",
    "Tensor.scale_({x}, 2.0)": "x.scale_(2.0)",
}
DTYPES = ("float32", "float64", "float16", "complex64", "int8", "int64")
OP_FILE = """
import numpy as np
from pirmatrix import Op

def inputs(rng, dtype):
    return {{"x": (rng.uniform(0.1, 0.9, (2, 2)) * (9 if "int" in dtype else 1)).astype(dtype)}}

ops = [{ops}]
"""


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    ops = (
        f"Op('op{index}', inputs, lambda paddle, x: {body}, grad='x', inplace={'x' if '_(' in body else ()!r})"
        for index, body in enumerate(CALLS.values())
    )
    file = write(tmp_path_factory.mktemp("same") / "ops.py", OP_FILE.format(ops=",\n".join(ops)))
    runner = JobRunner(Settings(device="cpu", op_files={f"op{index}": str(file) for index in range(len(CALLS))}))
    runner.start()
    yield runner
    runner.close()


def line_jobs(line):
    lines = {dtype: "paddle." + line.format(x=f'Tensor([2, 2],"{dtype}")') for dtype in DTYPES}
    return [Job("line", dtype, dtype, CallLine(text)) for dtype, text in lines.items()]


def cells_of(runner, jobs, modes):
    runner.settings = Settings(modes, device="cpu", op_files=runner.settings.op_files)
    return [runner.run(job) for job in jobs]


def status(cells_by_job):
    (verdict,) = verdicts(itertools.chain(*cells_by_job), "cpu")
    return verdict.status, verdict.causes, verdict.gaps


@pytest.mark.parametrize("line", CALLS)
def test_an_op_and_the_same_call_as_a_line_get_the_same_verdict(runner, line):
    name, modes = f"op{list(CALLS).index(line)}", ("dynamic", "legacy", "pir")
    as_op = cells_of(runner, [Job(name, it, it, OpCase(name, CaseTable(it, {}, DTYPES))) for it in DTYPES], modes)
    as_line = cells_of(runner, line_jobs(line), modes)
    for one, other in zip(as_op, as_line, strict=True):
        assert status([one]) == status([other]), one[0].dtype
    assert status(as_op) == status(as_line)


@pytest.mark.parametrize("line", CALLS)
def test_a_status_does_not_depend_on_the_other_modes_that_are_reported(runner, line):
    rng, others = random.Random(line), [mode for mode in MODES if mode != "pir"]
    selections = [("pir",), ("dynamic", "legacy", "pir"), (*rng.sample(others, 2), "pir")]
    alone, *rest = (status(cells_of(runner, line_jobs(line), modes)) for modes in selections)
    assert rest == [alone, alone]


def test_a_fault_of_our_own_costs_one_job_and_is_not_paddles(runner, monkeypatch):
    monkeypatch.setattr("pirmatrix._judging.compare.check_trial", lambda _: 1 / 0)
    assert status(cells_of(runner, line_jobs("tanh({x})")[:1], ("pir",))) == ("unverified", ["internal-error"], [])


def test_a_dtype_that_dynamic_mode_alone_can_run_blocks_with_pir_alone_reported(runner):
    assert status(cells_of(runner, line_jobs("flatten({x})"), ("pir",)))[0] == "blocked"
