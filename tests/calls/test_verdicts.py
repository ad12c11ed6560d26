"""Listed calls on real Paddle: what is compared, what is excused, and what is not."""

import re
import subprocess
import sys

import pytest

from support import RELEASE, pirmatrix, refusal, run, write

CALLS = """
    paddle.tanh(Tensor([2, 3],"float32"), )
    paddle.tanh(Tensor([2, 3],"float32"), 1, 2, 3, 4, )
    paddle.Tensor.__getitem__(Tensor([4, 3],"float64"), tuple(slice(1,None,None),0,), )
    paddle.gather(Tensor([5, 3],"float32"), Tensor([4],"int64"), axis=0, )
    paddle.linalg.cholesky(Tensor([4, 4],"float64"), )
    paddle.linalg.svd(Tensor([4, 3],"float64"), )
    paddle.zeros_like(Tensor([2],"float32"), dtype=Dtype(float64), )
    paddle.nn.functional.embedding(Tensor([4],"int64"), Tensor([9, 2],"float32"), sparse=True, )
    paddle.matmul(Tensor([2, 3],"float32"), Tensor([4, 5],"float32"), )
    this is no call
    paddle.empty(list[50,], "float32", )
    paddle.rand(list[50,], )
    paddle.nn.functional.dropout(Tensor([50],"float32"), 0.5, )
    paddle.Tensor.tolist(Tensor([2],"int64"), )
    paddle.Tensor.item(Tensor([1, 1],"float32"), )
    paddle.Tensor.zero_(Tensor([2],"float32"), )
    paddle.no_such_function(Tensor([2],"float32"), )
    paddle.in_dynamic_mode()
    paddle.outer(Tensor([100000],"float32"), Tensor([100000],"float32"), )
    paddle.signal.stft(Tensor([64],"float32"), n_fft=16, )
    paddle.equal_all(Tensor([2],"float32"), Tensor([2],"float32"), )
"""
on_the_default_build = pytest.mark.skipif(RELEASE != "3.3.1", reason="the fault is that release's")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    return run(folder, "--calls", write(folder / "calls.txt", CALLS).name, "-n", "1")


@pytest.mark.parametrize("api", ["Tensor.__getitem__", "gather", "linalg.cholesky", "linalg.svd"])
def test_outputs_and_gradients_are_compared_with_dynamic_mode(done, api):
    cell = done.cell(f"paddle.{api}")
    assert (cell["forward"], cell["backward"], cell["against"]) == ("pass", "pass", "dynamic")
    assert any(subject.startswith("gradient of") for subject in cell["errors"])
    assert done.verdict(f"paddle.{api}") == ("migrated", [])


def test_the_results_say_that_there_was_no_reference(done):
    assert {op["has_reference"] for op in done.ops.values()} == {False}
    assert re.search(r"paddle.rand +migrated +only the modes agree", done.process.stdout)


def test_a_bad_line_is_reported_and_the_run_succeeds(done):
    assert done.process.returncode == 0
    assert "calls.txt:11:" in done.process.stderr
    assert [line["line"] for line in done.results["refused"]] == [11]


def test_an_api_with_no_gradient_lacks_none(done):
    assert done.verdict("paddle.zeros_like") == ("migrated", [])
    assert "backward" not in done.cell("paddle.zeros_like")


def test_a_gradient_of_some_rows_is_read_whole(done):
    assert done.outcomes("paddle.nn.functional.embedding") == ["pass"] * 3


def test_a_call_that_every_mode_rejects_is_no_fault_and_no_evidence(done):
    assert {(cell["outcome"], *cell["causes"]) for cell in done.cells("paddle.matmul")} == {("blocked", "rejected")}
    assert done.verdict("paddle.matmul") == ("unverified", ["rejected"])
    assert done.verdict("paddle.tanh") == ("migrated", [])


@pytest.mark.parametrize("api", ["rand", "nn.functional.dropout"])
def test_a_draw_is_no_mismatch(done, api):
    assert done.cell(f"paddle.{api}")["outcome"] == "pass"


def test_a_pass_that_left_something_unchecked_is_not_migrated(done):
    assert done.cell("paddle.empty")["outcome"] == "pass"
    assert done.verdict("paddle.empty") == ("unverified", ["uninitialised"])


@pytest.mark.parametrize("method", ["tolist", "item", "zero_"])
def test_dynamic_only_apis(done, method):
    assert done.cell(f"paddle.Tensor.{method}", "dynamic")["outcome"] == "pass"
    assert done.verdict(f"paddle.Tensor.{method}") == ("blocked", ["dynamic-only"])


def test_what_is_not_there_not_a_tensor_function_or_too_large(done):
    assert done.verdict("paddle.no_such_function") == ("absent", ["no-api"])
    assert done.verdict("paddle.in_dynamic_mode") == ("unverified", ["not-a-tensor-api"])
    assert done.verdict("paddle.outer") == ("unverified", ["too-large"])


@on_the_default_build
def test_real_faults_are_found(done):
    assert done.kinds("paddle.signal.stft") == {"shape"}
    assert done.kinds("paddle.equal_all") == {"declared-dtype"}
    assert {done.ops[name]["status"] for name in ("paddle.signal.stft", "paddle.equal_all")} == {"diverged"}


@on_the_default_build
def test_explain_takes_the_call_from_the_results_and_writes_a_script(done):
    cell, folder = done.cell("paddle.signal.stft"), done.path.parent
    shown = pirmatrix("explain", "{op}[{case}-{dtype}-{mode}]".format(**cell), "--out", "fault.py", cwd=folder)
    assert "it shows the fault" in shown.stdout, shown.stdout + shown.stderr
    assert "return paddle.signal.stft(x, n_fft=16)" in (folder / "fault.py").read_text()
    assert (
        "AssertionError"
        in subprocess.run([sys.executable, "fault.py"], cwd=folder, capture_output=True).stderr.decode()
    )


def test_explain_checks_a_stored_call_as_it_does_a_listed_one(done, tmp_path):
    edited = done.path.read_text().replace('"paddle.rand(list[50,], )"', '"paddle.save(1, \\"x\\")"')
    write(tmp_path / "results.json", edited)
    cell_id = "{op}[{case}-{dtype}-{mode}]".format(**done.cell("paddle.rand"))
    assert "not among the public tensor APIs" in refusal(pirmatrix("explain", cell_id, cwd=tmp_path))


def test_a_list_with_no_usable_line_is_refused(tmp_path):
    write(tmp_path / "calls.txt", "print(1)\n")
    assert "no call to run" in refusal(pirmatrix("run", "--calls", "calls.txt", cwd=tmp_path))


@on_the_default_build
@pytest.mark.parametrize("name", ["terminal", "markdown", "junit"])
def test_a_report_shows_the_failing_line(done, name):
    assert "paddle.signal.stft(Tensor([64]," in pirmatrix("report", done.path, "--format", name, "-v").stdout


def test_the_gate_tells_of_a_refused_line(done):
    gated = pirmatrix("gate", done.path, "--baseline", done.path)
    assert "Not run: 1 line of the calls, such as calls.txt:11" in gated.stdout
