"""The multi-transformer's reference against a padded, batched model built from Paddle's unfused ops."""

import copy
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix_ops.fused_multi_transformer import op
from support import built_in_ops

CELLS = [
    pytest.param(case.parameters, dtype, id=f"{case.name}-{dtype}")
    for case in built_in_ops()[op.name].cases
    for dtype in case.dtypes
]
HIDDEN = -1e30


def convert_arrays(value: Any, convert: Any) -> Any:
    if isinstance(value, dict):
        return {name: convert_arrays(item, convert) for name, item in value.items()}
    if isinstance(value, list):
        return [convert_arrays(item, convert) for item in value]
    is_float_array = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return convert(value) if is_float_array else value


def make_arguments(**parameters: Any) -> dict[str, Any]:
    return convert_arrays(op.inputs(np.random.default_rng(0), **parameters), lambda array: array.astype(np.float64))


class Unfused:
    """The same model another way: it hides padding with a mask, and keeps the whole cache unpacked."""

    def __init__(self, arguments: dict[str, Any], dtype: str) -> None:
        self.given = convert_arrays(arguments, paddle.to_tensor)
        self.pack = 4 if dtype == "float32" else 8
        self.caches: list[Any] = []
        self.batch, self.seq_len, self.width = arguments["x"].shape
        self.decoding = arguments["time_step"] is not None
        self.lengths = arguments["seq_lens"]
        if self.lengths is None:
            self.lengths = np.full(self.batch, arguments["time_step"] or self.seq_len)

    def run(self) -> Any:
        x, alpha = self.given["x"], paddle.to_tensor(np.float64(self.given.get("residual_alpha", 1)))
        for layer in range(len(self.given["qkv_weights"])):
            if self.given["pre_layer_norm"]:
                x = x * alpha + self.attention(self.norm(x, "ln", layer), layer)
                x = x * alpha + self.feed_forward(self.norm(x, "ffn_ln", layer), layer)
            else:
                x = self.norm(x * alpha + self.attention(x, layer), "ln", layer)
                x = self.norm(x * alpha + self.feed_forward(x, layer), "ffn_ln", layer)
        return x if self.decoding else x * self.is_before(self.lengths, self.seq_len).reshape([self.batch, -1, 1])

    @staticmethod
    def is_before(ends: Any, size: int) -> Any:
        return paddle.to_tensor(np.arange(size) < ends[:, None]).astype("float64")

    def add_bias(self, x: Any, name: str, layer: int) -> Any:
        biases = self.given[f"{name}_biases"]
        return x if biases is None else x + biases[layer].flatten()

    def linear(self, x: Any, name: str, layer: int) -> Any:
        return self.add_bias(F.linear(x, self.given[f"{name}_weights"][layer]), name, layer)

    def norm(self, x: Any, name: str, layer: int) -> Any:
        if self.given.get("norm_type") == "rmsnorm":
            x = x * paddle.rsqrt(x.square().mean(-1, keepdim=True) + self.given["epsilon"])
        else:
            x = F.layer_norm(x, self.width, epsilon=self.given["epsilon"])
        return self.add_bias(x * self.given[f"{name}_scales"][layer], name, layer)

    def feed_forward(self, x: Any, layer: int) -> Any:
        x = self.linear(x, "ffn1", layer)
        if self.given["activation"] == "gelu":
            return self.linear(F.gelu(x), "ffn2", layer)
        gate, value = x.chunk(2, axis=-1)
        return self.linear({"geglu": F.gelu, "swiglu": F.silu}[self.given["activation"]](gate) * value, "ffn2", layer)

    def rotate(self, x: Any) -> Any:
        if self.given["use_neox_rotary_style"]:
            halves = x.chunk(2 * self.given["rotary_emb_dims"], axis=-1)
            turned = paddle.concat([halves[i - 1] if i % 2 else -halves[i + 1] for i in range(len(halves))], axis=-1)
        else:
            turned = paddle.stack([-x[..., 1::2], x[..., 0::2]], axis=-1).reshape(x.shape)
        return x * self.given["rotary_embs"][0] + turned * self.given["rotary_embs"][1]

    def project(self, x: Any, layer: int) -> list[Any]:
        weight, transposed = self.given["qkv_weights"][layer], self.given["trans_qkvw"]
        head_dim = weight.shape[-2 if transposed else -1]
        weight = weight.reshape([-1, self.width] if transposed else [self.width, -1])
        qkv = self.add_bias(paddle.matmul(x, weight, transpose_y=transposed), "qkv", layer)
        kv_width = (qkv.shape[-1] - self.width) // 2
        parts = qkv.split([self.width, kv_width, kv_width], axis=-1)
        q, k, v = (part.reshape([self.batch, self.seq_len, -1, head_dim]).transpose([0, 2, 1, 3]) for part in parts)
        return [self.rotate(q), self.rotate(k), v] if self.given["rotary_emb_dims"] else [q, k, v]

    def update_cache(self, k: Any, v: Any, layer: int, ends: Any) -> list[Any]:
        keys, values = self.given["cache_kvs"][layer].unbind()
        batch, heads, max_len, _ = shape = values.shape
        swap = [0, 1, 3, 2, 4]
        keys = keys.reshape([batch, heads, -1, max_len, self.pack]).transpose(swap).reshape(shape)
        written = self.is_before(ends, max_len)
        if self.decoding:
            written -= self.is_before(ends - 1, max_len)
        else:
            k, v = (F.pad(new, [0, 0, 0, 0, 0, max_len - new.shape[2], 0, 0]) for new in (k, v))
        written = written.reshape([batch, 1, max_len, 1])
        keys, values = keys * (1 - written) + k * written, values * (1 - written) + v * written
        packed = keys.reshape([batch, heads, max_len, -1, self.pack]).transpose(swap).reshape(shape)
        self.caches.append(paddle.stack([packed, values]).numpy())
        return [keys, values]

    def attention(self, x: Any, layer: int) -> Any:
        q, k, v = self.project(x, layer)
        ends = self.lengths + self.decoding
        if self.given["pre_caches"]:
            prefix = self.given["pre_caches"][layer]
            k, v = paddle.concat([prefix[0], k], axis=2), paddle.concat([prefix[1], v], axis=2)
            ends = ends + prefix.shape[3]
        if self.given["cache_kvs"]:
            cached = self.update_cache(k, v, layer, ends)
            if self.decoding:
                k, v = (part[:, :, : self.given["time_step"] + 1] for part in cached)

        kv_head_of = paddle.arange(q.shape[1]) // (q.shape[1] // k.shape[1])
        k, v = k.index_select(kv_head_of, axis=1), v.index_select(kv_head_of, axis=1)
        scores = paddle.matmul(q, k, transpose_y=True) / paddle.to_tensor(np.sqrt(q.shape[-1]))
        scores += HIDDEN * (1 - self.is_before(ends, k.shape[2])).reshape([self.batch, 1, 1, -1])
        if self.given["attn_mask"] is not None:
            scores += self.given["attn_mask"]
        attended = paddle.matmul(F.softmax(scores), v).transpose([0, 2, 1, 3]).flatten(2)
        return self.linear(attended, "linear", layer)


