"""What the built-in ops show on each supported build. Nothing here needs AVX-512."""

import fnmatch
import unittest

import pytest
from parameterized import parameterized

import pirmatrix
from pirmatrix._cases.op_files import find_ops
from support import IS_GPU_BUILD, MODES, RELEASE, ROOT, run
from support import pirmatrix as command

ROPE, TRANSFORMER = "fused_rotary_position_embedding", "fused_multi_transformer"
on_latest = pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of 3.3.1")
with_stand_ins = pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 takes no stand-ins")
pytestmark = [pytest.mark.slow, pytest.mark.per_build]

BASELINE = ROOT / "reports" / f"paddlepaddle{'-gpu' * IS_GPU_BUILD}-{RELEASE}.json"
# On 2.6 the PIR backward of gqa_attention hangs, which costs a minute for each cell.
PATTERNS = ["fused_[lmr]*", "swiglu", "softmax_mask_fuse"] if RELEASE.startswith("2.") else ["*"]
OPS = {name for pattern in PATTERNS for name in fnmatch.filter(find_ops(), pattern)}
# These are held to the baseline cell by cell, and the rest go through the command.
EXPANDED = OPS & {"fused_matmul_bias", "gqa_attention", "scaled_dot_product_attention"}

AS_RECORDED = {"device": "gpu", "dry_run": True} if IS_GPU_BUILD else {"device": "cpu"}


class TestAgainstTheBaseline(unittest.TestCase):
    @parameterized.expand(pirmatrix.cells(*EXPANDED, baseline=BASELINE, **AS_RECORDED))
    def test(self, _, cell):
        cell.check()


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    return run(tmp_path_factory.mktemp("matrix"), *sorted(OPS - EXPANDED))


@pytest.mark.skipif(IS_GPU_BUILD, reason="its baseline is of a dry run")
def test_no_cell_is_worse_than_in_the_baseline(matrix):
    gated = command("gate", matrix.path, "--baseline", BASELINE, *(f"--only={name}" for name in OPS - EXPANDED))
    assert gated.returncode == 0, gated.stdout


@on_latest
def test_faults_in_real_cpu_kernels(matrix):
    assert "grad" in matrix.kinds("LSTM", case="lengths")
    assert matrix.cell("LSTM", "dynamic", case="basic", dtype="float32")["causes"] == ["partial-backward"]
    assert matrix.kinds("rnnt_loss", case="unknown_batch") == {"value", "grad"}
    assert matrix.verdict("rnnt_loss") == ("diverged", [])


@with_stand_ins
def test_a_decomposed_op_is_not_migrated(matrix):
    assert matrix.verdict("fused_dropout_add") == ("unverified", ["decomposed"])


@pytest.mark.skipif(RELEASE != "3.3.1", reason="earlier releases have functions that 3.3.1 dropped")
def test_no_fused_function_is_left_uncovered(matrix):
    assert matrix.results["uncovered"] == []


@with_stand_ins
def test_ops_with_cpu_kernels_are_migrated(matrix):
    assert matrix.verdict("swiglu") == matrix.verdict("softmax_mask_fuse") == ("migrated", [])


@pytest.mark.parametrize("op", [ROPE, TRANSFORMER, "fused_linear"])
def test_gpu_only_ops_are_blocked(matrix, op):
    assert matrix.ops[op]["status"] == "blocked"


@with_stand_ins
def test_ropes_wiring_is_right_but_for_one_crash(matrix):
    assert matrix.ops[ROPE]["wiring"] == "verified"
    for cell in matrix.cells(ROPE):
        assert (cell["forward"], cell["evidence"]) == ("pass", "stand-in")
        # The eager backward reads the dtype of q's cotangent, which is null when q's result is unused.
        unused = 2 if cell["case"] == "q_and_v" else 1
        known = [f"backward, with only out[{unused}] used: the process was killed by SIGSEGV"]
        assert [finding["message"] for finding in cell["findings"]] in ([], known if cell["mode"] == "dynamic" else [])


@on_latest
def test_the_transformers_faults_under_pir(matrix):
    assert matrix.ops[TRANSFORMER]["wiring"] == "faulty"
    assert matrix.kinds(TRANSFORMER, case="pre_norm", dtype="float16") == {"declared-dtype"}
    assert matrix.kinds(TRANSFORMER, case="prefill", dtype="float32") == {"structure"}
    assert [matrix.cell(TRANSFORMER, mode, case="pre_norm", dtype="float32")["outcome"] for mode in MODES] == [
        "pass",
        "blocked",
        "pass",
    ]


@on_latest
def test_the_transformer_is_right_in_other_modes_but_for_its_legacy_rotary_input(matrix):
    assert {cell["outcome"] for cell in matrix.cells(TRANSFORMER, mode="dynamic")} == {"pass"}
    for cell in matrix.cells(TRANSFORMER, mode="legacy", dtype="float16"):
        if "rotary" in cell["case"]:
            assert "no rotary_tensor reached the kernel" in cell["findings"][0]["message"]
        else:
            assert cell["outcome"] == "pass"


def test_layer_norm_ignores_a_lone_bias_where_its_kernel_runs(matrix):
    cell = matrix.cell("fused_layer_norm", "dynamic", case="bias_without_residual", dtype="float32")
    if cell["outcome"] == "blocked":
        assert cell["causes"] == (["no-kernel"] if RELEASE.startswith("2.") else ["cpu-instruction"])
    else:
        assert "value" in {finding["kind"] for finding in cell["findings"]}
