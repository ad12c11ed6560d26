"""The GitHub Action: actionlint accepts it, and its own shell steps do the job."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from small_paddle import KERNELS, checkout_in, edit

from support import ROOT, pirmatrix, write

pytestmark = pytest.mark.slow

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
OP = """
    import os
    from pirmatrix import Op

    factor = 3.0 if os.environ.get("PADDLE") == "broken" else 2.0
    op = Op("double", lambda rng: {"x": rng.normal(size=3)}, lambda paddle, x: paddle.scale(x, factor), lambda x: 2 * x)
"""
# Stands for a Paddle whose `leaky_relu` has twice the slope, in every mode.
SITE = """
    import functools
    import importlib.machinery
    import os

    load = importlib.machinery.SourceFileLoader.exec_module

    def exec_module(loader, module):
        load(loader, module)
        if module.__name__ == "paddle.nn.functional" and os.environ.get("PADDLE") == "broken":
            sound = module.leaky_relu
            module.leaky_relu = functools.wraps(sound)(lambda x, negative_slope=0.01: sound(x, 2 * negative_slope))

    importlib.machinery.SourceFileLoader.exec_module = exec_module
"""


def play(folder, **given):
    """Run the action's shell steps as a runner would, with this environment for every wheel."""
    shutil.copytree(ROOT / "scripts", folder / "action/scripts", dirs_exist_ok=True)
    write(folder / "action/scripts/venv", f"#!/bin/sh\necho $LD_LIBRARY_PATH >libraries\necho '{sys.prefix}'\n")
    write(folder / "op.py", OP)
    inputs = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()} | given
    summary = write(folder / "step-summary.md", "")
    runner = {"GITHUB_ACTION_PATH": str(folder / "action"), "GITHUB_STEP_SUMMARY": str(summary)}
    runner["PYTHON"] = str(folder / "python/bin/python")
    status = 0
    for step in ACTION["runs"]["steps"]:
        if "run" in step and (not status or step.get("if") == "always()"):
            named = {key: re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value) for key, value in step["env"].items()}
            env = os.environ | runner | {key: inputs[match[1]] for key, match in named.items() if match}
            code = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=env).returncode
            status = status or code
    return status, summary.read_text()


def test_head_against_base_fails_and_leaves_the_summary_and_reports(tmp_path):
    arguments = {"run-args": "--ops op.py\n--device cpu -n 1"}
    status, summary = play(tmp_path, wheel="broken", **{"base-wheel": "sound"}, **arguments)
    assert status == 1
    assert summary.startswith("## Gate failed")
    assert (tmp_path / "libraries").read_text().startswith(f"{tmp_path}/python/bin/../lib")
    assert "double[default-float64-dynamic]  passed, now mismatch" in summary
    assert {"report.html", "junit.xml", "results.json"} <= {p.name for p in (tmp_path / "pirmatrix-reports").iterdir()}

    pirmatrix("gate", "pirmatrix-reports/base.json", "--baseline", "kept.json", "--update", cwd=tmp_path)
    status, summary = play(tmp_path, wheel="sound", baseline="kept.json", only="dou*", **arguments)
    assert (status, summary.splitlines()[0]) == (0, "## Gate passed")
    # The files of the job that passed must not carry one that never ran.
    assert play(tmp_path, wheel="sound", baseline="kept.json", only="misspelt", **arguments) == (2, "")
    assert (tmp_path / "pirmatrix-reports/results.json.old").exists()


def test_a_change_that_every_mode_shares_fails_against_the_base(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "site/sitecustomize.py", SITE).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "50")  # so that a note wraps
    write(tmp_path / "calls.txt", 'paddle.nn.functional.leaky_relu(Tensor([4, 6],"float32"), )\npaddle.not_yet()\n')
    arguments = {"run-args": "--calls calls.txt --device cpu -n 1", "base-wheel": "sound"}
    status, summary = play(tmp_path, wheel="broken", **arguments)
    assert (status, summary.splitlines()[0]) == (1, "## Gate failed")
    assert "passed, now mismatch" in summary and "It is new since the recording." in summary
    notes = "Recording: 3 of 6 cells compared. Recording: 3 cells not compared: this run has no result."
    assert notes in " ".join(summary.split())


def test_with_nothing_to_gate_against_it_fails(tmp_path):
    write(tmp_path / "pirmatrix-reports/summary.md", "## Gate passed")
    write(tmp_path / "pirmatrix-reports/results.json", "an earlier job's")
    assert play(tmp_path, wheel="sound") == (2, "")
    left = {path.name: path.read_text() for path in (tmp_path / "pirmatrix-reports").iterdir()}
    assert left == {"results.json.old": "an earlier job's"}


@pytest.mark.skipif(not (shutil.which("actionlint") or "CI" in os.environ), reason="needs actionlint")
def test_actionlint_accepts_the_workflow_and_its_use_of_the_action():
    done = subprocess.run(["actionlint"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_change_is_reviewed_in_the_summary_and_only_its_ops_are_gated(tmp_path):
    edit(checkout_in(tmp_path), f"{KERNELS}/funcs/moves.h", "axis = 0", "axis = 1")
    given = {"run-args": "paddle.flip paddle.tanh --case default --device cpu -n 1", "base-wheel": "sound"}
    status, summary = play(tmp_path, wheel="sound", source="Paddle", changed="develop", **given)
    assert (status, "reaches 1 public API" in summary, "`paddle.tanh`" in summary) == (0, True, False)
    assert play(tmp_path, wheel="sound", source="Paddle", **given) == (2, "")
