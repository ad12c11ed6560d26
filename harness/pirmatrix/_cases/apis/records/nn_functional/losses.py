"""`paddle.nn.functional`: losses that compare an input and its label element by element."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import reduced
from ...record import Namespace
from ...torch_adapters import F, layers
from .activations import log_sigmoid, sigmoid

api = Namespace("paddle.nn.functional")

_PAIR = "f32[3,4], f32[3,4]"
_UNREDUCED, _SUMMED = f'{_PAIR}, reduction="none"', f'{_PAIR}, reduction="sum"'
_PROBABILITIES = {"x": m.PROBABILITY, "label": m.PROBABILITY, "weight": m.POSITIVE}
_LOGITS = {"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE}


def _binary_entropy(label: Any, log_yes: Any, log_no: Any) -> Any:
    only_if(np.all((label >= 0) & (label <= 1)), "labels that are no probabilities")
    return -label * log_yes - (1 - label) * log_no


def _weighted(loss: Any, weight: Any) -> Any:
    return loss if weight is None else loss * weight


def _reduced_error(error: Any, reduction: str) -> Any:
    only_if(reduction != "mean" or error.dtype.kind in "fc", "a mean of integers")
    return reduced(error, reduction)


def _by_signs(loss: Any, precision: str) -> Typed:
    """Labels that are only signs need not widen the result."""
    only_if(not np.iscomplexobj(loss), "complex numbers")
    return Typed(loss, precision if precision == "float64" else None)


api(
    "l1_loss",
    _PAIR,
    unreduced=_UNREDUCED,
    summed=_SUMMED,
    numpy=lambda x, label, reduction="mean": _reduced_error(abs(x - label), reduction),
    torch=F.l1_loss,
)
api(
    "mse_loss",
    _PAIR,
    unreduced=_UNREDUCED,
    summed=_SUMMED,
    numpy=lambda x, label, reduction="mean": _reduced_error((x - label) ** 2, reduction),
    torch=F.mse_loss,
)
api(
    "square_error_cost",
    _PAIR,
    numpy=lambda x, label: (x - label) ** 2,
    torch=lambda x, label: F.mse_loss(x, label, reduction="none"),
)


def _smooth_l1_loss(x: Any, label: Any, reduction: str = "mean", delta: float = 1.0, is_huber: bool = True) -> Any:
    only_if(delta > 0, "a delta that is not positive")
    error = abs(x - label)
    huber = np.where(error < delta, error**2 / 2, delta * (error - delta / 2))
    return reduced(huber if is_huber else huber / delta, reduction)


api(
    "smooth_l1_loss",
    _PAIR,
    unreduced=_UNREDUCED,
    delta=f"{_PAIR}, delta=0.5",
    summed=f"{_SUMMED}, delta=0.25",
    not_huber=f"{_PAIR}, delta=0.5, is_huber=False",
    numpy=_smooth_l1_loss,
    torch=layers.smooth_l1_loss,  # by default it is PyTorch's huber_loss
)


def _kl_div(x: Any, label: Any, reduction: str = "mean", log_target: bool = False) -> Any:
    only_if(log_target or np.all(label >= 0), "negative probabilities")
    loss = np.exp(label) * (label - x) if log_target else np.where(label == 0, 0, label * (np.log(label) - x))
    return loss.sum() / (len(x) if x.ndim else 1) if reduction == "batchmean" else reduced(loss, reduction)


api(
    "kl_div",
    _PAIR,
    unreduced=_UNREDUCED,
    batch_mean=f'{_PAIR}, reduction="batchmean"',
    log_target=f"{_PAIR}, log_target=True",
    summed=_SUMMED,
    batch_mean_in_float64='f64[3,4], f64[3,4], reduction="batchmean"',
    inputs={"x": m.POSITIVE, "label": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    numpy=_kl_div,
    torch=F.kl_div,
)


def _binary_cross_entropy(x: Any, label: Any, weight: Any = None, reduction: str = "mean") -> Any:
    only_if(np.all((x > 0) & (x < 1)), "a probability of 0 or 1, whose logarithm libraries bound")
    return reduced(_weighted(_binary_entropy(label, np.log(x), np.log1p(-x)), weight), reduction)


api(
    "binary_cross_entropy",
    _PAIR,
    unreduced=_UNREDUCED,
    weight=f'{_PAIR}, weight=f32[3,4], reduction="sum"',
    inputs=_PROBABILITIES,
    allows=[allow.LABELS_ARE_DATA],
    numpy=_binary_cross_entropy,
    torch=F.binary_cross_entropy,
)


def _with_logits(x: Any, label: Any, weight: Any = None, reduction: str = "mean", pos_weight: Any = None) -> Any:
    loss = _binary_entropy(label, _weighted(log_sigmoid(x), pos_weight), log_sigmoid(-x))
    return reduced(_weighted(loss, weight), reduction)


api(
    "binary_cross_entropy_with_logits",
    _PAIR,
    unreduced=_UNREDUCED,
    weights=f"{_PAIR}, weight=f32[4], pos_weight=f32[4]",
    summed=_SUMMED,
    soft_label="f32[2,2], f32[2,2]{0.2,0.9,0.6,0.3}, pos_weight=f32[2]",
    inputs=_LOGITS,
    allows=[allow.LABELS_ARE_DATA],
    numpy=_with_logits,
    torch=F.binary_cross_entropy_with_logits,
)
api(
    "multi_label_soft_margin_loss",
    _PAIR,
    weight=f'{_PAIR}, weight=f32[3,4], reduction="sum"',
    unreduced=_UNREDUCED,
    inputs=_LOGITS,
    numpy=lambda x, label, weight=None, reduction="mean": reduced(
        _with_logits(x, label, weight, "none").mean(-1), reduction
    ),
    torch=F.multilabel_soft_margin_loss,
)


def _focal_loss(
    x: Any, label: Any, normalizer: Any = None, alpha: float = 0.25, gamma: float = 2.0, reduction: str = "sum"
) -> Any:
    only_if(np.isin(label, (0, 1)).all(), "labels other than 0 and 1")
    yes, no = alpha * sigmoid(-x) ** gamma * log_sigmoid(x), (1 - alpha) * sigmoid(x) ** gamma * log_sigmoid(-x)
    return reduced(_binary_entropy(label, yes, no) / (1 if normalizer is None else normalizer), reduction)


api(
    "sigmoid_focal_loss",
    _PAIR,
    normalizer=f"{_PAIR}, normalizer=f32[1]",
    focus=f'{_PAIR}, alpha=0.75, gamma=1.5, reduction="mean"',
    unreduced=_UNREDUCED,
    inputs=_LOGITS,
    allows=[allow.LABELS_ARE_DATA],
    numpy=_focal_loss,
    torch=layers.focal_loss,
)
api(
    "log_loss",
    "f32[4,1], f32[4,1]",
    epsilon="f32[4,1], f32[4,1], epsilon=0.25",
    inputs=_PROBABILITIES,
    allows=[allow.LABELS_ARE_DATA],
    numpy=lambda x, label, epsilon=1e-4: _binary_entropy(label, np.log(x + epsilon), np.log(1 - x + epsilon)),
    torch=lambda x, label, epsilon: -label * (x + epsilon).log() - (1 - label) * (1 - x + epsilon).log(),
)


def _poisson_nll_loss(
    x: Any, label: Any, log_input: bool = True, full: bool = False, epsilon: float = 1e-8, reduction: str = "mean"
) -> Any:
    loss = np.exp(x) - label * x if log_input else x - label * np.log(x + epsilon)
    stirling = np.where(label > 1, label * np.log(label) - label + np.log(2 * np.pi * label) / 2, 0)
    return reduced(loss + stirling if full else loss, reduction)


api(
    "poisson_nll_loss",
    _PAIR,
    unreduced=_UNREDUCED,
    full=f"{_PAIR}, log_input=False, full=True",
    epsilon=f"{_SUMMED}, log_input=False, epsilon=0.25",
    inputs={"x": m.POSITIVE, "label": m.POSITIVE},
    numpy=_poisson_nll_loss,
    torch=F.poisson_nll_loss,
)


def _gaussian_nll_loss(
    x: Any, label: Any, variance: Any, full: bool = False, epsilon: float = 1e-6, reduction: str = "mean"
) -> Any:
    variance = np.maximum(variance if variance.ndim == x.ndim else variance[..., None], epsilon)
    return reduced((np.log(variance) + (x - label) ** 2 / variance + full * np.log(2 * np.pi)) / 2, reduction)


api(
    "gaussian_nll_loss",
    f"{_PAIR}, f32[3,4]",
    full=f'{_PAIR}, f32[3]{{0.2,0.8,2}}, full=True, epsilon=0.5, reduction="sum"',
    unreduced=f'{_PAIR}, f32[3,1], reduction="none"',
    inputs={"x": None, "label": None, "variance": m.POSITIVE},
    numpy=_gaussian_nll_loss,
    torch=F.gaussian_nll_loss,
)


def _hinge_embedding_loss(x: Any, label: Any, precision: str, margin: float = 1.0, reduction: str = "mean") -> Any:
    only_if(np.all(abs(label) == 1), "labels other than 1 and -1")
    return _by_signs(reduced(np.where(label == 1, x, np.maximum(margin - x, 0)), reduction), precision)


api(
    "hinge_embedding_loss",
    _PAIR,
    margin=f"{_UNREDUCED}, margin=0.25",
    summed=_SUMMED,
    inputs={"x": None, "label": m.signs},
    numpy=_hinge_embedding_loss,
    torch=layers.hinge_embedding_loss,
)
api(
    "soft_margin_loss",
    _PAIR,
    unreduced=_UNREDUCED,
    integer_labels='f32[3,4], i64[3,4], reduction="sum"',
    inputs={"x": None, "label": m.signs},
    allows=[allow.LABELS_ARE_DATA],
    numpy=lambda x, label, precision, reduction="mean": _by_signs(
        reduced(-log_sigmoid(label * x), reduction), precision
    ),
    torch=F.soft_margin_loss,
)
