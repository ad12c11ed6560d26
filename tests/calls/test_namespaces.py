"""APIs that one call on dense tensors cannot test: sparse ones, classes, and those of static modes alone."""

import subprocess
import sys

import pytest

from pirmatrix._cases.apis.lookup import all_records
from pirmatrix._cases.call_syntax import BadCall, parse
from pirmatrix._cases.calls.caller import case_of_line
from pirmatrix._cases.calls.policy import admit
from pirmatrix._cases.catalogue.entries import catalogue_jobs
from support import RELEASE, judged, pirmatrix, run

on_the_default_build = pytest.mark.skipif(RELEASE != "3.3.1", reason="this is how 3.3.1 behaves")
WITH_USAGE = [name for name, record in all_records().items() if record.usage]


@on_the_default_build
def test_a_sparse_gradient_is_checked_where_a_mode_can_take_it():
    done = judged('paddle.sparse.nn.functional.relu(Tensor([3, 4],"float32"))')
    eager, legacy, pir = done.cells("paddle.sparse.nn.functional.relu")
    assert (eager["backward"], eager["judges"]) == ("pass", ["numpy", "differences"])
    assert (legacy["forward"], legacy["backward"], legacy["causes"][0]) == ("pass", "blocked", "no-legacy-op")
    assert (pir["forward"], pir["backward"]) == ("pass", "blocked")
    assert done.verdict("paddle.sparse.nn.functional.relu") == ("blocked", ["no-pir-grad"])


def test_a_call_list_cannot_construct_a_class():
    for name in WITH_USAGE:
        if name.rpartition(".")[2][0].isupper():
            with pytest.raises(BadCall, match="not among the public tensor APIs"):
                admit(parse(catalogue_jobs(name)[0].maker.line))


def test_a_listed_call_is_not_judged_by_the_counterpart_of_a_usage():
    case = case_of_line('paddle.nn.utils.clip_grad_value_([Tensor([2],"float32")], 0.5)', "key")
    assert case.callee.counterpart is None


@on_the_default_build
def test_a_static_function_has_the_same_parameters_in_both_static_modes():
    done = judged("paddle.static.nn.fc", cases=["options"], dtypes=["float32"])
    cells = done.cells("paddle.static.nn.fc")
    assert [(it["mode"], it["outcome"]) for it in cells] == [("legacy", "pass"), ("pir", "pass")]
    assert all("numpy" in it["judges"] for it in cells)


@on_the_default_build
def test_explain_writes_a_script_for_a_class(tmp_path):
    api = "paddle.distribution.Categorical"
    done = run(tmp_path, api, "--case=density", "--dtype=float32", "--modes=dynamic", "-n1")
    assert done.outcomes(api) == ["mismatch"]
    pirmatrix("explain", f"{api}[density-float32-dynamic]", "--results", done.path, "--out", tmp_path / "fault.py")
    script = subprocess.run([sys.executable, tmp_path / "fault.py"], capture_output=True, text=True)
    assert "AssertionError" in script.stderr
    assert "import pirmatrix" not in (tmp_path / "fault.py").read_text()
