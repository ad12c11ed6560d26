"""`paddle.nn.functional`: resizing and sampling images."""

import itertools
from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import Typed, only_if
from ...record import Namespace
from ...torch_adapters import F, layers
from .pools import adaptive_avg_pool
from .windows import channels_first, laid_out, per_axis

api = Namespace("paddle.nn.functional")


def _cubic(distance: Any, slope: float) -> Any:
    """The kernel of cubic convolution, with this slope at a distance of 1."""
    near = (slope + 2) * distance**3 - (slope + 3) * distance**2 + 1
    return np.where(distance < 1, near, slope * (distance - 1) * np.minimum(distance - 2, 0) ** 2)


def _nearest(size: int, count: int, step: float) -> Any:
    places = (np.arange(count) * step + 1e-9).astype(int)
    in_float32 = (np.arange(count, dtype=np.float32) * np.float32(step)).astype(int)
    only_if((places == in_float32).all(), "a neighbour that rounding decides")
    return np.minimum(places, size - 1)


def _blended(x: Any, centres: Any, is_cubic: bool, blur: float | None) -> Any:
    """Along the last axis. With a `blur` the kernel is that much wider, and cut off at the edges, as in Pillow."""
    radius = int(np.ceil((1 + is_cubic) * (blur or 1)))
    places = np.floor(centres).astype(int)[:, None] + np.arange(1 - radius, 1 + radius)
    distances, inside = abs(places - centres[:, None]) / (blur or 1), places.clip(0, x.shape[-1] - 1)
    weights = _cubic(distances, -0.5 if blur else -0.75) if is_cubic else np.maximum(1 - distances, 0)
    weights = weights * (places == inside) if blur else weights
    return (x[..., inside] * weights).sum(-1) / weights.sum(-1)


