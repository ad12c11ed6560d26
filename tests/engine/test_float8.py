import subprocess
import sys

import pytest

from support import RELEASE, SPECIMENS, judged, pirmatrix, run

pytestmark = pytest.mark.skipif(RELEASE != "3.3.1", reason="earlier releases lack these operators")
KINDS = SPECIMENS / "kinds.py"


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    return run(tmp_path_factory.mktemp("kinds"), "--ops", KINDS, "--modes", "dynamic,pir,to_static")


@pytest.mark.parametrize("op", ["to_float8", "from_float8", "near_a_tie"])
def test_right_float8_passes(kinds, op):
    assert kinds.outcomes(op) == ["pass"] * 3
    assert kinds.verdict(op) == ("migrated", [])


@pytest.mark.parametrize(
    ("op", "kind"), [("two_steps_off", "value"), ("scaled_by_4_percent", "value"), ("not_rounded", "dtype")]
)
def test_wrong_float8_fails(kinds, op, kind):
    assert kinds.outcomes(op) == ["mismatch"] * 3
    assert kind in kinds.kinds(op)


def test_a_stand_in_takes_an_int_array(kinds):
    assert {(cell["outcome"], cell["evidence"]) for cell in kinds.cells("int_array")} == {("pass", "stand-in")}


def test_a_finding_says_when_a_stand_in_may_have_caused_it(kinds):
    assert "The stand-in for fused_transpose_wlch_split_quant" in kinds.message("stand_in_of_wrong_dtype")


@pytest.mark.parametrize("mode", ["dynamic", "pir"])
@pytest.mark.slow
def test_a_script_shows_a_float8_fault(tmp_path, mode):
    cell, script = f"scaled_by_4_percent[default-float32-{mode}]", tmp_path / "script.py"
    pirmatrix("explain", cell, "--ops", KINDS, "--device", "cpu", "--shrink", 0, "--out", script, cwd=tmp_path)
    assert "out: wrong value" in subprocess.run([sys.executable, script], capture_output=True, text=True).stderr


def test_a_listed_call_takes_and_gives_float8():
    lines = [
        'paddle.cast(Tensor([4],"float8_e5m2"), "float32", )',
        'paddle.cast(Tensor([4],"float32"), "float8_e5m2", )',
    ]
    result = judged(*lines, modes=("dynamic", "pir"))
    assert result.outcomes("paddle.cast") == ["pass"] * 4
