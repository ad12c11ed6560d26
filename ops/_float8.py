"""Float8 with block scales: 128 neighbours in a row, or a tile of 128 by 128, share one float32 scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

BLOCK = 128
LARGEST = 448.0  # of float8_e4m3fn
EXPONENT_BIAS = 127  # of float32, whose exponent byte a packed scale keeps


def cast(x: Any, dtype: str = "float8_e4m3fn") -> Any:
    """Rounded as the kernels round: to float32, in which they compute, and from there to `dtype`."""
    import ml_dtypes  # here, since it is slow to import and every run lists these ops

    return x.astype("float32").astype(getattr(ml_dtypes, dtype, dtype))


def count_blocks(length: int, size: int = BLOCK) -> int:
    return -(-length // size)


def padded(x: Any, height: int, width: int) -> Any:
    """With zeros up to the next multiples of these sizes."""
    return np.pad(x, [(0, -x.shape[0] % height), (0, -x.shape[1] % width)])


def per_element(scales: Any, shape: Sequence[int], height: int = 1) -> Any:
    return scales.repeat(height, axis=0).repeat(BLOCK, axis=1)[: shape[0], : shape[1]]


def quantise(x: Any, power_of_two: bool, epsilon: float = 0.0, height: int = 1) -> tuple[Any, Any]:
    """A matrix as float8, and the scale that restores each block of `height` rows and 128 columns."""
    rows, columns = count_blocks(x.shape[0], height), count_blocks(x.shape[1])
    blocks = padded(np.abs(x), height, BLOCK).reshape(rows, height, columns, BLOCK)
    largest = np.maximum(blocks.max(axis=(1, 3)), epsilon)
    # Half-precision inputs often land on a tie between two float8 values. The kernels' float32 rounding settles it.
    factors = (LARGEST / np.where(largest == 0, LARGEST, largest)).astype("float32")
    if power_of_two:
        factors = np.ldexp(np.float32(0.5), np.frexp(factors)[1])
    scaled = x * per_element(factors, x.shape, height)
    return cast(np.clip(scaled, -LARGEST, LARGEST)), np.reciprocal(factors)


def dequantise(x: Any, scales: Any, height: int = 1) -> Any:
    return x * per_element(scales, x.shape, height)


def quantise_by_expert(x: Any, tokens_per_expert: Sequence[int], power_of_two: bool) -> tuple[list[Any], list[Any]]:
    """Each expert's rows as float8 [columns, tokens], and their scales as [tokens / 128, columns]."""
    if sum(tokens_per_expert) != len(x):
        raise ValueError(f"the experts have {sum(tokens_per_expert)} tokens, and x has {len(x)}")
    experts = [quantise(rows.T, power_of_two) for rows in np.split(x, np.cumsum(tokens_per_expert)[:-1])]
    return [out for out, _ in experts], [scales.T for _, scales in experts]


def pack(scales: Any) -> Any:
    """Powers of two in the UE8M0 format: a byte for each exponent, and four of a row's bytes in an int32."""
    exponents = (np.log2(scales).round() + EXPONENT_BIAS).astype("uint8")
    return np.ascontiguousarray(padded(exponents, 1, 4)).view("int32")


def unpack(words: Any) -> Any:
    return np.exp2(np.ascontiguousarray(words).view("uint8") - np.float64(EXPONENT_BIAS))


def uneven(rng: np.random.Generator, shape: Sequence[int]) -> Any:
    """A matrix whose rows, columns and tiles differ in size, so that a scale in the wrong place shows."""
    rows, columns = shape
    tiles = per_element(rng.uniform(-2, 2, size=(count_blocks(rows), count_blocks(columns))), shape, BLOCK)
    return rng.normal(size=shape) * np.exp2(tiles + rng.uniform(-1, 1, size=(rows, 1)) + rng.uniform(-1, 1, columns))
