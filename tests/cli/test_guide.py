"""The guide's commands run. A vendor's are tested with the devices, and an upgrading team's with the saved models."""

import pytest

from support import RELEASE, Run, commands_in, pirmatrix, walkthrough, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(RELEASE != "3.3.1", reason="the guide is for the default build")]


def follow(heading, folder):
    done = [pirmatrix(*words, cwd=folder) for words in commands_in(walkthrough(heading))]
    assert {it.returncode for it in done} == {0}, [it.stderr for it in done]
    return done


def test_a_contributor(tmp_path):
    name = "fused_rotary_position_embedding"
    write(tmp_path / "Paddle/paddle/phi/ops/yaml/ops.yaml", f"- op : {name}\n  args : (Tensor q)\n  output : Tensor\n")
    write(
        tmp_path / "Paddle/paddle/phi/kernels/rope.cu", f"PD_REGISTER_KERNEL({name}, GPU, ALL_LAYOUT, Rope, float) {{}}"
    )
    kernels, ran, _ = follow("I am moving an op to PIR", tmp_path)
    assert "rope.cu:1" in kernels.stdout
    assert "rope.cu:1" in ran.stdout
    assert list(tmp_path.glob("repro_*.py"))


def test_a_maintainer(tmp_path):
    _, _, pasted, _, gate = follow("I maintain Paddle", tmp_path)
    assert "paddle.signal.stft" in (tmp_path / "coverage.md").read_text(encoding="utf-8")
    assert Run(pasted, tmp_path / "results.json").kinds("paddle.prod") == {"grad"}
    assert "Gate passed." in gate.stdout
