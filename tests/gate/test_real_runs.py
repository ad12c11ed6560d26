"""The gate on what real runs write: repeats, shards, and an op file that changes."""

import json

import pytest

from support import pirmatrix, refusal, run, write

pytestmark = pytest.mark.slow

OPS = """
    import autograd.numpy as np
    from pirmatrix import Op

    def inputs(rng, size=3):
        return {"x": rng.normal(size=size)}

    right = Op("right", inputs, lambda paddle, x: paddle.scale(x, 2.0), lambda x: 2 * x, grad="x")
    late = Op("late", inputs, lambda paddle, x: paddle.scale(x, 2.0), lambda x: 2 * x + (len(x) == 5))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write(folder / "ops.py", OPS)
    write(folder / "late.toml", "dtypes = ['float32']\n[cases.fine]\n[cases.wrong]\nsize = 5\n")
    run(folder, "--ops", "ops.py", "-n", "1", out="whole.json")
    for index in 1, 2:
        run(folder, "--ops", "ops.py", "-n", "1", "--shard", f"{index}/2", out=f"{index}.json")
    return folder


def gate(folder, *files):
    return pirmatrix("gate", *files, "--baseline", "whole.json", "--require-current", cwd=folder)


def test_all_shards_are_the_whole_run_and_one_is_not(folder):
    assert gate(folder, "2.json", "1.json").returncode == 0
    for files in ["1.json"], ["1.json", "1.json"]:
        done = gate(folder, *files)
        assert (done.returncode, "lacks shard 2 of 2" in done.stdout) == (1, True)
    assert "2 runs" in refusal(gate(folder, "1.json", "whole.json"))


def test_a_shard_calls_no_op_migrated_on_some_of_its_cells(folder):
    ops = {op["name"]: (op["status"], op["causes"]) for op in json.loads((folder / "1.json").read_text())["ops"]}
    assert ops == {"late": ("unverified", ["missing-shard"]), "right": ("migrated", [])}
    merged = pirmatrix("report", "1.json", "2.json", "--format=markdown", cwd=folder).stdout
    assert merged == pirmatrix("report", "whole.json", "--format=markdown", cwd=folder).stdout


def test_switching_an_ops_gradient_check_off_fails_the_gate(folder):
    write(folder / "quiet.py", OPS.replace(', grad="x"', ""))
    run(folder, "--ops", "quiet.py", "-n", "1", out="quiet.json")
    done = gate(folder, "quiet.json")
    assert (done.returncode, "gradients are no longer checked" in done.stdout) == (1, True)


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b", "1/0"])
def test_a_shard_that_cannot_be_is_refused(tmp_path, shard):
    assert "I/N" in refusal(pirmatrix("run", "swiglu", "--shard", shard, cwd=tmp_path))
