"""Each kind of script fails while its fault is there, and passes once it is fixed, with no pirmatrix to import."""

import os
import subprocess
import sys

import pytest

from pirmatrix._cases.selection import select
from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Selection
from pirmatrix._explain.lookup import as_derived, find_job
from pirmatrix._explain.rerun import Rerun
from pirmatrix._explain.smallest import smallest
from pirmatrix._explain.syntax_trees import Unquotable
from pirmatrix._run.job_runner import JobRunner
from support import ROOT, write

OPS = (str(ROOT / "tests" / "explain" / "fixable"),)
# One interpreter runs every script both ways, each in a fork, since importing Paddle is most of the cost.
DRIVER = """
import os, sys, zlib
sys.modules.update(dict.fromkeys(["pirmatrix", "pirmatrix_ops", "autograd", "ml_dtypes"]))
import paddle
while folder := sys.stdin.readline().strip():
    statuses = []
    for fixed in ("", "1"):
        if not (pid := os.fork()):
            os.chdir(folder)
            for stream in 1, 2:
                os.dup2(os.open("output", os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
            os.environ["FIXED"] = fixed
            try:
                exec(open("script.py").read(), {"__name__": "__main__"})
            except BaseException:
                try:
                    sys.excepthook(*sys.exc_info())
                except SystemExit as exit:
                    os._exit(exit.code)
            os._exit(0)
        statuses.append(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    print(*statuses)
"""


@pytest.fixture(scope="module")
def driver():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-uc", DRIVER], env=os.environ | {"OMP_NUM_THREADS": "1"}, **pipes
    ) as process:
        yield process


@pytest.fixture(scope="module")
def runner():
    runner = JobRunner(Settings(device="cpu", timeout=3, op_files=select(Selection(ops_paths=list(OPS))).op_files))
    runner.start()
    yield runner
    runner.close()


def rerun_of(runner, cell):
    found = find_job(cell, Selection(ops_paths=list(OPS)), None, ROOT / "no such file")
    return Rerun(runner, as_derived(found, cell, runner.derivations), found.mode)


@pytest.mark.parametrize(
    ("cell", "kind", "sign"),
    [
        pytest.param("value[default-float32-legacy]", "value", "out: wrong value", marks=pytest.mark.per_build),
        pytest.param("second_grad[default-float64-pir]", "grad", "of xs[1]: wrong value", marks=pytest.mark.per_build),
        ("repeated[default-float32-pir]", "grad", "gradient of x: wrong value"),
        ("unjudged[default-float32-pir]", "value", "out: wrong value"),
        ("among_huge[default-float32-dynamic]", "value", "out: wrong value"),
        ("projected[default-float64-dynamic]", "grad", "gradient of x: wrong value"),
        ("bfloat16[default-bfloat16-dynamic]", "value", "out: wrong value"),
        ("no_grad[default-float32-legacy]", "missing-grad", "gradient of x: missing"),
        ("shape[default-float32-pir]", "shape", "out: wrong shape"),
        ("dtype[default-float32-legacy]", "dtype", "out: wrong dtype"),
        ("declared_shape[default-float32-legacy]", "declared-shape", "out: wrong declared shape"),
        ("declared_dtype[default-float32-legacy]", "declared-dtype", "out: wrong declared dtype"),
        ("structure[default-float32-pir]", "structure", "the result: wrong structure"),
        ("overwrites[default-float32-dynamic]", "input-changed", "input x: wrong value"),
        ("not_finite[default-float64-pir]", "not-finite", "out: not finite"),
        ("kinked[default-float64-dynamic]", "grad", "gradient of x: wrong value"),
        ("tied[default-float64-dynamic]", "grad", "gradient of x: wrong value"),
        ("strides[default+strided_inputs-float64-dynamic]", "value", "out: wrong value"),
        ("cotangent[default+strided_cotangents-float64-dynamic]", "grad", "gradient of x: wrong value"),
        ("unknown[default+unknown_dim_1-float64-pir]", "value", "out: the modes disagree"),
        ("square[default+second_order-float64-dynamic]", "grad", "gradient of x: wrong value"),
        ("raises[default-float32-pir]", "exception", "coding: nonsense"),
        ("crashes[default-float32-dynamic]", "crash", "status -6"),
        ("hangs[default-float32-dynamic]", "timeout", "Timeout ("),
    ],
)
def test_a_script_fails_until_the_fault_is_fixed(runner, driver, tmp_path, cell, kind, sign):
    rerun = rerun_of(runner, cell)
    assert rerun.fault.finding.kind == kind
    script = write(tmp_path / "script.py", rerun.script()).read_text()
    print(tmp_path, file=driver.stdin, flush=True)
    broken, fixed = driver.stdout.readline().split()
    output = f"status {broken}\n{(tmp_path / 'output').read_text()}"
    assert (broken, fixed) == ("-6" if kind == "crash" else "1", "0"), script + output
    assert sign in output
    assert "got:" in output and ("other:" if "disagree" in sign else "expected:") in output


@pytest.mark.parametrize(
    ("cell", "shapes"),
    [
        ("value[default-float32-legacy]", {"x": (1,)}),
        ("square[default+second_order-float64-dynamic]", {"x": (1, 1)}),
        ("not_finite[default-float64-dynamic]", {"x": (2, 2)}),  # of one element, a NaN may be right
        ("hangs[default-float32-dynamic]", {}),
    ],
)
def test_a_shrunk_case_has_the_same_fault(runner, cell, shapes):
    rerun = rerun_of(runner, cell)
    found = smallest(rerun, 60).rerun
    arrays = found.job.replacement.arrays if found.job.replacement else {}
    assert {path: array.shape for path, array in arrays.items()} == shapes
    assert found.fault.finding.kind == rerun.fault.finding.kind
    assert [it.outcome for it in found.others] == [it.outcome for it in rerun.others]


def test_a_call_that_cannot_be_copied_says_why(runner):
    with pytest.raises(Unquotable, match="it uses SETTINGS, a SimpleNamespace"):
        rerun_of(runner, "opaque[default-float32-dynamic]").script()


@pytest.mark.parametrize("cell", ["value[default-float32-legacy]", "raises[default-float32-pir]"])
@pytest.mark.parametrize("paddle", ["raise ImportError('a broken build')", "# a build that lacks the API"])
def test_a_build_that_cannot_run_a_script_is_skipped_by_git_bisect(runner, tmp_path, cell, paddle):
    write(tmp_path / "paddle.py", paddle)
    script = write(tmp_path / "script.py", rerun_of(runner, cell).script())
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 125
