"""Well-known models on the installed build."""

import subprocess
import sys

import pytest

from support import RELEASE, SPECIMENS, run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.per_build,
    pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 lacks their PIR APIs"),
]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("architectures")
    return run(folder, "--ops", SPECIMENS / "architectures.py", "-n", "1", "--timeout", "300")


@pytest.mark.parametrize("model", ["resnet18", "mobilenet_v3"])
def test_it_is_migrated(done, model):
    assert done.verdict(model) == ("migrated", [])
    assert [done.cell(model, mode)["backward"] for mode in ("pir", "to_static")] == ["pass", "pass"]


def test_the_tagger_fails_only_where_paddle_cannot_train_a_loaded_lstm(done):
    assert [done.cell("tagger", mode)["backward"] for mode in ("pir", "to_static")] == ["pass", "pass"]
    saved = done.cell("tagger", "saved")
    assert (done.ops["tagger"]["faulty_modes"], saved["forward"], saved["backward"]) == (["saved"], "pass", "error")


def test_the_encoder_meets_only_paddles_fault_in_layer_norm(done):
    for mode in ("dynamic", "pir", "to_static"):
        cell = done.cell("encoder", mode)
        (finding,) = cell["findings"]
        assert (finding["subject"], finding["variant"]) == ("gradient of src", "with the parameters frozen")
        assert (cell["first_difference"]["layer"], cell["first_difference"]["op"]) == (
            "layers.1.norm2",
            "layer_norm_grad",
        )


def test_that_fault_shows_with_paddle_alone():
    script = """
import paddle
values, cotangent, grads = paddle.randn([2, 8]), paddle.randn([2, 8]), []
for frozen in (False, True):
    x = paddle.to_tensor(values, stop_gradient=False)
    norm = paddle.nn.LayerNorm(8)
    norm.weight.set_value(paddle.arange(8.0, dtype="float32"))
    norm.weight.stop_gradient = norm.bias.stop_gradient = frozen
    norm(x).backward(cotangent)
    grads.append(x.grad)
print(float((grads[0] - grads[1]).abs().max()))
"""
    assert float(subprocess.check_output([sys.executable, "-c", script], stderr=subprocess.DEVNULL)) > 0.1
