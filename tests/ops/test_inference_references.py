"""The references of the fused inference ops, on each of their cases, against Paddle's unfused ops in float64."""

from collections.abc import Callable, Iterator
from typing import Any

import autograd
import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix_ops import fused_rms_norm_ext
from support import built_in_cases


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


def tensor(array: Any) -> Any:
    return paddle.to_tensor(np.ascontiguousarray(array, dtype="float64"), stop_gradient=False)


def stored(out: Any, shift: Any, smooth: Any, scale: float | None, a: dict[str, Any]) -> Any:
    if shift is not None:
        out = (out + shift) * smooth
    if scale is None:
        return out
    scaled = np.clip(out * scale * a["quant_max_bound"], a["quant_min_bound"], a["quant_max_bound"])
    # Python rounds ties to even, and a nudge sends them away from zero.
    return np.vectorize(round)(scaled * (1 + 1e-12 * a["quant_round_type"]))


def attention(q: Any, k: Any, v: Any, mask: Any, scale: float) -> Any:
    return paddle.matmul(F.softmax(paddle.matmul(tensor(q * scale), tensor(k.T)) + tensor(mask)), tensor(v)).numpy()


def bias_act(a: dict[str, Any]) -> list[Any]:
    h = tensor(a["x"] * a.get("dequant_scales", 1.0) + a.get("bias", 0.0))
    if a["act_method"].endswith("glu"):
        gate, value = paddle.chunk(h, 2, axis=-1)
        out = (F.gelu if a["act_method"] == "geglu" else F.silu)(gate) * value
    else:
        out = getattr(F, a["act_method"])(h)
    return [stored(out.numpy(), a.get("shift"), a.get("smooth"), a.get("quant_scale"), a)]


def rotated(t: Any, a: dict[str, Any]) -> Any:
    """Rope as a product of complex numbers."""
    halves = a["use_neox_rotary_style"]

    def pairs(u: Any) -> Any:
        lead = (len(t), -1, a["rotary_emb_dims"])
        half = t.shape[-1] // a["rotary_emb_dims"] // 2
        return u.reshape(*lead, 2, half).swapaxes(-1, -2) if halves else u.reshape(*lead, half, 2)

    cos, sin = (pairs(table)[..., 0] for table in a["rotary_tensor"])
    turned = (pairs(t) @ [1, 1j]) * (cos + 1j * sin)
    return np.stack([turned.real, turned.imag], axis=-2 if halves else -1).reshape(t.shape)


def decode(a: dict[str, Any]) -> list[Any]:
    keys, values = a["cache_kv"].copy()
    batch, kv_heads, max_len, dim = shape = keys.shape
    keys = keys.reshape(batch, kv_heads, -1, max_len, a["pack"]).swapaxes(2, 3).reshape(shape)
    x = (a["x"] * np.ravel(a.get("qkv_out_scale", 1.0)) + np.ravel(a.get("bias", 0.0))).reshape(batch, -1, dim)
    heads = x.shape[1] - 2 * kv_heads
    q, k, v = x[:, :heads], x[:, heads:-kv_heads], x[:, -kv_heads:]
    if "rotary_tensor" in a:
        q, k = rotated(q, a), rotated(k, a)
    mask = a.get("src_mask", np.zeros((batch, 1, 1, max_len)))
    beams = a.get("beam_cache_offset")
    out = np.zeros_like(q)
    for row, head in np.ndindex(batch, heads):
        step = a["sequence_lengths"][row, 0] if "sequence_lengths" in a else mask.shape[-1] - 1
        keys[row, :, step], values[row, :, step] = k[row], v[row]
        sources = np.full(step + 1, row)
        if beams is not None:
            sources[:step] = row - row % beams.shape[1] + beams.reshape(batch, -1)[row, :step]
        seen = sources, head * kv_heads // heads, np.arange(step + 1)
        bias = mask[row, head % mask.shape[1], :, : step + 1]
        out[row, head] = attention(q[row, head, None], keys[seen], values[seen], bias, dim**-0.5)[0]
    packed = keys.reshape(batch, kv_heads, max_len, -1, a["pack"]).swapaxes(2, 3).reshape(shape)
    out = stored(out.reshape(batch, -1), a.get("out_shift"), a.get("out_smooth"), a.get("out_scale"), a)
    return [out, np.stack([packed, values])] + ([] if beams is None else [beams])


def variable_length(a: dict[str, Any]) -> list[Any]:
    batch, heads, queries, dim = a["query"].shape
    _, kv_heads, keys, _ = a["key"].shape
    mask = a.get("mask", np.zeros((batch, 1, queries, keys)))
    if a["causal"]:
        mask = mask + np.triu(np.full((queries, keys), -1e9), 1)

    def one(row: int, head: int) -> Any:
        m, n = a["seq_lens"][row, 0], a["kv_seq_lens"][row, 0] + a.get("pre_cache_length", 0)
        k, v = (a[name][row, head * kv_heads // heads, :n] for name in ("key", "value"))
        bias = mask[row, head % mask.shape[1], :m, :n]
        return attention(a["query"][row, head, :m], k, v, bias, a["scale"] or dim**-0.5)

    rows = [np.array([[one(row, head) for head in range(heads)]]) for row in range(batch)]
    return rows if a["ragged"] else [np.concatenate(rows)]


def normalise(x: Any, scale: Any, epsilon: float) -> tuple[Any, Any]:
    invvar = paddle.rsqrt((x * x).mean(-1, keepdim=True) + tensor([epsilon]))
    return x * invvar * scale, invvar


def rms_norm(a: dict[str, Any]) -> list[Any]:
    y, invvar = normalise(tensor(a["x"]), tensor(a["scale"]), a["epsilon"])
    return [y.numpy(), invvar.numpy().ravel()] if a["with_invvar"] else [y.numpy()]


UNFUSED: dict[str, Callable[[dict[str, Any]], list[Any]]] = {
    "fused_bias_act": bias_act,
    "masked_multihead_attention": decode,
    "variable_length_memory_efficient_attention": variable_length,
    "fused_rms_norm_ext": rms_norm,
}


@pytest.mark.parametrize(("op", "arguments"), built_in_cases(*UNFUSED))
def test_reference_agrees_with_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    result = op.reference(**arguments)
    for got, expected in zip(
        result if isinstance(result, tuple) else [result], UNFUSED[op.name](arguments), strict=True
    ):
        assert got.shape == expected.shape
        np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-7)


def test_rms_norm_gradients_agree_with_unfused_ops() -> None:
    rng = np.random.default_rng(0)
    x, scale, cotangent = rng.normal(size=(2, 3, 7)), rng.normal(size=7), rng.normal(size=(2, 3, 7))
    leaves = tensor(x), tensor(scale)
    y, invvar = normalise(*leaves, 0.1)
    by_stand_in = fused_rms_norm_ext.backward(x, scale, invvar.numpy(), cotangent, 0.1)
    by_reference = autograd.make_vjp(fused_rms_norm_ext.reference, (0, 1))(x, scale, 0.1, False)[0](cotangent)
    y.backward(tensor(cotangent))
    for gradients in by_stand_in, by_reference:
        for got, leaf in zip(gradients, leaves, strict=True):
            np.testing.assert_allclose(got, leaf.grad.numpy(), rtol=1e-6, atol=1e-7)
