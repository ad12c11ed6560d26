"""`paddle`: reductions."""

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...formulas import axes_of, converted
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "sum",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    dtype='f32[2,3], axis=0, dtype="float64"',
    integer="i32[2,3], axis=1",
    tensor_axis="f32[2,3], axis=i64[1]",
    inputs={"x": None, "axis": m.axes},
    numpy=lambda x, axis=None, dtype=None, keepdim=False: np.sum(
        converted(x, dtype), axes_of(x, axis), keepdims=keepdim
    ),
    torch=tensors.reduction(torch.sum),
)
api(
    "mean",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.reduction(torch.mean),
)
api(
    "prod",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    dtype='f32[2,3], axis=0, dtype="float64"',
    integer="i32[2,3], axis=1",
    inputs={"x": m.near_one, "axis": m.axes},
    torch=tensors.reduction(torch.prod),
)
api(
    "max",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    no_dimensions="f32[]",
    inputs={"x": m.distinct, "axis": m.axes},
    torch=tensors.reduction(torch.amax),  # Paddle returns no indices
)
api(
    "min",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": m.distinct, "axis": m.axes},
    torch=tensors.reduction(torch.amin),  # Paddle returns no indices
)
api(
    "amax",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": m.distinct, "axis": m.axes},
    torch=tensors.reduction(torch.amax),
)
api(
    "amin",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": m.distinct, "axis": m.axes},
    torch=tensors.reduction(torch.amin),
)
api(
    "logsumexp",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.reduction(torch.logsumexp),
)
api(
    "nansum",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.reduction(torch.nansum),
)
api("nanmean", "f32[2,3,4]", axis="f32[2,3,4], axis=1, keepdim=True", torch=tensors.reduction(torch.nanmean))
api(
    "std",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    biased="f32[3,4], axis=0, unbiased=False",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.spread(torch.std),
)
api(
    "var",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    biased="f32[3,4], axis=0, unbiased=False",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.spread(torch.var),
)
api(
    "median",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    lower='f32[3,4], axis=1, mode="min"',
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=tensors.median(torch.median),  # Paddle takes the mean of the middle two, and PyTorch the lower
)
api(
    "nanmedian",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    axes="f32[2,3,4], axis=[0,-1]",
    lower='f32[3,4], axis=1, mode="min"',
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=tensors.median(torch.nanmedian),  # Paddle takes the mean of the middle two, and PyTorch the lower
)
api(
    "count_nonzero",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": m.few},
    torch=tensors.reduction(torch.count_nonzero),
)
api(
    "argmax",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=lambda x, axis, keepdim, dtype: tensors.over(torch.argmax, x, axis, keepdim),
)
api(
    "argmin",
    "f32[2,3,4]",
    axis="f32[2,3,4], axis=1, keepdim=True",
    inputs={"x": m.distinct, "axis": m.axes},
    allows=[allow.TIED_INDICES],
    torch=lambda x, axis, keepdim, dtype: tensors.over(torch.argmin, x, axis, keepdim),
)
api(
    "all",
    "bool[2,3]",
    axis="bool[4,2], axis=1, keepdim=True",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.reduction(torch.all),
)
api(
    "any",
    "bool[2,3]",
    axis="bool[4,2], axis=1, keepdim=True",
    inputs={"x": None, "axis": m.axes},
    torch=tensors.reduction(torch.any),
)
api(
    "quantile",
    "f32[3,4], 0.4",
    several="f32[3,4], [0.25, 0.6], axis=1, keepdim=True",
    midpoint='f32[3,4], 0.4, axis=1, interpolation="midpoint"',
    nearest='f32[3,4], 0.4, axis=1, interpolation="nearest"',
    inputs={"x": m.distinct, "q": m.PROBABILITY},
    torch=tensors.quantile(torch.quantile),
)
api(
    "nanquantile",
    "f32[3,4], 0.4",
    several="f32[3,4], [0.25, 0.6], axis=1, keepdim=True",
    inputs={"x": m.distinct, "q": m.PROBABILITY},
    torch=tensors.quantile(torch.nanquantile),
)
api("reduce_as", "f32[2,3,4], f32[3,1]")
api("dist", "f32[2,3], f32[3]", infinity="f32[2,3], f32[2,3], p=inf", p_1="f32[2,3], f32[2,3], p=1", torch=torch.dist)
api(
    "cdist",
    "f32[3,4], f32[2,4]",
    by_matmul='f32[3,4], f32[2,4], compute_mode="use_mm_for_euclid_dist"',
    p_1="f32[3,4], f32[2,4], p=1.0",
)
api("pdist", "f32[3,4]", torch=torch.pdist)
api(
    "renorm",
    "f32[3,4], 2.0, 0, 0.5",
    torch=tensors.renorm,  # PyTorch adds 1e-7 to each norm
)
api(
    "trace",
    "f32[3,3]",
    offset="f32[2,3,4], offset=1, axis1=1, axis2=2",
    torch=lambda x, offset, axis1, axis2: x.diagonal(offset, axis1, axis2).sum(-1),
)
api("softmax", "f32[2,4], 1")
