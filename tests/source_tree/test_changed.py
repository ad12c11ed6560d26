"""`run --changed`: what the source reaches, and what the installed build shows to be built on it."""

import json

import pytest
from small_paddle import KERNELS, MOVES, checkout_in, edit, git

from support import pirmatrix, refusal, run, write

OFFERED = "paddle.flip", "paddle.rot90", "paddle.tanh", "paddle.nn.Tanh", "paddle.isnan"
FEW_CASES = "--case", "default", "--dtype", "float32", "-n1"


@pytest.fixture
def root(tmp_path):
    return checkout_in(tmp_path)


def changed(root, *options):
    return run(root.parent, *OFFERED, *FEW_CASES, "--source", root, "--changed", "develop", *options)


def test_a_kernel_selects_its_api_and_those_whose_graphs_have_it_and_the_gate_asks_for_no_more(root):
    whole = run(root.parent, *OFFERED, *FEW_CASES, out="whole.json")
    edit(root, f"{KERNELS}/funcs/moves.h", "axis = 0", "axis = 1")
    done = changed(root)
    reached = done.results["reached"]
    assert {op for op in done.ops if "Tensor" not in op} == {"paddle.flip", "paddle.rot90"}
    assert (reached["ops"]["paddle.rot90"], reached["untested"]) == ("using flip", ["paddle.flip_twice"])
    assert "paddle.rot90 (using flip)" in " ".join(done.process.stdout.split())

    baseline = root.parent / "baseline.json"
    pirmatrix("gate", whole.path, "--baseline", baseline, "--update")
    assert pirmatrix("gate", done.path, "--baseline", baseline).returncode == 0
    before = baseline.read_text()
    assert pirmatrix("gate", done.path, "--baseline", baseline, "--update").returncode == 0
    assert baseline.read_text() == before
    cells = [it for it in done.results["cells"] if it["op"] != "paddle.rot90"]
    done.path.write_text(json.dumps(done.results | {"cells": cells}))
    assert "vanished from the run" in pirmatrix("gate", done.path, "--baseline", baseline).stdout


def test_a_python_function_selects_what_is_seen_to_call_it(root):
    write(root / "python/paddle/tensor/manipulation.py", "def flip(x):\n    return 1")
    edit(root, MOVES, "def flip(x):\n", "from .manipulation import flip as turn\ndef flip(x):\n    turn(x)\n")
    git(root, "add", ".")
    git(root, "commit", "-qm", "second")
    git(root, "branch", "-f", "develop")
    edit(root, "python/paddle/tensor/manipulation.py", "return 1", "return 2")
    assert changed(root).results["reached"]["ops"]["paddle.rot90"] == "using paddle.tensor.manipulation.flip"


def test_a_file_that_cannot_be_placed_selects_everything_and_prose_only_tries_the_build(root):
    write(root / "README.md", "Words.")
    assert set(OFFERED).intersection(changed(root).ops) == {"paddle.tanh"}
    edit(root, "paddle/fluid/framework/executor.cc", "Step(1)", "Step(2)")
    done = changed(root)
    assert set(OFFERED) <= set(done.ops)
    assert "may reach any op, so all of them run" in " ".join(done.process.stdout.split())
    assert list(done.results["reached"]["unplaced"]) == ["paddle/fluid/framework/executor.cc"]


def test_it_needs_a_source_and_a_revision_of_it(root):
    assert "--changed needs --source" in refusal(pirmatrix("run", "--changed", "develop", cwd=root.parent))
    assert "has no revision ''" in refusal(pirmatrix("run", "--source", root, "--changed=", cwd=root.parent))
