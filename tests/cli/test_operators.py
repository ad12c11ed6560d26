import json

import pytest

from support import IS_GPU_BUILD, RELEASE, pirmatrix, refusal

pytestmark = pytest.mark.per_build


@pytest.fixture(scope="module")
def operators():
    return {row["name"]: row for row in json.loads(pirmatrix("kernels", "--json").stdout)}


def test_the_whole_build_is_listed(operators):
    assert len(operators) > 700
    assert "matmul_grad" not in operators
    matmul = operators["matmul"]
    assert (matmul["kernel"], matmul["pir"], matmul["status"]) == ("phi", "api", "registered")
    assert "matmul_v2" in matmul["legacy_names"]
    assert "float32" in matmul["devices"]["cpu"]
    assert "cpu" in matmul["backward"]
    assert operators["argmax"]["backward"] is None


def test_gpu_only_ops(operators):
    rope = operators["fused_rotary_position_embedding"]
    assert list(rope["devices"]) == (["gpu"] if IS_GPU_BUILD else [])
    if IS_GPU_BUILD:
        assert rope["kernel"] == "phi"
        assert operators["fused_multi_transformer"]["status"] == "fluid-kernel"
        assert operators["fused_gemm_epilogue"]["status"] == "fluid-kernel"


def test_filters_combine():
    lines = pirmatrix("kernels", "ROTARY_position", "matmul", "--device", "CPU", "--status", "no-kernel").stdout
    names = [line.split()[0] for line in lines.splitlines() if line]
    assert "fused_rotary_position_embedding" in names
    assert "matmul" not in names


@pytest.mark.skipif(RELEASE < "3", reason="stand-ins need Paddle 3")
def test_a_name_shows_the_signature_for_a_stand_in():
    rows = {row["name"]: row for row in json.loads(pirmatrix("kernels", "fused_gemm_epilogue", "--json").stdout)}
    forward, backward = rows["fused_gemm_epilogue"]["signatures"]
    assert list(forward["parameters"]) == ["x", "y", "bias", "trans_x", "trans_y", "activation"]
    assert list(forward["outputs"]) == ["out", "reserve_space"]
    assert backward["parameters"]["reserve_space"] == "optional Tensor"
    assert "and returns: x_grad, y_grad, bias_grad" in pirmatrix("kernels", "fused_gemm_epilogue_grad").stdout


@pytest.mark.slow
def test_only_a_signature_needs_a_compiler(tmp_path):
    env = {"CXX": "no-such-compiler", "XDG_CACHE_HOME": str(tmp_path)}
    assert "stand-in" not in pirmatrix("kernels", "matmul*", env=env).stdout
    process = pirmatrix("kernels", "matmul", env=env)
    assert process.returncode == 0
    assert "No stand-in signature for matmul: stand-ins are off" in process.stdout


def test_a_wrong_filter_is_one_message():
    assert "Did you mean no-kernel?" in refusal(pirmatrix("kernels", "--status", "nokernel"))
    assert "Did you mean softmax?" in refusal(pirmatrix("kernels", "sofmax"))


def test_an_api_is_named_as_for_run():
    def listed(name):
        return {row["name"] for row in json.loads(pirmatrix("kernels", name, "--json").stdout)}

    assert listed("paddle.roll") == {"roll"}
    assert "index_select" in (of_take := listed("take")) and "take_along_axis" not in of_take
    shown = pirmatrix("list", "roll", "layer_norm", "swiglu").stdout.split()
    assert {"paddle.roll", "paddle.nn.functional.layer_norm", "swiglu"} <= set(shown)
