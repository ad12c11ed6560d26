"""With no reference, faults that every mode shares are found, and conventions are not taken for faults."""

import pytest

from support import MODES, SPECIMENS, judged, pirmatrix, run


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return run(tmp_path_factory.mktemp("shared"), "--ops", SPECIMENS / "shared_faults.py")


@pytest.mark.parametrize("op", ["steeper", "steeper_scalar", "one_of_ten_thousand"])
def test_a_gradient_that_is_wrong_in_every_mode_is_found(done, op):
    for mode in MODES:
        assert [(it["kind"], it["judge"]) for it in done.cell(op, mode)["findings"]] == [("grad", "differences")]


def test_the_mode_that_is_wrong_fails_and_not_those_that_differ_from_it(done):
    assert done.outcomes("steeper_in_dynamic_mode") == ["mismatch", "pass", "pass"]
    assert done.verdict("steeper_in_dynamic_mode") == ("migrated", [])


def test_nan_from_ordinary_inputs_is_a_finding(done):
    assert [done.kinds("nan", mode) for mode in MODES] == [{"not-finite"}] * 3


@pytest.mark.parametrize("op", ["kink", "tie", "jump", "draw", "symmetric", "complex"])
def test_conventions_raise_no_alarm(done, op):
    assert done.verdict(f"right_{op}") == ("migrated", [])
    assert "faulty_modes" not in done.ops[f"right_{op}"]


@pytest.mark.parametrize("op", ["kink", "tie", "symmetric", "complex"])
def test_what_is_smooth_beside_them_is_still_checked(done, op):
    assert "differences" in done.cell(f"right_{op}")["judges"]


def test_each_forward_gets_the_inputs_as_they_were_before_any_was_overwritten(done):
    cell = done.cell("right_overwriting", "dynamic")
    assert (cell["outcome"], "differences" in cell["judges"]) == ("pass", True)


def test_an_input_with_no_gradient_in_any_mode_is_named_and_no_fault(done):
    assert (done.cell("right_stopped")["without_gradient"], done.outcomes("right_stopped")) == (["x"], ["pass"] * 3)


def test_a_check_that_could_not_be_made_says_so(done):
    cell = done.cell("right_in_float32")
    assert (cell["judges"], list(cell["not_judged"])) == (["dynamic"], ["differences"])


@pytest.mark.parametrize("name", ["terminal", "markdown", "html", "junit"])
def test_reports_tell_agreement_from_an_independent_check(done, name):
    text = pirmatrix("report", done.path, "--format", name).stdout
    assert "with only gradients checked" in text and "where only the modes agree" in text


def test_a_complex_input_on_the_real_axis_keeps_its_imaginary_gradient():
    done = judged('paddle.as_real(Tensor([2],"complex64", values=list[0,1,]), )', modes=("pir",))
    cell = done.cell("paddle.as_real")
    assert (cell["outcome"], "differences" in cell["judges"]) == ("pass", True)
