"""The guide's commands run. A vendor's are tested with the devices, and an upgrading team's with the saved models."""

import os
import re
import subprocess
import sys

import pytest
from small_paddle import KERNELS, YAML, checkout_in, git

from support import RELEASE, ROOT, Run, commands_in, pirmatrix, walkthrough, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(RELEASE != "3.3.1", reason="the guide is for the default build")]


def follow(heading, folder):
    done = [pirmatrix(*words, cwd=folder) for words in commands_in(walkthrough(heading))]
    assert {it.returncode for it in done} == {0}, [it.stderr for it in done]
    return done


def test_a_contributor(tmp_path):
    name, root = "fused_rotary_position_embedding", checkout_in(tmp_path)
    write(root / YAML / "fused_ops.yaml", f"- op : {name}\n  args : (Tensor q)\n  output : Tensor\n")
    write(root / KERNELS / "rope.cu", f"PD_REGISTER_KERNEL({name}, GPU, ALL_LAYOUT, Rope, float) {{}}")
    review, kernels, ran, _ = follow("I am moving an op to PIR", tmp_path)
    assert name in review.stdout
    assert "rope.cu:1" in kernels.stdout
    assert "rope.cu:1" in ran.stdout
    assert list(tmp_path.glob("repro_*.py"))


def test_the_readme(tmp_path):
    """The Chinese one has the same commands."""
    checkout_in(tmp_path)
    write(tmp_path / "train.py", "import paddle\npaddle.randn([2]).tanh()")
    done = [pirmatrix(*words, cwd=tmp_path) for words in commands_in((ROOT / "README.md").read_text(encoding="utf-8"))]
    assert [it.returncode for it in done] == [0] * 6, [it.stderr for it in done]
    assert "# prod_grad: wrong gradient of x" in (tmp_path / "issue.md").read_text(encoding="utf-8")
    assert Run(done[-1], tmp_path / "calls.json").verdict("paddle.Tensor.tanh") == ("migrated", [])


def test_a_script_drives_git_bisect(tmp_path):
    """The builds are a `build.sh` that fails, one with no Paddle, one that is right, and one that crashes."""
    op = """
        import os
        from pirmatrix import Op
        def call(paddle, x):
            return os.abort() if os.environ.get("STATE", "crashes") == "crashes" else x + 0
        op = Op("same", lambda rng: {"x": rng.normal(size=2)}, call, lambda x: x)
        """
    cell, root = "same[default-float64-dynamic]", checkout_in(tmp_path)
    pirmatrix("explain", cell, "--ops", write(tmp_path / "op.py", op), "--shrink=0", "--out=repro.py", cwd=tmp_path)
    write(tmp_path / "build.sh", '#!/bin/sh\ntest "$(cat state)" != unbuilt').chmod(0o755)
    python = f'#!/bin/sh\nSTATE=$(cat state) PYTHONPATH=$(cat state) exec {sys.executable} "$@"'
    write(tmp_path / "bin/python", python).chmod(0o755)
    write(root / "broken/paddle.py", "raise ImportError")
    for place, state in enumerate(["right", "unbuilt", "broken", "right", "crashes", "broken", "crashes"]):
        write(root / "state", state)
        git(root, "add", ".")
        git(root, "commit", "-qm", f"commit {place}")
    commands = re.findall(r"^git bisect .+", walkthrough("Which change broke it"), re.MULTILINE)
    script = "\n".join(commands).replace("BAD GOOD", "HEAD HEAD~6") + "\ngit log -1 --format=%s refs/bisect/bad"
    env = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=root, env=env, capture_output=True, text=True)
    assert done.stdout.endswith("commit 4\n"), done.stdout + done.stderr


def test_a_maintainer(tmp_path):
    _, _, pasted, _, gate = follow("I maintain Paddle", tmp_path)
    assert "paddle.signal.stft" in (tmp_path / "coverage.md").read_text(encoding="utf-8")
    assert Run(pasted, tmp_path / "results.json").kinds("paddle.prod") == {"grad"}
    assert "Gate passed." in gate.stdout
