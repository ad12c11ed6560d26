"""`paddle.nn.functional`: images and sequences."""

import math
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import UNJUDGED, Typed, only_if
from ...formulas import converted
from ...record import Namespace
from ...torch_adapters import F, layers, torch
from .windows import Margins, channels_first, laid_out, padded, per_axis, reaches, taps, window_counts

api = Namespace("paddle.nn.functional")


def pad(
    x: Any, pad: Any, mode: str = "constant", value: Any = 0.0, data_format: str | None = None,
    pad_from_left_axis: bool = True,
) -> Any:  # fmt: skip
    pairs = np.reshape(pad, (-1, 2)).tolist()
    is_spatial = len(pairs) == x.ndim - 2 > 0
    only_if(is_spatial or mode == "constant", "this mode for other axes than the positions")
    only_if(x.size or mode == "constant", "copies of nothing")
    only_if(np.min(pad) >= 0, "negative padding")
    only_if(x.dtype.kind in "fc" or value == np.asarray(value).astype(x.dtype), "a value that the dtype cannot hold")
    if len(pairs) < x.ndim or not pad_from_left_axis:
        pairs = [[0, 0]] * (x.ndim - len(pairs)) + pairs[::-1]
    layout = data_format if is_spatial else None
    named: dict[str, Any] = {"mode": {"replicate": "edge", "circular": "wrap"}.get(mode, mode)}
    named |= {"constant_values": np.ravel(value)[0]} if mode == "constant" else {}
    return laid_out(np.pad(channels_first(x, layout), pairs, **named), layout)


api(
    "pad",
    "f32[2,3], [1,0,0,2], value=0.5",
    spatial="f32[1,1,3,3], [1,0,2,1]",
    reflect='f32[1,1,3,3], [1,0,2,1], mode="reflect"',
    replicate='f32[1,3,2], [1,2], mode="replicate", data_format="NLC"',
    circular='f32[1,1,2,2,2], [1,0,0,1,1,1], mode="circular", data_format="NCDHW"',
    tensor_sizes="f32[1,1,3,3], i32[4]",
    from_last="f32[2,3], [1,0,0,2], value=2.0, pad_from_left_axis=False",
    last_axis="f32[2,3], [1,2]",
    channels_last='f32[1,2,3,2], [1,0,2,1], mode="constant", value=2.0, data_format="NHWC"',
    inputs={"x": None, "pad": m.ONE, "padding": m.ONE},
    numpy=pad,
    torch=layers.pad,
)
api(
    "zeropad2d",
    "f32[1,1,3,3], [1,0,2,1]",
    channels_last='f32[1,2,3,2], [1,0,2,1], data_format="NHWC"',
    inputs={"x": None, "pad": m.ONE, "padding": m.ONE},
    numpy=lambda x, padding, data_format="NCHW": pad(x, per_axis(padding, 4), data_format=data_format),
)


def channel_shuffle(x: Any, groups: int, data_format: str = "NCHW") -> Any:
    x = channels_first(x, data_format)
    return laid_out(x[:, np.arange(x.shape[1]).reshape(groups, -1).T.ravel()], data_format)


