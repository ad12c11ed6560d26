"""`paddle.sparse.nn.functional`. An element that is not stored takes no part."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import listed
from ...record import Namespace
from ...torch_adapters import F

api = Namespace("paddle.sparse.nn.functional")


def leaky_relu(x: Any, negative_slope: float = 0.01) -> Any:
    return np.where(x > 0, x, negative_slope * x)


def softmax(x: Any, axis: int = -1) -> Any:
    kept = np.where(x.stored, x, -np.inf)
    weights = np.exp(kept - kept.max(axis, keepdims=True))
    return np.where(x.stored, weights / weights.sum(axis, keepdims=True), 0)


api("leaky_relu", "f32[3,4]", steep="f32[3,4], negative_slope=0.3", numpy=leaky_relu, torch=F.leaky_relu)
api("relu", "f32[3,4]", numpy=lambda x: np.maximum(x, 0), torch=F.relu)
api("relu6", "f32[3,4]", inputs={"x": m.WIDE}, numpy=lambda x: np.clip(x, 0, 6), torch=F.relu6)
api("softmax", "f32[3,4]", axis="f32[3,4], axis=0", allows=[allow.NEEDS_FINITE], numpy=softmax)


def taps(x: Any, kernel: Any, stride: Any, padding: Any, dilation: Any = 1) -> Iterator[Any]:
    """For each place in the kernel, what it sees from each place of the result. Channels come last."""
    strides, pads, dilations = (np.array(listed(it, len(kernel))) for it in (stride, padding, dilation))
    only_if(pads.dtype.kind == "i" and pads.shape == strides.shape, "this way to give the padding")
    padded = np.pad(x, [(0, 0), *zip(pads, pads, strict=True), (0, 0)])
    ends = padded.shape[1:-1] - np.subtract(kernel, 1) * dilations
    for place in np.ndindex(*kernel):
        starts = place * dilations
        yield padded[(slice(None), *map(slice, starts, starts + ends, strides))]


def conv(x: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1) -> Any:
    """The result is stored wherever the kernel meets an element."""
    geometry = weight.shape[:-2], stride, padding, dilation
    only_if(weight.shape[-2] == x.shape[-1] and weight.ndim == x.ndim, "a weight that does not fit")
    total = sum(map(np.matmul, taps(x, *geometry), weight.reshape(-1, *weight.shape[-2:])))
    return np.where(sum(taps(x.stored[..., :1], *geometry)), total + (0 if bias is None else bias), 0)


def subm_conv(x: Any, weight: Any, bias: Any = None, padding: Any = 0, dilation: Any = 1, key: Any = None) -> Any:
    """The result is stored where the input is, so the kernel is centred whatever the padding."""
    kernel = np.array(weight.shape[:-2])
    only_if((kernel % 2).all(), "a kernel with no centre")
    return np.where(x.stored[..., :1], conv(x, weight, bias, 1, list(kernel // 2 * dilation), dilation), 0)


def max_pool(x: Any, kernel_size: Any, stride: Any = None, padding: Any = 0) -> Any:
    geometry = listed(kernel_size, 3), stride or kernel_size, padding
    stored = np.array([*taps(x.stored, *geometry)])
    return np.where(stored.any(0), np.where(stored, [*taps(x, *geometry)], -np.inf).max(0), 0)


ONE_LAYOUT = {"data_format": "It takes no other value"}
ONE_GROUP = ONE_LAYOUT | {"groups": "It takes no other value"}
SUBMANIFOLD = ONE_GROUP | {
    "stride": "The result has the input's places",
    "padding": "The result has the input's places",
    "key": "It names a table of places for later calls to share",
}
IMAGE, VOLUME = "f32[1,4,5,2]", "f32[1,3,2,4,2]"

convolution = functools.partial(api, allows=[allow.NEEDS_FINITE], inert=ONE_GROUP, numpy=conv)
convolution(
    "conv2d",
    f"{IMAGE}, f32[2,3,2,3]",
    options=f"{IMAGE}, f32[2,2,2,3], f32[3], stride=[2,1], padding=[1,0], dilation=[1,2]",
)
convolution(
    "conv3d",
    f"{VOLUME}, f32[2,1,2,2,3]",
    options=f"{VOLUME}, f32[2,1,2,2,3], f32[3], stride=[2,1,1], padding=[1,0,0], dilation=[1,1,2]",
)
for suffix in ("", "_igemm"):
    submanifold = functools.partial(convolution, inert=SUBMANIFOLD, numpy=subm_conv)
    submanifold(
        f"subm_conv2d{suffix}",
        f"{IMAGE}, f32[3,3,2,2], padding=1",
        options=f'{IMAGE}, f32[3,3,2,2], f32[2], padding=1, key="places"',
        dilated=f"{IMAGE}, f32[3,3,2,2], padding=2, dilation=2",
    )
    submanifold(
        f"subm_conv3d{suffix}",
        f"{VOLUME}, f32[3,1,3,2,2], padding=[1,0,1]",
        options=f'{VOLUME}, f32[3,1,3,2,2], f32[2], padding=[1,0,1], key="places"',
        dilated=f"{VOLUME}, f32[3,1,3,2,2], padding=[2,0,2], dilation=2",
    )


def max_pool3d(x: Any, kernel_size: Any, stride: Any = None, padding: Any = 0, ceil_mode: bool = False) -> Any:
    """Rounding the size up is the same as adding places that hold nothing."""
    if not ceil_mode:
        return max_pool(x, kernel_size, stride, padding)
    spare = (np.subtract(kernel_size, x.shape[1:-1]) - np.multiply(2, padding)) % (stride or kernel_size)
    grown = np.pad(x, widths := [(0, 0), *((0, it) for it in spare), (0, 0)]).view(type(x))
    grown.stored = np.pad(x.stored, widths)
    return max_pool(grown, kernel_size, stride, padding)


api(
    "max_pool3d",
    f"{VOLUME}, 2",
    options=f"{VOLUME}, [2,1,2], stride=[1,1,2], padding=[1,0,0]",
    ceil=f"{VOLUME}, 2, ceil_mode=True",
    inputs={"x": m.distinct},
    inert=ONE_LAYOUT,
    numpy=max_pool3d,
)


def under_causal_pattern(paddle: Any, attention: Any, operands: Any) -> Any:
    """Of two positions, the first sees only itself."""
    return attention(*operands, paddle.sparse.sparse_csr_tensor([0, 1, 3], [0, 0, 1], [1.0, 1.0, 1.0], [1, 2, 2]))


api(
    "attention",
    "[f32[1,1,2,4], f32[1,1,2,4], f32[1,1,2,4]]",
    usage=under_causal_pattern,
    allows=[allow.because("The pattern has two positions", linked_sizes=True)],
)
