"""The programs that come with pirmatrix, and the real faults that they show."""

import ast
import re

import pytest

from pirmatrix._cases.programs.shipped import TRAITS, shipped_jobs
from support import RELEASE, ROOT, judged, on_latest, run

IS_2 = RELEASE.startswith("2.")


def test_every_function_has_cases():
    modules = [ast.parse(path.read_text()) for path in (ROOT / "ops" / "programs").glob("*.py")]
    functions = {it.name for module in modules for it in module.body if isinstance(it, ast.FunctionDef)}
    assert {f"program.{name}" for name in functions if not name.startswith("_")} == set(shipped_jobs())
    assert sum(map(len, shipped_jobs().values())) >= 150


def test_the_manual_explains_every_trait():
    table = (ROOT / "docs" / "programs.md").read_text().partition("| Word in `is`")[2]
    assert set(re.findall(r"^\| `([\w-]+)` \|", table, re.MULTILINE)) == set(TRAITS)


@on_latest
def test_a_mode_that_cannot_express_a_program_is_not_blamed():
    done = judged("program.early_return", cases=["taken"])
    assert done.cell("program.early_return", "pir")["causes"] == ["control-flow"]
    assert done.cell("program.early_return", "to_static")["backward"] == "pass"
    assert done.verdict("program.early_return") == ("migrated", [])


@pytest.mark.per_build
@pytest.mark.parametrize(
    ("name", "mode", "advice"),
    [("branch_rank", "to_static", "one rank"), ("view_then_scatter", "sot", "paddle.assign()")],
)
def test_code_that_only_2_6_converts_has_its_own_cause(name, mode, advice):
    done, row = judged(f"program.{name}", modes=(mode,)), f"program.{name}"
    if IS_2:  # which converts a write to a view, and loses it
        assert done.cell(row, mode)["forward"] == ("pass" if name == "branch_rank" else "mismatch")
    else:
        assert done.cell(row, mode)["causes"] == ["conversion-refused"]
        assert advice in done.message(row, mode)


@pytest.mark.per_build
@pytest.mark.parametrize(
    ("name", "mode", "wrong_on"),
    [
        ("loss_and_logits", "to_static", ("3.3.1", "3.0.0")),
        ("cond_captures_tensor", "to_static", ("3.3.1", "3.0.0", "2.6.2")),
        ("thawed_parameter", "to_static", ("3.3.1", "3.0.0", "2.6.2")),
        ("py_layer_partial_grad", "dynamic", ("3.0.0", "2.6.2")),
        ("fine_tuned", "saved", ("2.6.2",)),
    ],
)
def test_a_known_fault_shows_on_the_releases_that_have_it(name, mode, wrong_on):
    outcomes = set(judged(f"program.{name}", modes=(mode,)).outcomes(f"program.{name}"))
    assert outcomes <= {"mismatch", "error", "crash"} if RELEASE in wrong_on else outcomes == {"pass"}


@on_latest
def test_a_fault_of_a_pass_is_named_with_its_workaround(tmp_path):
    rows = "program.loss_and_logits", "program.conv_norm"
    done = run(tmp_path, *rows, "--case", "default,transposed_grouped", "--modes", "to_static,predictor", "-n1")
    logits = done.cell(rows[0], "to_static")
    assert (logits["findings"][0]["subject"], logits["findings"][0]["origin"]) == ("out[1]", "inplace_pass")
    assert logits["first_difference"]["flag"] == "FLAGS_pir_apply_inplace_pass=0"
    assert done.cell(rows[1], "predictor", case="default")["outcome"] == "pass"

    text = " ".join(done.process.stdout.split())
    assert 'config.delete_pass("conv2d_transpose_bn_fuse_pass")' in text
    assert "FLAGS_pir_apply_inplace_pass=0" in text
    passes = done.results["passes"]
    assert (passes["conv2d_bn_onednn_fuse_pass"], passes["softplus_activation_fuse_pass"]) == (True, False)
    assert f"changed some program: {sum(passes.values())}/{len(passes)}" in text


@on_latest
def test_a_layout_that_one_predictor_leaves_behind_is_not_blamed_on_the_next_program():
    done = judged("program.conv_norm", cases=["channels_last", "epsilon"], modes=("predictor",))
    assert done.outcomes("program.conv_norm") == ["pass", "pass"]
