"""Block attention's reference, against Paddle's unfused ops for one token and head at a time."""

import copy
import decimal
from collections.abc import Iterator
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix_ops import block_multihead_attention as blocks
from support import built_in_cases

CASES = built_in_cases("block_multihead_attention")


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


def attention(q: Any, keys: Any, values: Any, mask: Any) -> Any:
    q, keys, values, mask = (paddle.to_tensor(np.array(t, dtype="float64")) for t in (q, keys, values, mask))
    return paddle.matmul(F.softmax(paddle.matmul(keys, q) * len(q) ** -0.5 + mask), values).numpy()


def rounded(x: Any, a: dict[str, Any]) -> Any:
    rule = [decimal.ROUND_HALF_EVEN, decimal.ROUND_HALF_UP][a["quant_round_type"]]
    whole = np.vectorize(lambda it: int(decimal.Decimal(it).to_integral_value(rule)))(x)
    return np.clip(whole, a.get("quant_min_bound", -127), a.get("quant_max_bound", 127))


def rotated(t: Any, position: int, a: dict[str, Any]) -> Any:
    """Rope as a product of complex numbers. It does not read the table, and so checks that too."""
    half = t.shape[-1] // 2
    first, second = (np.s_[..., :half], np.s_[..., half:]) if a["use_neox_style"] else (np.s_[:, ::2], np.s_[:, 1::2])
    turned = (t[first] + 1j * t[second]) * np.exp(1j * position / a.get("rope_theta", 1e4) ** (np.arange(half) / half))
    result = np.empty_like(t)
    result[first], result[second] = turned.real, turned.imag
    return result