@pytest.mark.parametrize(("parameters", "dtype"), CELLS)
def test_result_and_caches_match_unfused_ops(parameters: dict[str, Any], dtype: str) -> None:
    arguments = make_arguments(dtype=dtype, **parameters)
    model = Unfused(copy.deepcopy(arguments), dtype)
    expected = model.run().numpy()

    got = op.reference(**arguments)

    # Paddle holds epsilon in float32, which bounds the agreement.
    if arguments["cache_kvs"]:
        got, caches = got
        np.testing.assert_allclose(caches, model.caches, rtol=0, atol=1e-9)
        np.testing.assert_array_equal(arguments["cache_kvs"], caches)
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-9)
    assert 0.5 < expected.std() < 4


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_decoding_after_a_prefill_continues_the_sequence(dtype: str) -> None:
    whole = make_arguments(dtype=dtype, stage="prefill", seq_len=5, heads=4, gqa_group_size=2, rotary_emb_dims=1)
    expected, expected_caches = op.reference(**copy.deepcopy(whole))

    op.reference(**whole | {"seq_lens": np.array([4, 4])})
    last_token = {"x": whole["x"][:, 4:], "rotary_embs": whole["rotary_embs"][..., 4:, :], "attn_mask": None}
    got, caches = op.reference(**whole | last_token | {"time_step": 4, "seq_lens": None})

    np.testing.assert_allclose(got, expected[:, 4:], rtol=0, atol=1e-12)
    np.testing.assert_allclose(caches, expected_caches, rtol=0, atol=1e-12)