def pixel_shuffle(x: Any, upscale_factor: int, data_format: str = "NCHW") -> Any:
    x, r = channels_first(x, data_format), upscale_factor
    n, c, h, w = x.shape
    blocks = x.reshape(n, c // r**2, r, r, h, w).transpose(0, 1, 4, 2, 5, 3)
    return laid_out(blocks.reshape(n, c // r**2, h * r, w * r), data_format)


def pixel_unshuffle(x: Any, downscale_factor: int, data_format: str = "NCHW") -> Any:
    x, r = channels_first(x, data_format), downscale_factor
    n, c, h, w = x.shape
    blocks = x.reshape(n, c, h // r, r, w // r, r).transpose(0, 1, 3, 5, 2, 4)
    return laid_out(blocks.reshape(n, c * r**2, h // r, w // r), data_format)


def _temporal_shift(x: Any, seg_num: int, shift_ratio: float = 0.25, data_format: str = "NCHW") -> Any:
    x = channels_first(x, data_format)
    clips = np.pad(x.reshape(len(x) // seg_num, seg_num, *x.shape[1:]), [(0, 0), (1, 1), (0, 0), (0, 0), (0, 0)])
    first, second = int(x.shape[1] * shift_ratio), int(x.shape[1] * 2 * shift_ratio)
    parts = clips[:, :-2, :first], clips[:, 2:, first:second], clips[:, 1:-1, second:]
    return laid_out(np.concatenate(parts, 2).reshape(x.shape), data_format)


api(
    "channel_shuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    uneven="f32[1,6,1,2], 3",
    numpy=channel_shuffle,
    torch=layers.any_layout(lambda x, groups: F.channel_shuffle(x, groups)),
)
api(
    "pixel_shuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    two_channels='f32[1,1,2,8], 2, data_format="NHWC"',
    numpy=pixel_shuffle,
    torch=layers.any_layout(lambda x, factor: F.pixel_shuffle(x, factor)),
)
api(
    "pixel_unshuffle",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    numpy=pixel_unshuffle,
    torch=layers.any_layout(layers.pixel_unshuffle),
)
api(
    "temporal_shift",
    "f32[2,4,2,2], 2",
    channels_last='f32[2,2,2,4], 2, data_format="NHWC"',
    ratio="f32[6,5,1,2], 3, shift_ratio=0.4",
    numpy=_temporal_shift,
)


def _sides(paddings: Any) -> Margins:
    top, left, bottom, right = np.resize(paddings, 4)
    return [(top, bottom), (left, right)]


def unfold(x: Any, kernel_sizes: Any, strides: Any = 1, paddings: Any = 0, dilations: Any = 1) -> Any:
    x, kernel, strides = padded(x, _sides(paddings)), per_axis(kernel_sizes, 2), per_axis(strides, 2)
    counts = window_counts(x.shape[2:], reaches(kernel, dilations), strides)
    columns = np.stack([x[met] for _, met in taps(kernel, counts, strides, dilations)], 2)
    return columns.reshape(len(x), x.shape[1] * math.prod(kernel), math.prod(counts))


def fold(x: Any, output_sizes: Any, kernel_sizes: Any, strides: Any = 1, paddings: Any = 0, dilations: Any = 1) -> Any:
    (height, width), kernel, strides = (per_axis(it, 2) for it in (output_sizes, kernel_sizes, strides))
    (top, _), (left, _) = sides = _sides(paddings)
    image = padded(np.zeros((len(x), x.shape[1] // math.prod(kernel), height, width), x.dtype), sides)
    counts = window_counts(image.shape[2:], reaches(kernel, dilations), strides)
    columns = np.moveaxis(x.reshape(*image.shape[:2], *kernel, *counts), (2, 3), (4, 5))
    for place, met in taps(kernel, counts, strides, dilations):
        image[met] += columns[place]
    return image[..., top : top + height, left : left + width]


api(
    "unfold",
    "f32[1,2,3,3], 2",
    strided="f32[1,1,4,4], 2, strides=2, paddings=1, dilations=2",
    by_axis="f32[2,1,3,4], [2,3], strides=[1,2], paddings=[1,0,0,2], dilations=[2,1]",
    numpy=unfold,
    torch=F.unfold,
)
api(
    "fold",
    "f32[1,4,4], [3,3], 2",
    by_axis="f32[2,4,6], [3,4], 2, strides=[1,2], paddings=[1,0], dilations=[2,1]",
    by_side="f32[1,4,6], [2,4], 2, paddings=[1,0,0,0]",
    numpy=fold,
    torch=F.fold,
)


def _sequence_mask(x: Any, maxlen: int | None = None, dtype: str = "int64") -> Typed:
    only_if(x.size or maxlen is not None, "the longest of no lengths")
    only_if((x % 1 == 0).all(), "a length that is a fraction")
    return Typed(converted(np.arange(x.max() if maxlen is None else maxlen) < x[..., None], dtype), dtype)


def _gather_tree(ids: Any, parents: Any) -> Any:
    result, beams = np.empty_like(ids), np.indices(ids.shape[1:])[1]
    for step in reversed(range(len(ids))):
        result[step], beams = (np.take_along_axis(it[step], beams, 1) for it in (ids, parents))
    return result


def _label_smooth(label: Any, prior_dist: Any = None, epsilon: float = 0.1) -> Any:
    classes = np.atleast_1d(label).shape[-1]  # as for Paddle's softmax, a 0-d tensor has one
    only_if(classes, "a label with no classes")
    return (1 - epsilon) * label + epsilon * (1 / classes if prior_dist is None else prior_dist.ravel())


def _class_center_sample(label: Any, num_classes: int, num_samples: int) -> Any:
    """The classes that occur come first, and the rest are drawn."""
    present = np.unique(label)
    return np.searchsorted(present, label).astype(label.dtype), present if len(present) >= num_samples else UNJUDGED


api(
    "sequence_mask",
    "i64[3]",
    maxlen='i64[3], maxlen=10, dtype="float32"',
    inputs={"x": m.digits, "maxlen": m.digits},
    numpy=_sequence_mask,
    torch=lambda x, maxlen, dtype: (torch.arange(maxlen or x.max()) < x[..., None]).to(dtype),
)
api(
    "gather_tree",
    "i64[3,2,2], i64[3,2,2]",
    inputs={"ids": None, "parents": m.below(m.dim("ids", -1))},
    numpy=_gather_tree,
)
api(
    "label_smooth",
    "f32[2,4]",
    prior="f32[2,4], f32[1,4], 0.2",
    allows=[allow.because("The prior is data, which is not trained", constant=("prior_dist",))],
    numpy=_label_smooth,
    torch=lambda x, prior_dist, epsilon: (
        (1 - epsilon) * x + epsilon * (1 / x.shape[-1] if prior_dist is None else prior_dist)
    ),
)
api(
    "class_center_sample",
    "i64[4], 1000, 20",
    no_draw="i64[4]{7,2,7,4}, 10, 2",
    inputs={"label": m.below(m.given("num_classes")), "num_classes": None},
    allows=[allow.because("It draws the negative classes without Paddle's seed", unseeded=("out[1]",))],
    inert={"group": "One process has no other ranks to sample with"},
    numpy=_class_center_sample,
)
