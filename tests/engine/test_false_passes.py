"""Each way in which a wrong or unchecked result could look like a pass, and the right code that resembles it."""

import pytest
from junitparser import JUnitXml

from pirmatrix._data.errors import misspelt
from support import RELEASE, SPECIMENS, judged, pirmatrix, run, write

pytestmark = pytest.mark.skipif(RELEASE.startswith("2."), reason="several of the calls have no PIR branch in 2.6")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return run(tmp_path_factory.mktemp("false_passes"), "--ops", SPECIMENS / "false_passes.py")


@pytest.mark.parametrize(
    ("op", "kind", "subject"),
    [
        ("state_beside_reference", "input-changed", "input state"),
        ("state_and_no_result", "input-changed", "input state"),
        ("faint_gradient", "grad", "gradient of x"),
        ("faint_gradient_no_reference", "grad", "gradient of x"),
        ("array_in_result", "value", "out[1]"),
        ("text_in_result", "structure", "the result"),
        ("stopped_behind_a_mask", "missing-grad", "gradient of x"),
        ("returns_no_pair", "exception", None),
    ],
)
def test_all_that_a_call_returns_or_overwrites_is_compared(done, op, kind, subject):
    assert [(it["kind"], it.get("subject")) for it in done.cell(op)["findings"]] == [(kind, subject)]
    assert done.verdict(op) == ("diverged", [])


@pytest.mark.parametrize("op", ["gradient_that_cancels", "identity_with_noise", "noise_that_differs"])
def test_rounding_noise_in_place_of_zero_is_a_full_pass(done, op):
    assert done.verdict(f"right_{op}") == ("migrated", [])


def test_a_fault_in_one_dynamic_variant_leaves_the_others_to_judge(done):
    assert done.cell("right_lstm", "dynamic")["causes"][-1] == "partial-backward"
    assert (done.cell("right_lstm")["backward"], done.verdict("right_lstm")) == ("pass", ("migrated", []))


@pytest.mark.parametrize(
    ("op", "cause"), [("only_nan", "only-nan"), ("slack", "ill-conditioned"), ("object_in_result", "opaque-result")]
)
def test_a_pass_that_checked_nothing_says_why_and_is_not_migrated(done, op, cause):
    assert (done.cell(op)["outcome"], done.verdict(op)) == ("pass", ("unverified", [cause]))


def test_the_judging_mode_is_not_checked_by_itself(done):
    cell = done.cell("array_in_result", "dynamic")
    assert (cell["outcome"], cell["causes"], cell["compared"]["elements"]) == ("pass", ["self-compared"], 0)


def test_junit_tells_such_a_pass_from_a_full_one(done):
    (suite,) = JUnitXml.fromstring(pirmatrix("report", done.path, "--format", "junit").stdout.encode())
    names = {case.name for case in suite}
    assert {"only_nan[default-float32-pir] (unchecked: only-nan)", "right_lstm[default-float64-pir]"} <= names


def test_a_missing_backward_is_blamed_on_the_operator_that_lacks_one(done):
    assert done.verdict("no_backward") == ("blocked", ["no-pir-grad"])
    assert done.message("no_backward").endswith("PIR has no backward for nextafter")


def test_an_ops_own_exception_or_misspelling_is_its_bug(done):
    bugs = [name for name in done.ops if name.startswith("bug_")]
    assert len(bugs) == 8
    for name in bugs:
        assert (name, done.verdict(name), done.ops[name].get("faulty_modes")) == (
            name,
            ("unverified", ["op-bug"]),
            None,
        )
    assert "Did you mean softmax?" in done.message("bug_function_name")
    assert done.verdict("option_of_a_later_release") == ("absent", ["no-option"])


@pytest.mark.parametrize(("typed", "meant"), [("tahn", "tanh"), ("tanhh", "tanh"), ("reshap", "reshape")])
def test_a_slip_is_a_misspelling(typed, meant):
    assert misspelt(typed, [meant, "sin"]) == meant


@pytest.mark.parametrize(
    "pair", ["sinc sinh", "isin asin", "short sort", "hstack stack", "addmm_ addmm", "stride strides", "Conv1d Conv1D"]
)
def test_a_name_from_another_release_is_not(pair):
    later, earlier = pair.split()
    assert misspelt(later, [earlier]) is None


def test_a_backward_that_raises_only_with_an_input_frozen_is_a_fault():
    done = judged('paddle.matmul(Tensor([0, 3],"float32"), Tensor([3, 2],"float32"), )')
    assert done.verdict("paddle.matmul") == ("diverged", ["partial-backward"])


@pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of this release")
def test_a_backward_that_always_raises_is_a_fault_and_not_a_rejected_call():
    done = judged('paddle.matmul(Tensor([3, 1, 2, 4],"float64"), Tensor([3, 4, 2],"float64"), )', modes=("dynamic",))
    cell = done.cell("paddle.matmul", "dynamic")
    assert (cell["forward"], cell["backward"]) == ("pass", "error")


def test_a_name_in_grad_that_gets_no_gradient_is_in_the_ops_line(tmp_path):
    source = """
        from pirmatrix import Op
        inputs = lambda rng: {"x": rng.normal(size=3), "gate": rng.normal(size=3)}
        op = Op("gated", inputs, lambda paddle, x, gate: x * (gate > 0).astype(x.dtype), grad=("x", "gate"))
    """
    done = run(tmp_path, "--ops", write(tmp_path / "gated.py", source))
    assert done.ops["gated"]["without_gradient"] == ["gate"]
    assert "no gradient for gate" in next(line for line in done.process.stdout.splitlines() if " gated " in line)
