"""The modes that run only when asked for."""

import pytest

from support import RELEASE, SPECIMENS, judged, on_latest, pirmatrix, run, write

OPS = SPECIMENS / "further_modes.py"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return run(tmp_path_factory.mktemp("modes"), "--ops", OPS, "--modes", "legacy,pir,translated,to_static", "-n", "1")


@pytest.mark.per_build
@pytest.mark.parametrize("mode", ["translated", "to_static"])
def test_right_code_passes_and_wrong_code_does_not(done, mode):
    cell = done.cell("right", mode)
    assert (cell["forward"], cell["backward"], cell["evidence"]) == ("pass", "pass", "kernel")
    assert done.kinds("wrong_in_a_graph", mode) == {"value", "grad"}


@pytest.mark.per_build
def test_translated_is_neither_legacy_nor_pir(done):
    assert [cell["forward"] for cell in done.cells("wrong_when_translated")] == ["pass", "pass", "mismatch", "pass"]
    assert "translated" in done.ops["wrong_when_translated"]["faulty_modes"]


@pytest.mark.per_build
def test_sot_passes_only_if_a_graph_ran():
    done = judged(
        'paddle.tanh(Tensor([2, 3],"float32"), )', 'paddle.Tensor.numpy(Tensor([2],"float32"), )', modes=("sot",)
    )
    cell = done.cell("paddle.tanh", "sot")
    assert (cell["forward"], cell["backward"], "tanh" in cell["graph"]) == ("pass", "pass", True)
    assert done.outcomes("paddle.Tensor.numpy") == ["not-run"]


@pytest.mark.skipif(RELEASE != "3.3.1", reason="earlier releases differ in their control flow")
def test_to_static_rewrites_the_call(done):
    assert done.cell("branches_on_a_value", "pir")["causes"] == ["no-pir-api"]
    cell = done.cell("branches_on_a_value", "to_static")
    assert (cell["outcome"], "if" in cell["graph"]) == ("pass", True)


@pytest.mark.parametrize(
    "cell",
    [
        "wrong_when_translated[default-float64-translated]",
        *(f"wrong_in_a_graph[default-float64-{mode}]" for mode in ("to_static", "saved", "predictor", "prim")),
    ],
)
@pytest.mark.slow
def test_their_faults_get_scripts(tmp_path, cell):
    shown = pirmatrix("explain", cell, "--ops", OPS, "--device", "cpu", cwd=tmp_path)
    assert "it shows the fault" in shown.stdout, shown.stdout + shown.stderr


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    lines = ['paddle.nn.functional.gelu(Tensor([2, 3],"float32"), )', 'paddle.argmax(Tensor([2, 3],"float32"), )']
    lines += ['paddle.real(Tensor([4],"complex64"), )', 'paddle.fft.rfft(Tensor([4],"float32"), )']
    options = "--ops", OPS, *(f"--call={line}" for line in lines), "--modes", "saved,predictor,prim", "-n", "1"
    return run(tmp_path_factory.mktemp("deployed"), "right", "wrong_in_a_graph", "paddle.*", *options)


@pytest.mark.per_build
@pytest.mark.parametrize("mode", ["saved", "predictor"])
def test_a_deployed_call_has_its_forward_judged(deployed, mode):
    if (RELEASE, mode) == ("3.0.0", "predictor"):  # which needs a file of parameters
        assert deployed.cell("right", mode)["causes"] == ["unsuited-mode"]
        return
    for op in ("right", "paddle.argmax"):
        cell = deployed.cell(op, mode)
        assert (cell["forward"], cell["evidence"]) == ("pass", "kernel")
    assert deployed.kinds("wrong_in_a_graph", mode) - {"grad", "missing-grad"} == {"value"}


def test_a_saved_call_has_a_backward_and_the_predictor_has_none(deployed):
    assert [deployed.cell("right", mode).get("backward") for mode in ("saved", "predictor")] == ["pass", None]
    assert "grad" in deployed.kinds("wrong_in_a_graph", "saved")


@pytest.mark.parametrize("op", ["paddle.real", "paddle.fft.rfft"])
def test_complex_numbers_do_not_suit_the_predictor(deployed, op):
    assert deployed.cell(op, "saved")["outcome"] == "pass"
    assert deployed.cell(op, "predictor")["causes"] == ["unsuited-mode"]


def test_prim_shows_that_it_decomposed_the_call(deployed):
    gelu = deployed.cell("paddle.nn.functional.gelu", "prim")
    assert (gelu["outcome"], gelu["backward"], "erf" in gelu["graph"]) == ("pass", "pass", True)
    assert "gelu" not in gelu["graph"]
    assert deployed.cell("paddle.argmax", "prim")["causes"] == ["not-decomposed"]
    assert deployed.kinds("wrong_in_a_graph", "prim") == {"value", "grad"}


GRAPH_BELOW_PYTHON = """
    import numpy as np
    from pirmatrix import Op

    def sine(x):
        return x.sin()

    def left_to_python(paddle, x):
        match 1:  # which SOT cannot read
            case int():
                return sine(x)

    inputs = lambda rng: {"x": rng.normal(size=3)}
    ops = [Op(f"sine_{it}", inputs, left_to_python, lambda x: np.sin(x), grad="x") for it in range(8)]
"""


@on_latest
def test_sot_makes_its_graphs_whatever_the_worker_has_run_before(tmp_path):
    done = run(tmp_path, "--ops", write(tmp_path / "ops.py", GRAPH_BELOW_PYTHON), "--modes", "sot", "-n1")
    assert [(cell["outcome"], cell["backward"]) for cell in done.results["cells"]] == [("pass", "pass")] * 8


def test_sot_converts_a_call_that_it_gives_up_on_only_the_first_time(tmp_path):
    done = run(tmp_path, "--ops", SPECIMENS / "first_call.py", "--modes", "sot", "-n1")
    assert done.cell("cached", "sot")["outcome"] == "pass"


@on_latest
def test_programs_that_sot_leaves_to_python_do_not_change_a_later_one(tmp_path):
    names = [f"program.{it}" for it in ("gradient_hook", "nested_loops", "no_grad_block", "py_layer_with_two_results")]
    done = run(tmp_path, *names, "--modes", "sot", "-n1")
    assert [done.cell(it, "sot")["outcome"] for it in names] == ["not-run"] * 3 + ["pass"]
