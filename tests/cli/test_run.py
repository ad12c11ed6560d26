"""`pirmatrix run` and `list`: selection, repeatability, refusals and exit codes."""

import platform
import subprocess
import sys

import numpy as np
import pytest

from support import RELEASE, SPECIMENS, pirmatrix, refusal, run, write

PLANTED = ("--ops", SPECIMENS / "planted.py")


def test_selection_by_op_case_dtype_and_mode(tmp_path):
    result = run(tmp_path, "softmax_mask_fuse", "--case", "basic", "--dtype", "Float32,float64", "--modes", "pir")
    assert [(cell["case"], cell["dtype"], cell["mode"]) for cell in result.results["cells"]] == [
        ("basic", "float32", "pir"),
        ("basic", "float64", "pir"),
    ]
    assert result.process.stdout.startswith(f"Paddle {RELEASE} ")
    assert result.process.stderr == ""
    assert (result.results["schema"], result.results["device"], result.results["seed"]) == (1, "cpu", 0)
    assert len(result.results["build"]["commit"]) == 40
    assert result.results["libraries"] == {"python": [platform.python_version()], "numpy": [np.__version__]}


def test_inputs_depend_on_the_seed_and_the_id_alone(tmp_path):
    among_others = run(tmp_path, *PLANTED, "no_*", "swapped_outputs", "-n", "2").message("swapped_outputs")
    assert run(tmp_path, *PLANTED, "swapped_outputs", "--modes", "pir").message("swapped_outputs") == among_others
    assert run(tmp_path, *PLANTED, "swapped_outputs", "--seed", "1").message("swapped_outputs") != among_others


@pytest.mark.parametrize(("arguments", "status"), [(["nan"], 0), (["nan", "--strict"], 1), (["right", "--strict"], 0)])
def test_exit_status(tmp_path, arguments, status):
    assert run(tmp_path, *PLANTED, *arguments).process.returncode == status


def test_the_users_folder_and_pytest_settings_do_not_reach_a_run(tmp_path):
    for name in "conftest.py", "ops/__init__.py", "paddle/__init__.py", "random.py":
        write(tmp_path / name, "raise SystemExit('imported')")
    write(tmp_path / "pytest.ini", "[pytest]\naddopts = --no-such-option")
    result = run(tmp_path, "softmax_mask_fuse", "--case", "causal", env={"PYTEST_ADDOPTS": "-x --nonsense"})
    assert result.cell("softmax_mask_fuse", "dynamic")["outcome"] == "pass"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["swigloo"], "no op matches 'swigloo'. Did you mean swiglu?"),
        (["swiglu", "--case", "nothing"], "no case of the selected ops matches 'nothing'"),
        (["swiglu", "--dtype", "int8"], "no dtype of the selected cases matches 'int8'"),
        (["--modes", "pirr"], "unknown mode 'pirr'. Did you mean pir?"),
        (["--ops", "nowhere"], "--ops nowhere: no such file or folder"),
        (["--ops", "."], "found no Op"),
        (["-n", "many"], "-n takes a number"),
        (["--timeout", "0"], "seconds above 0"),
        (["--out", "."], "it is a folder"),
    ],
)
def test_a_wrong_call_gets_one_message(tmp_path, arguments, message):
    assert message in refusal(pirmatrix("run", *arguments, cwd=tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_a_broken_op_file_is_named_with_its_line(tmp_path):
    write(tmp_path / "mine.py", "\nimport nothing_like_this\n")
    assert "mine.py:2: ModuleNotFoundError" in refusal(pirmatrix("run", "--ops", "mine.py", cwd=tmp_path))


def test_another_programs_results_file_is_not_overwritten(tmp_path):
    theirs = write(tmp_path / "results.json", '{"accuracy": 0.9}')
    assert "--out" in refusal(pirmatrix("run", cwd=tmp_path))
    assert theirs.read_text() == '{"accuracy": 0.9}'


def without_paddle(*arguments, cwd):
    code = "import sys; sys.modules['paddle'] = None; from pirmatrix._cli import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], cwd=cwd, capture_output=True, text=True)


def test_without_paddle_list_works_and_run_says_what_to_do(tmp_path):
    assert "position_ids" in without_paddle("list", "fused_rotary*", cwd=tmp_path).stdout
    assert "Paddle is not installed" in refusal(without_paddle("run", cwd=tmp_path))


def test_a_paddle_that_cannot_be_imported(tmp_path):
    write(tmp_path / "site" / "paddle.py", "raise ImportError('libcuda.so is missing')")
    process = pirmatrix("run", "swiglu", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "site")})
    assert "`import paddle` fails: ImportError: libcuda.so is missing" in refusal(process)
