"""Generated programs on Paddle: what they find, how they shrink, and that they are cases like any other."""

import re
import subprocess
import sys

import pytest

from support import on_latest, pirmatrix, run

pytestmark = [pytest.mark.slow, on_latest]

ROW, COUNT = "program.generated", 40


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return run(tmp_path_factory.mktemp("generated"), "--generate", COUNT, "-n1")


def with_origin(done, origin):
    return [cell for cell in done.cells(ROW) if any(it.get("origin") == origin for it in cell["findings"])]


def operators(cell):
    return [line for line in cell["first_difference"]["program"] if " = " in line]


def test_nearly_all_run_in_the_four_modes(done):
    assert [cell["mode"] for cell in done.cells(ROW, case="0")] == ["dynamic", "pir", "to_static", "predictor"]
    assert len(done.cells(ROW, mode="pir", outcome="pass")) >= 0.8 * COUNT
    assert len([cell for cell in done.cells(ROW, mode="dynamic") if cell["forward"] == "pass"]) >= 0.9 * COUNT


def test_the_inplace_pass_is_found_and_named_once(done):
    cells = with_origin(done, "inplace_pass")
    assert len({cell["case"] for cell in cells}) > 1
    assert max(len(operators(cell)) for cell in cells) <= 4
    assert len(re.findall(r"^  inplace_pass  wrong", done.process.stdout, re.MULTILINE)) == 1


def test_a_wrong_value_of_the_predictor_is_shrunk(done):
    cells = done.cells(ROW, mode="predictor", outcome="mismatch")
    assert min(len(operators(cell)) for cell in cells if cell["findings"][0]["kind"] == "value") <= 4


def test_the_script_of_the_smallest_program_fails_on_paddle_alone(done):
    cell, folder = with_origin(done, "inplace_pass")[0], done.path.parent
    shown = pirmatrix("explain", f"{ROW}[{cell['case']}-float32-{cell['mode']}]", "--out", "repro.py", cwd=folder)
    assert "it shows the fault" in shown.stdout, shown.stdout + shown.stderr
    script = (folder / "repro.py").read_text()
    assert "import pirmatrix" not in script and "from pirmatrix" not in script
    assert subprocess.run([sys.executable, "repro.py"], cwd=folder, capture_output=True).returncode == 1


def test_one_program_alone_shrinks_to_the_same(done, tmp_path):
    cell = with_origin(done, "inplace_pass")[-1]
    again = run(tmp_path, ROW, "--case", cell["case"]).cell(ROW, cell["mode"])
    assert again["first_difference"] == cell["first_difference"]


def test_shards_pass_the_gate_of_a_recorded_run(tmp_path):
    options = "--generate", 4, "-n1"
    run(tmp_path, *options, "--record", "old.zip", out="base.json")
    parts = [run(tmp_path, *options, "--against", "old.zip", "--shard", f"{n}/2", out=f"{n}.json") for n in (1, 2)]
    assert all("recording" in cell["judges"] for part in parts for cell in part.cells(ROW, mode="dynamic"))
    gated = pirmatrix("gate", "1.json", "2.json", "--baseline", "base.json", cwd=tmp_path)
    assert (gated.returncode, "16 cells" in gated.stdout) == (0, True), gated.stdout + gated.stderr
