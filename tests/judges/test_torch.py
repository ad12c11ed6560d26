"""`--against torch`, as users run it."""

import os
import subprocess
import sys

import pytest

from support import RELEASE, judged, needs_torch, pirmatrix, refusal, run, write

AGREEING = [
    'paddle.nn.functional.linear(Tensor([4, 2],"float64"), Tensor([2, 2],"float64"))',
    'paddle.median(Tensor([6],"float64"))',
    'paddle.Tensor.sum(Tensor([2, 3, 2],"float32"), axis=list[0,2], keepdim=True)',
    'paddle.Tensor.__rsub__(Tensor([5],"float32"), 2.5)',
    'paddle.multiply(Tensor([3],"complex128"), Tensor([3],"complex128"))',
    'paddle.cast(Tensor([7],"float64"), "float32")',
    'paddle.reshape(Tensor([2, 6],"float32"), list[0,3,-1])',
    'paddle.split(Tensor([6, 2],"float32"), 3)',
    'paddle.topk(Tensor([2, 5],"float64"), 2)',
    'paddle.nn.functional.conv2d(Tensor([1, 5, 5, 2],"float32"), Tensor([3, 2, 2, 2],"float32"), data_format="NHWC")',
]
SKIPPED = {
    'paddle.bernoulli(Tensor([4],"float32"))': "no mapping for paddle.bernoulli",
    'paddle.nn.functional.dropout(Tensor([4],"float32"))': "no mapping for a random draw",
    'paddle.scale(Tensor([4],"float32"), 2.0, act="tanh")': "no mapping for this value of `act`",
    'paddle.mean(Tensor([4],"int64"))': "in PyTorch the call raises",
}
NO_GRADIENT = 'paddle.diag_embed(Tensor([3, 2],"float64"))'
OPS = """
    from pirmatrix import Op

    def inputs(rng):
        return {"x": rng.normal(size=(3, 4)), "y": rng.normal(size=(4, 3))}

    def call(paddle, x, y):
        return paddle.tanh(x @ y).transpose([1, 0]) * 2, x[:, 1:].max(axis=1)

    op = Op("mixed", inputs, call, grad=("x", "y"))
"""


def against_torch(lines, **selected):
    return judged(*lines, against=("torch",), modes=("dynamic",), **selected)


def cell_of(ran, line):
    (cell,) = [it for it in ran.results["cells"] if it["call"].partition("(")[0] == line.partition("(")[0]]
    return cell


@pytest.fixture(scope="module")
def ran():
    return against_torch([*AGREEING, *SKIPPED, NO_GRADIENT])


@needs_torch
@pytest.mark.parametrize("line", AGREEING)
def test_a_difference_by_design_is_translated(ran, line):
    cell = cell_of(ran, line)
    assert (cell["outcome"], "torch" in cell["judges"]) == ("pass", True), cell


@needs_torch
@pytest.mark.parametrize("line", SKIPPED)
def test_the_cell_says_why_pytorch_did_not_judge(ran, line):
    assert cell_of(ran, line)["not_judged"]["torch"].startswith(SKIPPED[line])


@needs_torch
@pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of this release")
def test_a_gradient_that_no_mode_has_is_found(ran):
    findings = cell_of(ran, NO_GRADIENT)["findings"]
    assert [(it["kind"], it["judge"]) for it in findings] == [("missing-grad", "torch")]


@needs_torch
@pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of this release")
def test_ties_are_no_fault_and_a_lost_nan_is():
    names = "max", "argsort", "nn.functional.relu"
    ran = against_torch([f'paddle.{name}(Tensor([3, 4],"float64"))' for name in names], vary=["values"])
    (failed,) = [it for it in ran.results["cells"] if it["outcome"] != "pass"]
    assert "relu" in failed["call"] and failed["case"].endswith(".nan")


@needs_torch
@pytest.mark.parametrize(
    "line",
    [
        'paddle.sparse.add(Tensor([2, 3],"float32"), Tensor([3],"float32"))',
        'paddle.add(Tensor([3],"float32"), Tensor([3],"int32"))',
    ],
)
def test_a_refusal_that_paddle_documents_is_no_fault(line):
    assert cell_of(against_torch([line]), line)["outcome"] == "blocked"


@needs_torch
def test_a_call_that_only_pytorch_accepts_is_a_fault(tmp_path):
    source = """
        from pirmatrix import Op

        def call(paddle, x):
            return paddle.reshape(x, [4 if type(x).__module__.startswith("paddle") else 3, -1])

        op = Op("refused", lambda rng: {"x": rng.normal(size=6)}, call)
    """
    done = run(tmp_path, "--ops", write(tmp_path / "refused.py", source), "--against", "torch", "--modes", "pir")
    assert (done.ops["refused"]["status"], "PyTorch accepts the call" in done.message("refused")) == ("diverged", True)


@needs_torch
def test_an_op_with_no_reference_is_judged(tmp_path):
    write(tmp_path / "mixed.py", OPS)
    cells = run(tmp_path, "--ops", "mixed.py", "--against", "torch", "--modes", "dynamic,pir").cells("mixed")
    assert cells
    for cell in cells:
        assert (cell["outcome"], "torch" in cell["judges"], cell["compared"]["gradients"]) == ("pass", True, 2)


def test_without_pytorch_there_is_one_message(tmp_path):
    write(tmp_path / "hidden" / "torch.py", "raise ModuleNotFoundError(name='torch')")
    write(tmp_path / "calls.txt", NO_GRADIENT)
    path = os.pathsep.join([str(tmp_path / "hidden"), *filter(None, [os.environ.get("PYTHONPATH")])])
    process = pirmatrix("run", "--calls", "calls.txt", "--against", "torch", cwd=tmp_path, env={"PYTHONPATH": path})
    assert refusal(process).count("Install its CPU build") == 1


def test_the_process_that_judges_does_not_load_pytorch():
    code = "import sys, pirmatrix._cli, pirmatrix._judging.cells; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
