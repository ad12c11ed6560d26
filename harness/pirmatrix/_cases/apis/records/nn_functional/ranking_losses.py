"""`paddle.nn.functional`: losses that rank or embed samples."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import reduced
from ...record import Namespace
from ...torch_adapters import F
from .activations import log_softmax
from .norms import cosine_similarity, pairwise_distance

api = Namespace("paddle.nn.functional")

_THREE = "f32[3,4], f32[3,4], f32[3,4]"
# In the first row the positive is nearer to the negative than the input is, which `swap` needs.
TRIPLETS = "f32[2,2]{0.1,0.2,0.3,-0.4}, f32[2,2]{0.7,0.6,-0.5,-0.2}, f32[2,2]{0.9,0.3,0.6,-0.8}"

api(
    "margin_ranking_loss",
    _THREE,
    margin=f'{_THREE}, margin=0.3, reduction="none"',
    summed=f'{_THREE}, reduction="sum"',
    inputs={"x": None, "y": None, "label": m.signs},
    numpy=lambda x, y, label, margin=0.0, reduction="mean": reduced(np.maximum(margin - label * (x - y), 0), reduction),
    torch=F.margin_ranking_loss,
)


def triplet_margin_loss(
    x: Any,
    positive: Any,
    negative: Any,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> Any:
    near, far = pairwise_distance(x, positive, p, epsilon), pairwise_distance(x, negative, p, epsilon)
    far = np.minimum(far, pairwise_distance(positive, negative, p, epsilon)) if swap else far
    return reduced(np.maximum(near - far + margin, 0), reduction)


api(
    "triplet_margin_loss",
    _THREE,
    swap=f"{_THREE}, p=1, swap=True",
    options=f'{TRIPLETS}, margin=0.5, p=3, epsilon=0.125, swap=True, reduction="none"',
    summed=f'{_THREE}, reduction="sum"',
    numpy=triplet_margin_loss,
)
api(
    "triplet_margin_with_distance_loss",
    _THREE,
    swap=f'{TRIPLETS}, margin=0.3, swap=True, reduction="none"',
    summed=f'{_THREE}, reduction="sum"',
    numpy=triplet_margin_loss,
    torch=lambda x, near, far, margin, swap, reduction: F.triplet_margin_with_distance_loss(
        x, near, far, margin=margin, swap=swap, reduction=reduction
    ),
)


def _cosine_embedding_loss(x: Any, y: Any, label: Any, margin: float = 0, reduction: str = "mean") -> Any:
    only_if(np.all(abs(label) == 1), "labels other than 1 and -1")
    only_if(np.all(np.minimum((x**2).sum(-1), (y**2).sum(-1)) > 1e-3), "a vector so short that a guard term shows")
    cosine = cosine_similarity(x, y, -1)
    return reduced(np.where(label == 1, 1 - cosine, np.maximum(cosine - margin, 0)), reduction)


api(
    "cosine_embedding_loss",
    "f32[3,4], f32[3,4], i64[3]",
    margin='f32[4,3], f32[4,3], i64[4]{-1,1,-1,-1}, margin=-0.75, reduction="none"',
    summed='f32[3,4], f32[3,4], i32[3]{1,-1,1}, reduction="sum"',
    inputs={"x": None, "y": None, "label": m.signs},
    numpy=_cosine_embedding_loss,
    torch=F.cosine_embedding_loss,
)


def _npair_loss(anchor: Any, positive: Any, labels: Any, l2_reg: float = 0.002) -> Any:
    is_same = labels.reshape(-1, 1) == labels.ravel()
    entropy = -(is_same / is_same.sum(1, keepdims=True) * log_softmax(anchor @ positive.T)).sum(1)
    return np.mean(entropy + l2_reg / 4 * (anchor**2 + positive**2).sum(1))


api(
    "npair_loss",
    "f32[3,4], f32[3,4], f32[3]",
    regularised="f32[3,4], f32[3,4], i64[3]{0,1,0}, l2_reg=0.5",
    double="f64[3,4], f64[3,4], i64[3]",
    inputs={"anchor": None, "positive": None, "label": m.coin},
    numpy=_npair_loss,
)


def _multi_margin_loss(
    x: Any, label: Any, p: int = 1, margin: float = 1.0, weight: Any = None, reduction: str = "mean"
) -> Any:
    label = label.reshape(-1, 1)
    excess = (margin - np.take_along_axis(x, label, 1) + x) * (1 if weight is None else weight[label])
    return reduced(np.where(np.arange(x.shape[1]) == label, 0, np.maximum(excess, 0) ** p).mean(1), reduction)


api(
    "multi_margin_loss",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    squared='f32[3,4], i64[3], p=2, margin=1.5, reduction="none"',
    summed='f32[3,4], i32[3], reduction="sum"',
    squared_with_weight="f32[3,4], i64[3], p=2, weight=f32[4]",
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
    allows=[allow.because("PyTorch loses a NaN", needs_finite=True), allow.LABELS_ARE_DATA],
    numpy=_multi_margin_loss,
    torch=F.multi_margin_loss,
)


def _multi_label_margin_loss(x: Any, label: Any, reduction: str = "mean") -> Any:
    losses = np.zeros(len(x))
    for index, (scores, row) in enumerate(zip(x, label, strict=True)):
        targets = row[np.logical_and.accumulate(row >= 0)]
        losses[index] = np.maximum(1 - scores[targets, None] + np.delete(scores, targets), 0).sum()
    return reduced(losses / x.shape[1], reduction)


api(
    "multi_label_margin_loss",
    "f32[2,4], i64[2,4]{3,0,-1,-1,1,-1,-1,-1}",
    unreduced='f32[2,4], i64[2,4]{3,0,-1,1,1,-1,2,-1}, reduction="none"',
    summed='f32[2,3], i32[2,3]{2,0,-1,1,-1,-1}, reduction="sum"',
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
    numpy=_multi_label_margin_loss,
)
