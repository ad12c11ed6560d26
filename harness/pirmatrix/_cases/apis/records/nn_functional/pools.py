"""The counterparts of pooling, for any rank. A window is a box, so they reduce one axis at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...counterparts import Typed, only_if
from ...formulas import listed
from .windows import channels_first, laid_out, margins_of, per_axis


class _Spans(NamedTuple):
    """The windows along one axis. They may reach into the padding."""

    starts: Any
    ends: Any

    def places(self, size: int) -> tuple[Any, Any]:
        """A row of positions for each window, filled up with its last one, and which of them are no repeats."""
        starts, ends = np.maximum(self.starts, 0)[:, None], np.minimum(self.ends, size)[:, None]
        only_if((starts < ends).all(), "a window with nothing in it")
        places = starts + np.arange((ends - starts).max())
        return np.minimum(places, ends - 1), places < ends


def _sliding(x: Any, kernel: Any, stride: Any, padding: Any, ceil_mode: bool, data_format: str | None) -> list[_Spans]:
    kernel = per_axis(kernel, x.ndim - 2)
    stride = kernel if stride is None else per_axis(stride, x.ndim - 2)
    margins, found = margins_of(padding, x.shape[2:], kernel, stride, data_format), []
    for size, width, step, (before, after) in zip(x.shape[2:], kernel, stride, margins, strict=True):
        last = size + after - width
        only_if(last >= -before, "a kernel that is larger than the input")
        # `ceil_mode` adds a partial window, provided that it starts within the input.
        starts = np.arange(-before, max(min(last + step, size) if ceil_mode else 0, last + 1), step)
        found.append(_Spans(starts, np.minimum(starts + width, size + after)))
    return found


def _sizes(x: Any, output_size: Any) -> list[tuple[int, int]]:
    """Of each axis, before and after."""
    pairs = zip(x.shape[2:], listed(output_size, x.ndim - 2), strict=True)
    return [(size, size if count is None else count) for size, count in pairs]


def _adaptive(x: Any, output_size: Any) -> list[_Spans]:
    return [_Spans(np.arange(n) * size // n, -(np.arange(1, n + 1) * -size // n)) for size, n in _sizes(x, output_size)]


def _sums(x: Any, windows: list[_Spans]) -> Any:
    for spans in windows:  # each turn moves an axis to the end
        places, is_counted = spans.places(x.shape[2])
        x = np.moveaxis(x, 2, -1)[..., places].sum(-1, where=is_counted)
    return x


def _means(x: Any, windows: list[_Spans]) -> Any:
    return _sums(x, windows) / _sums(np.ones((1, 1, *x.shape[2:])), windows)


def _maxima(x: Any, windows: list[_Spans], return_mask: bool = False, data_format: str | None = None) -> Any:
    mask = np.broadcast_to(np.arange(math.prod(x.shape[2:])).reshape(x.shape[2:]), x.shape)
    for spans in windows:
        places, _ = spans.places(x.shape[2])
        x, mask = (np.moveaxis(it, 2, -1)[..., places] for it in (x, mask))
        best = x.argmax(-1, keepdims=True)
        x, mask = (np.take_along_axis(it, best, -1)[..., 0] for it in (x, mask))
    return (x, Typed(mask, None)) if return_mask else laid_out(x, data_format)


def avg_pool(
    x: Any, kernel_size: Any, stride: Any = None, padding: Any = 0, ceil_mode: bool = False, exclusive: bool = True,
    divisor_override: float | None = None, data_format: str | None = None,
) -> Any:  # fmt: skip
    x = channels_first(x, data_format)
    windows = _sliding(x, kernel_size, stride, padding, ceil_mode, data_format)
    if exclusive and not divisor_override:
        return laid_out(_means(x, windows), data_format)
    volumes = math.prod(np.ix_(*(ends - starts for starts, ends in windows)))
    return laid_out(_sums(x, windows) / (divisor_override or volumes), data_format)


def max_pool(
    x: Any, kernel_size: Any, stride: Any = None, padding: Any = 0, return_mask: bool = False, ceil_mode: bool = False,
    data_format: str | None = None,
) -> Any:  # fmt: skip
    x = channels_first(x, data_format)
    return _maxima(x, _sliding(x, kernel_size, stride, padding, ceil_mode, data_format), return_mask, data_format)


def lp_pool(
    x: Any, norm_type: float, kernel_size: Any, stride: Any = None, padding: Any = 0, ceil_mode: bool = False,
    data_format: str | None = None,
) -> Any:  # fmt: skip
    only_if(norm_type > 0 and (norm_type % 2 == 0 or not (x < 0).any()), "this power of these numbers")
    x = channels_first(x, data_format)
    windows = _sliding(x, kernel_size, stride, padding, ceil_mode, data_format)
    norms = _maxima(x, windows) if norm_type == math.inf else _sums(x**norm_type, windows) ** (1 / norm_type)
    return laid_out(norms, data_format)


def adaptive_avg_pool(x: Any, output_size: Any, data_format: str | None = None) -> Any:
    x = channels_first(x, data_format)
    return laid_out(_means(x, _adaptive(x, output_size)), data_format)


def adaptive_max_pool(x: Any, output_size: Any, return_mask: bool = False) -> Any:
    return _maxima(x, _adaptive(x, output_size), return_mask)


def fractional_max_pool(
    x: Any, output_size: Any, kernel_size: Any = None, random_u: float = 0.0, return_mask: bool = False
) -> Any:
    only_if(random_u, "a random draw")
    only_if(kernel_size is None, "overlapping windows, whose places are not documented")
    windows = []
    for size, count in _sizes(x, output_size):
        exact = size / count * (np.arange(count + 1) + random_u)
        only_if((abs(exact - exact.round()) > 1e-4).all(), "a window that rounding decides")
        only_if(exact[0] < 1, "documented windows that leave out a part of the input")
        edges = np.ceil(exact - 1).astype(int)
        windows.append(_Spans(edges[:-1], edges[1:]))
    return _maxima(x, windows, return_mask)


def max_unpool(
    x: Any, indices: Any, kernel_size: Any, stride: Any = None, padding: Any = 0, output_size: Any = None
) -> Any:
    least = np.subtract(x.shape[2:], 1) * (stride or kernel_size) + kernel_size - np.multiply(padding, 2)
    sizes = least if output_size is None else output_size[2 - x.ndim :]
    values, places = (it.reshape(*x.shape[:2], math.prod(x.shape[2:])) for it in (x, indices))
    only_if((places >= 0).all() and np.diff(np.sort(places)).all(), "a negative or repeated index")
    result = np.zeros((*x.shape[:2], math.prod(sizes)), x.dtype)
    np.put_along_axis(result, places, values, -1)
    return result.reshape(*x.shape[:2], *sizes)
