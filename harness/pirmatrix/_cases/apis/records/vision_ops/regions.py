"""`paddle.vision.ops`: pooling over regions, and deformable convolution."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import listed
from ...record import Namespace

api = Namespace("paddle.vision.ops")

REGIONS = {
    "x": m.distinct,
    "boxes": m.boxes(m.image_extent),
    "boxes_num": m.parts_of(m.dim("boxes")),
    "output_size": None,
    "spatial_scale": None,
}
BOXES_ARE_DATA = allow.because("Boxes say where to look, and are not trained", constant=("boxes",))
COUNTED = allow.because("`boxes_num` must count the boxes of each image", linked_sizes=True)


def regions(x: Any, boxes: Any, boxes_num: Any) -> Iterator[tuple[Any, Any]]:
    """Each box's image, and its bounds as [[top, bottom], [left, right]]."""
    only_if(np.isfinite(boxes).all(), "a box that is not finite")
    only_if(x.dtype.kind == "f", "integers, which the documentation does not list")
    images = np.repeat(np.arange(len(x)), boxes_num)
    return ((x[image], box[[[1, 3], [0, 2]]]) for image, box in zip(images, boxes, strict=True))


def roi_align(
    x: Any,
    boxes: Any,
    boxes_num: Any,
    output_size: Any,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
) -> Any:
    def weights(bounds: Any, bins: int, pixels: int) -> Any:
        """Of each pixel in each bin, along one axis. A sample more than a pixel outside the image is zero."""
        start, end = bounds * spatial_scale - 0.5 * aligned
        only_if(end > start or not aligned, "a box with no area")
        step = (end - start if aligned else max(end - start, 1)) / bins
        count = sampling_ratio if sampling_ratio > 0 else math.ceil(step)
        samples = start + step * (np.arange(bins)[:, None, None] + (np.arange(count)[:, None] + 0.5) / count)
        shares = np.maximum(1 - abs(samples.clip(0, pixels - 1) - np.arange(pixels)), 0)
        return (shares * (samples >= -1) * (samples <= pixels)).mean(1)

    only_if(np.isfinite(x).all(), "a pixel that is not finite, and may have a weight of zero")
    results = []
    for image, bounds in regions(x, boxes, boxes_num):
        rows, columns = map(weights, bounds, listed(output_size, 2), x.shape[2:])
        results.append(rows @ image @ columns.T)
    return np.stack(results)


api(
    "roi_align",
    # First, since without a `sampling_ratio` large boxes take millions of samples.
    unaligned="f32[2,1,5,5], f32[2,4], i32[2], 2, spatial_scale=0.5, sampling_ratio=2, aligned=False",
    default="f32[1,8,5,5], f32[2,4], i32[1], 2",
    one_sample="f32[1,1,5,5], f32[1,4]{0.2,0.3,3.9,3.6}, i32[1], 1, sampling_ratio=1",
    small_box="f32[1,1,4,4], f32[1,4]{1.2,1.3,1.7,1.9}, i32[1], (1,2)",
    small_unaligned_box="f32[1,1,4,4], f32[1,4]{1.2,1.3,1.7,1.9}, i32[1], 2, aligned=False",
    outside="f32[1,1,4,4], f32[1,4]{-2.2,0.3,2.1,6.4}, i32[1], (3,2)",
    inputs=REGIONS,
    allows=[BOXES_ARE_DATA, COUNTED],
    numpy=roi_align,
)


def nearest(x: Any) -> Any:
    """A half goes away from zero."""
    return np.trunc(x + np.copysign(0.5, x))


def bins_of(start: float, length: float, count: int) -> list[slice]:
    """The pixels that each of some equal parts of a stretch touches."""
    edges = start + np.arange(count + 1) * length / count
    for kind in (np.float32, np.float64):
        near = kind(start) + np.multiply(np.arange(count + 1), kind(length) / kind(count), dtype=kind)
        only_if(all((it(near) == it(edges)).all() for it in (np.floor, np.ceil)), "a bin's edge that rounding moves")
    return [slice(max(math.floor(low), 0), max(math.ceil(high), 0)) for low, high in itertools.pairwise(edges)]


def roi_pool(x: Any, boxes: Any, boxes_num: Any, output_size: Any, spatial_scale: float = 1.0) -> Any:
    """As in Fast R-CNN, a box is rounded to pixels and includes its last."""
    sizes = listed(output_size, 2)
    result = np.zeros((len(boxes), x.shape[1], *sizes))
    for pooled, (image, bounds) in zip(result, regions(x, boxes, boxes_num), strict=True):
        starts, ends = nearest(bounds * spatial_scale).T
        rows, columns = map(bins_of, starts, np.maximum(ends - starts + 1, 1), sizes)
        for i, j in np.ndindex(*sizes):
            part = image[:, rows[i], columns[j]]
            pooled[:, i, j] = part.max((1, 2)) if part.size else 0
    return result