def by_token(a: dict[str, Any]) -> list[Any]:
    """Finds tokens by counting them, where the reference reads the offsets."""
    caches = {"k": a["key_cache"].copy(), "v": a["value_cache"].copy()}
    _, kv_heads, block_size, dim = caches["k"].shape
    x = (a["qkv"] * a.get("qkv_out_scale", 1.0) + a.get("qkv_bias", 0.0)).reshape(len(a["qkv"]), -1, dim)
    heads = x.shape[1] - 2 * kv_heads
    prefix = a["pre_key_cache"].shape[2] if "pre_key_cache" in a else 0
    cached = a["seq_lens_decoder"][:, 0]
    places = [(row, cached[row] + i) for row, count in enumerate(a["seq_lens_this_time"][:, 0]) for i in range(count)]

    qkv = x.copy()
    for token, (row, position) in enumerate(places if "rope_emb" in a else []):
        x[token, :-kv_heads] = rotated(x[token, :-kv_heads], position, a)
        if not cached[row]:
            qkv[token] = x[token]
    new = {"k": x[:, heads:-kv_heads], "v": x[:, -kv_heads:]}

    def sequence(name: str, row: int) -> Any:
        """All its keys or values, as [position, head, dim]. The new ones also go into the cache."""
        quant, dequant = a[f"cache_{name}_quant_scales"], a[f"cache_{name}_dequant_scales"]
        if a.get("use_dynamic_cachekv_quant"):
            quant, dequant = quant[row] if cached[row] else 127 / abs(new[name]).max(axis=(0, 2)), dequant[row]

        def slot(position: int) -> Any:
            return caches[name][a["block_tables"][row, position // block_size], :, position % block_size]

        old = [slot(position) for position in range(prefix + cached[row] if cached[row] else 0)]
        fresh = [new[name][token] for token, place in enumerate(places) if place[0] == row]
        if prefix and not cached[row]:
            fresh = [*a["pre_key_cache" if name == "k" else "pre_value_cache"][row].swapaxes(0, 1), *fresh]
        for position, it in enumerate(fresh, len(old)):
            slot(position)[:] = it if quant is None else rounded(it * quant[:, None], a) + 128
        return np.array([*(it if quant is None else (it - 128.0) * dequant[:, None] for it in old), *fresh])

    seen = {(name, row): sequence(name, row) for name in caches for row in dict(places)}
    out = np.zeros((len(places), heads, dim))
    for token, head in np.ndindex(len(places), heads):
        row, position = places[token]
        keys, values = (seen[name, row][:, head * kv_heads // heads] for name in caches)
        mask = a.get("tgt_mask" if cached[row] else "mask")
        if mask is None and not prefix:
            keys, values = keys[: position + 1], values[: position + 1]
        bias = 0.0 if mask is None else mask[row, head % mask.shape[1], position - cached[row], : len(keys)]
        out[token, head] = attention(x[token, head], keys, values, bias)

    out = (out.reshape(len(places), -1) + a.get("out_shift", 0.0)) * a.get("out_smooth", 1.0)
    if "out_scale" in a:
        # These cases' values are whole numbers, and small enough for float8 to hold exactly.
        out = rounded(out * a["out_scale"] * a["quant_max_bound"], a)
    return [out, a["qkv"] if "qkv_out_scale" in a else qkv.reshape(len(qkv), -1), caches["k"], caches["v"]]


@pytest.mark.parametrize(("op", "arguments"), CASES)
def test_reference_agrees_with_unfused_ops(op: Any, arguments: dict[str, Any]) -> None:
    given = copy.deepcopy(arguments) | {"all_outputs": True}
    result = op.reference(**given)
    for got, expected in zip(result, by_token(arguments), strict=True):
        assert got.shape == expected.shape
        np.testing.assert_allclose(got.astype("float64"), expected, rtol=1e-6, atol=1e-6)
    assert all(got is given[name] for got, name in zip(result[1:], ("qkv", "key_cache", "value_cache"), strict=True))


@pytest.mark.parametrize("rope", ["adjacent", "neox"])
def test_decoding_continues_a_prompt(rope: str) -> None:
    def inputs(**lengths: Any) -> dict[str, Any]:
        # One seed and equal numbers of blocks give one block table.
        return blocks.inputs(np.random.default_rng(0), heads=4, kv_heads=2, rope=rope, **lengths)

    whole, start, step = inputs(prompts=[35]), inputs(prompts=[34]), inputs(cached=[34])
    start["qkv"], step["qkv"] = whole["qkv"][:-1].copy(), whole["qkv"][-1:].copy()
    _, step["key_cache"], step["value_cache"] = blocks.reference(**start)
    np.testing.assert_allclose(blocks.reference(**step)[0], blocks.reference(**whole)[0][-1:], atol=1e-6)


@pytest.mark.parametrize("lengths", [{"prompts": [6, 3]}, {"cached": [5, 9]}])
def test_cases_with_an_int8_cache_tell_the_round_types_apart(lengths: dict[str, Any]) -> None:
    def key_cache(round_type: int) -> Any:
        a = blocks.inputs(np.random.default_rng(0), cache_quant="static", quant_round_type=round_type, **lengths)
        return blocks.reference(**a | {"qkv": a["qkv"].astype("float16").astype("float64")})[1].astype(int)

    assert np.abs(key_cache(0) - key_cache(1)).max() == 1


def test_stand_in_refuses_swapped_longest_lengths() -> None:
    a = blocks.inputs(np.random.default_rng(0), prompts=[6, 0], cached=[0, 9])
    with pytest.raises(ValueError, match="6 is less than the largest of seq_lens_decoder"):
        blocks.kernel("float16", False, np.array([9]), np.array([6]), **a)


@pytest.mark.parametrize(("op", "arguments"), built_in_cases("blha_get_max_len"))
def test_longest_lengths(op: Any, arguments: dict[str, Any]) -> None:
    rows = range(arguments["batch_size"].size)
    for got, name in zip(op.reference(**arguments), ("seq_lens_encoder", "seq_lens_decoder"), strict=True):
        assert got.dtype == "int32"
        assert got.tolist() == [max(arguments[name][row].item() for row in rows)]
