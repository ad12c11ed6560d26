"""The references of the float8 ops, on each of their cases, against a search by block and Paddle's unfused ops."""

import math
import struct
from collections.abc import Callable, Iterator
from typing import Any

import ml_dtypes
import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from pirmatrix._data import dtypes, tree
from pirmatrix_ops import _float8, fp8_gemm_blockwise, fp8_quant_blockwise
from support import built_in_cases

# Each size that e4m3 holds, in the order of its bits: four of exponent, three of fraction, and the last code is NaN.
SIZES = np.array([(code % 8 + (8 if code >= 8 else 0)) * 2.0 ** (max(code // 8, 1) - 10) for code in range(127)])


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


def tensor(array: Any) -> Any:
    return paddle.to_tensor(np.ascontiguousarray(array, dtype="float64"), stop_gradient=False)


def as_in_a_run(arguments: dict[str, Any]) -> dict[str, Any]:
    """A float64 copy, rounded first, since it is half precision that lands on ties."""
    arrays = tree.arrays(arguments)
    arrays |= {path: dtypes.narrow(array, "bfloat16") for path, array in arrays.items() if array.dtype == "float64"}
    return tree.substitute(arguments, {path: dtypes.widen(array) for path, array in arrays.items()})


def nearest(values: Any) -> Any:
    """A tie goes to the even code."""
    above = np.clip(np.searchsorted(SIZES, np.abs(values)), 1, len(SIZES) - 1)
    lean = 2 * np.abs(values) - SIZES[above] - SIZES[above - 1]
    return np.sign(values) * SIZES[above - ((lean < 0) | ((lean == 0) & (above % 2 == 1)))]


def by_block(x: Any, height: int, width: int, power_of_two: bool, epsilon: float = 0.0) -> list[Any]:
    out, scales = np.zeros(x.shape), np.zeros((math.ceil(len(x) / height), math.ceil(x.shape[1] / width)))
    for row, column in np.ndindex(scales.shape):
        block = np.s_[row * height : (row + 1) * height, column * width : (column + 1) * width]
        largest = max(np.abs(x[block]).max(), epsilon)
        factor = float(np.float32(SIZES[-1] / largest)) if largest else 1.0
        if power_of_two:
            factor = 2.0 ** math.floor(math.log2(factor))
        out[block], scales[row, column] = nearest((x[block] * factor).astype("float32")), 1 / factor
    return [out, scales]


def as_words(scales: Any) -> Any:
    rows = [bytes(struct.unpack("<I", struct.pack("<f", scale))[0] >> 23 for scale in row) for row in scales]
    return np.array([struct.unpack(f"<{len(row) // 4}i", row) for row in rows])


def quant(a: dict[str, Any]) -> list[Any]:
    x, side, packed = a["x"], int(a["quant_method"].split("x")[0]), a["using_ue8m0_scale"]
    settings = a["using_pow2_scale"] or packed, a["epsilon"]
    pairs = [] if a["return_transpose_only"] else [by_block(x, side, 128, *settings)]
    if a["input_transpose"]:
        pairs.append([array.T for array in by_block(x, 128, side, *settings)])
    results = []
    for out, scales in pairs:
        stored = as_words([scales[row // side] for row in range(len(out))]) if packed else scales
        results += [out, stored.T if a["output_scale_transpose"] else stored]
    return results


def dequant(a: dict[str, Any]) -> list[Any]:
    x, scales = a["x"], a["x_scale"]
    out = np.zeros(x.shape, "float32")
    for row, column in np.ndindex(x.shape):
        block = column // 128
        if scales.dtype == "int32":
            exponent = int(scales[row, block // 4]) >> 8 * (block % 4) & 0xFF
            (scale,) = struct.unpack("<f", struct.pack("<I", exponent << 23))
        else:
            scale = scales[row, block]
        out[row, column] = x[row, column] * scale
    return [out.astype(ml_dtypes.bfloat16)]


def stack(a: dict[str, Any]) -> list[Any]:
    each = [by_block(matrix, 128, 128, False) for matrix in a["x"]]
    return [np.vstack([part.T if a["transpose"] else part for part in parts]) for parts in zip(*each, strict=True)]


def by_expert(tokens: Any, a: dict[str, Any]) -> list[Any]:
    out, scales = by_block(tokens, 128, 1, a["pow_2_scales"])
    owners = np.repeat(range(len(a["tokens_per_expert"])), a["tokens_per_expert"])
    experts = range(len(a["tokens_per_expert"]))
    return [out[owners == e].T for e in experts] + [scales[owners[::128] == e] for e in experts]


def split(a: dict[str, Any]) -> list[Any]:
    x = a["x"] if a["input_scales"] is None else dequant({"x": a["x"], "x_scale": a["input_scales"]})[0]
    return by_expert(x.astype("float64"), a)


def split_wlch(a: dict[str, Any]) -> list[Any]:
    x = a["x"]
    return by_expert(np.array([x[i, j, k] for j, i, k in np.ndindex(x.shape[1], x.shape[0], x.shape[2])]), a)


def swiglu(x: Any) -> Any:
    gate, value = paddle.chunk(x, 2, axis=-1)
    return F.silu(gate) * value


def swiglu_quant(a: dict[str, Any]) -> list[Any]:
    activated = swiglu(tensor(a["x"])).flatten(0, -2)
    weighted = activated if a["prob"] is None else activated * tensor(a["prob"])
    return by_block(weighted.numpy(), 1, 128, a["using_pow2_scaling"])


def swiglu_backward(a: dict[str, Any]) -> list[Any]:
    o1, probs = tensor(a["o1"]), tensor(a["unzipped_probs"])
    o2_s = swiglu(o1) * probs
    o2_s.backward(tensor(a["do2_s"]))
    return [o1.grad.numpy(), probs.grad.numpy(), o2_s.numpy()]


def gemm(a: dict[str, Any]) -> list[Any]:
    def scales(name: str, block: int) -> Any:
        stored, rows = a[f"{name}_decode_scale"], np.arange(len(a[name]))
        return stored[block, rows] if a[f"is_{name}_1d_scaled"] else stored[rows // 128, block]

    total = a["out"] if a["accumulate"] else 0.0
    for block, start in enumerate(range(0, a["a"].shape[1], 128)):
        left, right = (tensor(a[name][:, start : start + 128]) for name in "ab")
        part = paddle.matmul(left, right, transpose_y=True).numpy()
        total = total + part * np.outer(scales("a", block), scales("b", block))
    return [total.astype(dtypes.numpy_dtype(a["out_dtype"])) if a["out"] is None else total]


INDEPENDENT: dict[str, Callable[[dict[str, Any]], list[Any]]] = {
    "fp8_quant_blockwise": quant,
    "fp8_gemm_blockwise": gemm,
    "fused_act_dequant": dequant,
    "fused_stack_transpose_quant": stack,
    "fused_transpose_split_quant": split,
    "fused_transpose_wlch_split_quant": split_wlch,
    "fused_weighted_swiglu_act_quant": swiglu_quant,
    "fused_swiglu_weighted_bwd": swiglu_backward,
}
FROM_FLOAT8 = built_in_cases("fused_transpose_split_quant", dtype="float8_e4m3fn")


@pytest.mark.parametrize(("op", "arguments"), built_in_cases(*INDEPENDENT) + FROM_FLOAT8)
def test_reference_agrees_with_independent_maths(op: Any, arguments: dict[str, Any]) -> None:
    results = tree.arrays({"result": op.reference(**as_in_a_run(arguments))}).values()
    for got, expected in zip(results, INDEPENDENT[op.name](as_in_a_run(arguments)), strict=True):
        assert got.shape == expected.shape
        rtol = 0 if got.dtype == "int32" else 2e-7
        np.testing.assert_allclose(got.astype("float64"), expected.astype("float64"), rtol=rtol, atol=1e-12)


@pytest.mark.parametrize("height", [1, 128])
@pytest.mark.parametrize("power_of_two", [False, True])
def test_quantising_loses_at_most_half_a_step_and_uses_the_range(height: int, power_of_two: bool) -> None:
    x = _float8.uneven(np.random.default_rng(0), (256, 256))
    out, scales = _float8.quantise(x, power_of_two, height=height)
    assert (out.dtype, scales.dtype) == (ml_dtypes.float8_e4m3fn, np.float32)
    error = np.abs(_float8.dequantise(out.astype("float64"), scales, height) - x)
    assert np.all(error <= np.abs(x) / 16 + SIZES[1] * scales.max())
    tops = np.abs(out.astype("float64")).reshape(-1, height, 2, 128).max(axis=(1, 3))
    assert np.all(tops >= (224 if power_of_two else 448))


@pytest.mark.parametrize(("transposed", "shape"), [(False, (8, 2)), (True, (2, 8))])
def test_quant_stand_in_allocates_scales_for_a_multiple_of_four_rows(transposed: bool, shape: tuple[int, int]) -> None:
    a = fp8_quant_blockwise.inputs(np.random.default_rng(0), shape=(5, 132), output_scale_transpose=transposed)
    del a["quant_method"]
    assert fp8_quant_blockwise.kernel(using_1x128_vec_quant=True, using_e5m2=False, **a)[1].shape == shape


def test_gemm_takes_what_quant_gives() -> None:
    rng = np.random.default_rng(0)
    x, weight = _float8.uneven(rng, (8, 512)), _float8.uneven(rng, (256, 512))
    options = fp8_quant_blockwise.inputs(rng)
    by_row = fp8_quant_blockwise.reference(**options | {"x": x})
    tiles = {"x": weight, "quant_method": "128x128", "output_scale_transpose": False}
    by_tile = fp8_quant_blockwise.reference(**options | tiles)
    product = fp8_gemm_blockwise.reference(*map(dtypes.widen, (*by_row, *by_tile)), None, False, True, False)
    assert np.linalg.norm(product - x @ weight.T) < 0.05 * np.linalg.norm(x @ weight.T)