def psroi_pool(x: Any, boxes: Any, boxes_num: Any, output_size: Any, spatial_scale: float = 1.0) -> Any:
    """As in R-FCN, a box is rounded before it is scaled, and each bin has channels of its own."""
    sizes = listed(output_size, 2)
    result = np.zeros((len(boxes), x.shape[1] // math.prod(sizes), *sizes))
    for pooled, (image, bounds) in zip(result, regions(x, boxes, boxes_num), strict=True):
        starts, ends = (nearest(bounds) + np.array([0, 1])).T * spatial_scale
        rows, columns = map(bins_of, starts, np.maximum(ends - starts, 0.1), sizes)
        for i, j in np.ndindex(*sizes):
            part = image.reshape(*pooled.shape, *x.shape[2:])[:, i, j, rows[i], columns[j]]
            pooled[:, i, j] = part.mean((1, 2)) if part.size else 0
    return result


for name, formula in {"roi_pool": roi_pool, "psroi_pool": psroi_pool}.items():
    api(
        name,
        "f32[1,8,5,5], f32[2,4], i32[1], 2",
        scaled="f32[2,4,5,4], f32[3,4], i32[2], (2,1), spatial_scale=0.5",
        outside="f32[1,8,3,3], f32[1,4]{-1.2,0.3,1.1,7.4}, i32[1], 2",
        inputs=REGIONS,
        allows=[BOXES_ARE_DATA, COUNTED],
        numpy=formula,
    )
for name, formula in {"RoIPool": roi_pool, "PSRoIPool": psroi_pool}.items():
    api(
        name,
        "(2)(f32[1,8,5,5], f32[2,4], i32[1])",
        scaled="((2,1), spatial_scale=0.5)(f32[2,4,5,4], f32[3,4], i32[2])",
        inputs=REGIONS,
        allows=[BOXES_ARE_DATA, COUNTED],
        numpy=formula,
    )
api(
    "RoIAlign",
    # First, since at a scale of 1 large boxes take millions of samples.
    unaligned="((2,1), spatial_scale=0.0625)(f32[2,1,5,4], f32[3,4], i32[2], aligned=False)",
    default="(2)(f32[1,8,5,5], f32[2,4], i32[1])",
    inputs=REGIONS,
    allows=[BOXES_ARE_DATA, COUNTED],
    numpy=roi_align,
)


def sampled(image: Any, rows: Any, columns: Any) -> Any:
    """Bilinearly, with zeros around the image."""
    padded, total = np.pad(image, [(0, 0), (1, 1), (1, 1)]), 0
    for i, j in itertools.product(*((np.floor(it), np.floor(it) + 1) for it in (rows, columns))):
        corner = padded[:, i.clip(-1, image.shape[1]).astype(int) + 1, j.clip(-1, image.shape[2]).astype(int) + 1]
        total += corner * (1 - abs(rows - i)) * (1 - abs(columns - j))
    return total


def deform_conv2d(
    x: Any,
    offset: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Any = None,
) -> Any:
    only_if(np.isfinite(x).all() and np.isfinite(offset).all(), "a pixel or an offset that is not finite")
    grid = (*weight.shape[2:], *offset.shape[2:])  # of a tap in the kernel, and a place in the result
    taps, places = np.split(np.indices(grid), 2)
    stride, padding, dilation = (np.reshape(listed(it, 2), (2, 1, 1, 1, 1)) for it in (stride, padding, dilation))
    shifts = np.moveaxis(offset.reshape(-1, *grid[:2], 2, *grid[2:]), 3, 1)
    images = x.reshape(len(x) * deformable_groups, -1, *x.shape[2:])
    points = places * stride - padding + taps * dilation + shifts
    seen = np.stack([sampled(image, *where) for image, where in zip(images, points, strict=True)])
    seen = (seen if mask is None else seen * mask.reshape(len(images), 1, *grid)).reshape(len(x), groups, -1, *grid)
    result = np.einsum("ngcijhw,gocij->ngohw", seen, weight.reshape(groups, -1, *weight.shape[1:]))
    return result.reshape(len(x), -1, *grid[2:]) + (0 if bias is None else bias[:, None, None])


api(
    "deform_conv2d",
    "f32[1,2,3,3], f32[1,8,2,2], f32[2,2,2,2]",
    mask="f32[1,2,3,3], f32[1,8,2,2], f32[2,1,2,2], bias=f32[2], groups=2, mask=f32[1,4,2,2]",
    spaced="f32[2,2,4,3], f32[2,8,2,2], f32[2,2,2,1], stride=2, padding=[1,0], dilation=[2,1], deformable_groups=2",
    numpy=deform_conv2d,
)
api(
    "DeformConv2D",
    "(2, 2, 2)(f32[1,2,3,3], f32[1,8,2,2])",
    spaced="""(2, 2, [2,1], stride=2, padding=[1,0], dilation=[2,1], deformable_groups=2, groups=2, bias_attr=False)
        (f32[1,2,4,3], f32[1,8,2,2], mask=f32[1,4,2,2])""",
    numpy=deform_conv2d,
)
