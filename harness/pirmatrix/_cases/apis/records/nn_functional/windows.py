"""Layouts, padding and sliding windows, for the counterparts of convolutions, pooling and images."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...counterparts import only_if

Margins = list[tuple[int, int]]  # before and after, for each axis of positions


def has_channels_last(data_format: str | None) -> bool:
    return (data_format or "").upper().endswith("C")


def channels_first(x: Any, data_format: str | None) -> Any:
    return np.moveaxis(x, -1, 1) if has_channels_last(data_format) else x


def laid_out(x: Any, data_format: str | None) -> Any:
    """The inverse of `channels_first`."""
    return np.moveaxis(x, 1, -1) if has_channels_last(data_format) else x


def per_axis(value: Any, rank: int) -> list[Any]:
    return list(np.broadcast_to(np.ravel(value), rank).tolist())


def reaches(kernel: Sequence[int], dilation: Any) -> list[int]:
    """How many positions a dilated kernel spans."""
    return [(width - 1) * gap + 1 for width, gap in zip(kernel, per_axis(dilation, len(kernel)), strict=True)]


def margins_of(
    padding: Any, sizes: Sequence[int], reach: Sequence[int], stride: Sequence[int], data_format: str | None
) -> Margins:
    """From any of the forms that the option `padding` has."""
    if str(padding).upper() == "SAME":
        totals = [max((-(-n // s) - 1) * s + r - n, 0) for n, r, s in zip(sizes, reach, stride, strict=True)]
        return [(total // 2, total - total // 2) for total in totals]
    numbers = np.asarray(0 if str(padding).upper() == "VALID" else padding)
    if numbers.shape == (len(sizes) + 2, 2):
        numbers = numbers[1:-1] if has_channels_last(data_format) else numbers[2:]
    only_if((numbers >= 0).all(), "negative padding")
    if numbers.size == 2 * len(sizes):
        return [(before, after) for before, after in numbers.reshape(-1, 2).tolist()]
    return [(both, both) for both in per_axis(numbers, len(sizes))]


def padded(x: Any, margins: Margins) -> Any:
    return np.pad(x, [(0, 0), (0, 0), *margins])


def window_counts(sizes: Sequence[int], reach: Sequence[int], stride: Sequence[int]) -> list[int]:
    counts = [(n - r) // s + 1 for n, r, s in zip(sizes, reach, stride, strict=True)]
    only_if(min(counts) > 0, "a kernel that is larger than the input")
    return counts


def taps(
    kernel: Sequence[int], counts: Sequence[int], stride: Sequence[int], dilation: Any
) -> Iterator[tuple[Any, Any]]:
    """For each place in the kernel, its subscript, and that of the positions which it meets as the window slides."""
    for place in np.ndindex(*kernel):
        starts = np.multiply(place, per_axis(dilation, len(kernel)))
        yield (..., *place), (..., *(slice(at, at + n * s, s) for at, n, s in zip(starts, counts, stride, strict=True)))
