"""A dry run builds both programs and runs neither."""

import pytest

import support
from pirmatrix._cases.op_files import find_ops

pytestmark = pytest.mark.per_build
needs_gpu_wheel = pytest.mark.skipif(
    not (support.IS_GPU_BUILD and support.RELEASE.startswith("2.6")), reason="these are facts of paddlepaddle-gpu 2.6"
)
ROPE = "fused_rotary_position_embedding"
# 2.6 reads freed memory while it builds this backward, and hangs or not as the heap lies: see reports/other-faults.md.
UNDEFINED = {"right_with_branches"} if support.RELEASE.startswith("2.") else set()


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    path = support.SPECIMENS / "graphs.py"
    ops = sorted(find_ops([path]).keys() - UNDEFINED)
    return support.run(tmp_path_factory.mktemp("dry"), "--dry-run", "-n", 1, "--ops", path, *ops)


@pytest.fixture(scope="module")
def built_in(tmp_path_factory):
    cases = [word for case in ("basic", "pre_norm", "mha", "time_major") for word in ("--case", case)]
    return support.run(tmp_path_factory.mktemp("dry"), "--dry-run", "-n", 1, *cases, device="gpu")


@pytest.mark.parametrize("op", ["right", "right_with_two_outputs", "right_with_branches"])
def test_right_code_is_silent_and_stays_unverified(planted, op):
    if op in UNDEFINED:
        pytest.skip("this build has a use after free here")
    assert planted.verdict(op) == ("unverified", ["dry-run"])
    for mode in ("legacy", "pir"):
        cell = planted.cell(op, mode)
        assert (cell["outcome"], cell["evidence"], cell["findings"]) == ("pass", "graph", [])
    dynamic = planted.cell(op, "dynamic")
    assert (dynamic["outcome"], dynamic["causes"]) == ("not-run", ["dry-run"])


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("swapped_operand", "operand x of atan2 is y in PIR, but x in"),
        ("changed_attribute", "attribute epsilon of layer_norm is 0.001 in PIR, but 1e-05 in"),
    ],
)
def test_a_fault_in_one_ir_is_caught(planted, op, message):
    assert planted.ops[op]["status"] == "diverged"
    assert planted.kinds(op) == {"graph"}
    assert message in planted.message(op)


def test_declared_shapes_are_judged_by_the_reference(planted):
    assert planted.kinds("wrong_shape") == planted.kinds("wrong_shape", "legacy") == {"declared-shape"}


def test_a_missing_kernel_is_named(planted):
    assert planted.verdict("no_half_kernel") == ("blocked", ["no-kernel"])
    assert "no float16 cpu kernel for softmax" in planted.message("no_half_kernel", "legacy")


@pytest.mark.parametrize("op", ["no_api", "no_method"])
def test_a_missing_api_is_absent(planted, op):
    assert planted.verdict(op) == ("absent", ["no-api"])


@needs_gpu_wheel
@pytest.mark.parametrize("op", ["fused_multi_transformer", "fused_linear"])
def test_old_style_kernels_block(built_in, op):
    status, causes = built_in.verdict(op)
    assert status == "blocked"
    assert "fluid-kernel" in causes


@needs_gpu_wheel
def test_rope_builds_under_pir_and_has_no_backward(built_in):
    assert built_in.verdict(ROPE) == ("blocked", ["no-pir-grad"])
    cell = built_in.cell(ROPE, case="mha", dtype="float32")
    assert (cell["forward"], cell["backward"], cell["evidence"]) == ("pass", "blocked", "graph")
    assert {cell["outcome"] for cell in built_in.cells(ROPE, case="time_major", mode="pir")} == {"absent"}


@needs_gpu_wheel
def test_nothing_is_migrated_or_unexplained(built_in):
    assert "migrated" not in {op["status"] for op in built_in.ops.values()}
    for cell in built_in.results["cells"]:
        if cell["outcome"] == "error" and "partial-backward" not in cell.get("causes", ()):
            # Paddle's own fault: this backward's shape inference reads an operand that is absent.
            assert (cell["op"], cell["mode"]) == ("fused_feedforward", "pir")
            assert any("MetaTensor is not initialized" in finding["message"] for finding in cell["findings"])
