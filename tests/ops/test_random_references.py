import numpy as np
import paddle
import pytest

from pirmatrix_ops import fused_dropout_add, rng_state


@pytest.mark.parametrize("mode", ["upscale_in_train", "downscale_in_infer"])
@pytest.mark.parametrize("training", [True, False])
def test_dropout_add_agrees_with_the_unfused_ops(mode, training):
    paddle.seed(1)
    arguments = fused_dropout_add.inputs(np.random.default_rng(0), mode=mode, training=training)
    dropped = paddle.nn.functional.dropout(paddle.to_tensor(arguments["x"]), 0.25, training=training, mode=mode)
    out = dropped.numpy() + arguments["y"]
    np.testing.assert_allclose(fused_dropout_add.reference([out], **arguments), out, atol=1e-12)


@pytest.mark.parametrize("draw", ["dropout", "uniform", "normal"])
def test_numpys_draws_are_accepted_over_many_seeds_and_skewed_ones_are_not(draw):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        x = rng_state.inputs(rng)["x"]
        uniform = rng.random(x.shape)
        out = {"dropout": x * (uniform > 0.25) / 0.75, "uniform": uniform, "normal": rng.normal(size=x.shape)}[draw]
        np.testing.assert_allclose(rng_state.reference([out], x, draw, like=x), out)
    with pytest.raises(AssertionError, match="give or take"):
        rng_state.reference([out + 0.3], x, draw, like=x)