def interpolate(
    x: Any, size: Any = None, scale_factor: Any = None, mode: str = "nearest", align_corners: bool = False,
    align_mode: int = 0, data_format: str | None = None, recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Any:  # fmt: skip
    x, mode = channels_first(x, data_format), mode.lower()
    only_if(type(align_mode) is int, "PyTorch's order of arguments")
    only_if(np.isfinite(x).all() or mode in ("nearest", "area"), "a NaN or an infinity that may get a weight of 0")
    only_if(not align_corners if mode == "nearest" else x.dtype.kind == "f", "this way to round")
    only_if(not antialias or not (align_corners or align_mode), "antialiasing that Pillow does not have")
    sizes = np.array(x.shape[2:])
    if size is None:
        scales = np.array(per_axis(_numbers(scale_factor), len(sizes)))
        counts = (sizes * scales).astype(int)
        only_if((counts == (sizes * scales * (1 + 1e-6)).astype(int)).all(), "a size that rounding decides")
        only_if(((counts != sizes) | (scales == 1)).all(), "a scale that leaves a size as it is")
    else:
        counts = np.array(per_axis(_numbers(size), len(sizes)), int)
    only_if(sizes.all() and (counts > 0).all(), "an empty image")
    if mode == "area":
        return laid_out(adaptive_avg_pool(x, counts.tolist()), data_format)
    steps = 1 / scales if size is None and not recompute_scale_factor else sizes / counts
    steps = (sizes - 1) / np.maximum(counts - 1, 1) if align_corners else steps
    shift = 0 if align_corners or (align_mode == 1 and mode != "bicubic") else 0.5
    for count, step in zip(counts, steps, strict=True):  # each turn moves an axis to the end
        x = np.moveaxis(x, 2, -1)
        if mode == "nearest":
            x = x[..., _nearest(x.shape[-1], count, step)]
        else:
            centres = (np.arange(count) + shift) * step - shift
            x = _blended(x, centres, mode == "bicubic", max(step, 1) if antialias else None)
    result = laid_out(x, data_format)
    # Several scales may have come as a tensor, whose dtype has no say in the result's.
    return Typed(result, None) if np.ndim(_numbers(scale_factor)) else result


def _numbers(value: Any) -> Any:
    """A list may hold tensors of one element."""
    return np.hstack(value) if isinstance(value, list | tuple) else value


api(
    "interpolate",
    "f32[1,1,3,3], size=[4,5]",
    linear='f32[1,2,3], size=[5], mode="linear", data_format="NCW"',
    bilinear='f32[1,1,3,3], scale_factor=2, mode="bilinear"',
    aligned_corners='f32[1,3,3,2], size=[4,5], mode="bilinear", align_corners=True, data_format="NHWC"',
    bicubic='f32[1,1,3,3], size=[4,5], mode="bicubic"',
    trilinear='f32[1,1,2,2,2], size=[3,3,3], mode="trilinear", align_mode=1, data_format="NCDHW"',
    area='f32[1,1,4,4], size=[2,3], mode="area"',
    antialias='f32[1,1,5,5], size=[2,3], mode="bilinear", antialias=True',
    tensor_size="f32[1,1,3,3], size=i32[2]",
    fractional='f32[1,1,3,5], scale_factor=[1.5,0.7], mode="bilinear"',
    recomputed='f32[1,1,3,5], scale_factor=[1.5,0.7], mode="bilinear", recompute_scale_factor=True',
    nearest_volume='f32[1,2,2,3,2], scale_factor=2, data_format="NDHWC"',
    bicubic_corners='f32[1,3,4,2], size=[5,3], mode="bicubic", align_corners=True, data_format="NHWC"',
    bicubic_antialias='f32[1,1,5,5], size=[2,3], mode="bicubic", antialias=True',
    just_under='f32[1,1,5], scale_factor=[1.5999999999999996], mode="linear", data_format="NCW"',
    one_row='f32[1,1,4,3], size=[1,2], mode="bilinear"',
    inputs={"x": None, "shape": m.between(2, 6), "scale_factor": m.between(1, 2)},
    numpy=interpolate,
    torch=layers.any_layout(layers.interpolate),
)
api(
    "upsample",
    "f32[1,1,3,3], size=[4,5]",
    aligned_corners='f32[1,3,2,2], scale_factor=2, mode="bilinear", align_corners=True, data_format="NHWC"',
    align_mode='f32[1,2,3], size=[5], mode="linear", align_mode=1, data_format="NCW"',
    channels_last='f32[1,2,2,2], size=[3,4], mode="nearest", data_format="NHWC"',
    tensor_scale="f32[1,1,2,2], scale_factor=f32[2]{2,3}",
    float64_scale="f32[1,1,2,2], scale_factor=f64[2]{2,3}",
    inputs={"x": None, "shape": m.between(2, 6), "scale_factor": m.between(1, 2)},
    numpy=interpolate,
    torch=layers.any_layout(layers.interpolate),
)


def _grid_sample(
    x: Any, grid: Any, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = True
) -> Any:
    only_if(np.isfinite(grid).all() and np.isfinite(x).all(), "NaN or infinity here")
    sizes = np.array(x.shape[2:])
    low, extent = (0, sizes - 1) if align_corners else (-0.5, sizes)
    along = (grid[..., ::-1] + 1) / 2  # the grid has the width first
    along = 1 - abs(along % 2 - 1) if padding_mode == "reflection" else along
    points = (low + along * extent).clip(*((-2, sizes + 1) if padding_mode == "zeros" else (0, sizes - 1)))
    if mode == "nearest":
        only_if((abs(points % 1 - 0.5) > 1e-5).all(), "a point halfway between two pixels")
        points = points.round()
    batch, result = np.arange(len(x)).reshape(-1, *[1] * len(sizes)), np.zeros((*grid.shape[:-1], x.shape[1]))
    for corner in itertools.product((0, 1), repeat=len(sizes)):
        places = np.floor(points).astype(int) + corner
        inside = places.clip(0, sizes - 1)
        weights = ((1 - abs(points - places)) * (places == inside)).prod(-1, keepdims=True)
        result += weights * np.moveaxis(x, 1, -1)[(batch, *np.moveaxis(inside, -1, 0))]
    return np.moveaxis(result, -1, 1)


def _affine_grid(theta: Any, out_shape: list[int], align_corners: bool = True) -> Any:
    only_if(not align_corners or min(out_shape[2:]) > 1, "one pixel that is both corners")
    axes = [np.linspace(-1, 1, n) * (1 if align_corners else 1 - 1 / n) for n in out_shape[2:]]
    points = np.stack([*np.meshgrid(*axes, indexing="ij")[::-1], np.ones(out_shape[2:])], -1)
    return np.einsum("...j,nij->n...i", points, theta)


api(
    "grid_sample",
    "f32[1,2,3,3], f32[1,2,2,2]",
    nearest='f32[1,2,3,3], f32[1,2,2,2], mode="nearest", padding_mode="border"',
    reflection='f32[1,2,3,3], f32[1,2,2,2], padding_mode="reflection", align_corners=False',
    volume="f32[1,1,3,3,3], f32[1,1,2,2,3]",
    border='f32[2,1,2,4], f32[2,2,3,2], padding_mode="border", align_corners=False',
    reflected_volume='f32[1,1,2,3,4], f32[1,1,2,3,3], mode="nearest", padding_mode="reflection"',
    inputs={"x": None, "grid": m.between(-1.5, 1.5)},
    numpy=_grid_sample,
    torch=F.grid_sample,
)
api(
    "affine_grid",
    "f32[1,2,3], [1,1,2,3]",
    volume="f32[1,3,4], [1,1,2,2,3], align_corners=False",
    tensor_shape="f32[2,2,3], i32[4]",
    inputs={"theta": None, "out_shape": m.grid_shape},
    numpy=_affine_grid,
    torch=F.affine_grid,
)
