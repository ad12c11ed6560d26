"""`paddle.nn.functional`: losses over classes, and over sequences of them."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import reduced
from ...record import Namespace
from ...torch_adapters import F, layers
from .activations import log_sigmoid, log_softmax, softmax

api = Namespace("paddle.nn.functional")

_LABELS = m.labels(m.dim("x", "axis", -1))


def _one_hot(label: Any, x: Any, axis: int = -1) -> Any:
    """A mask in the shape of `x`. The label may have the axis of the classes, of size 1."""
    shape = np.moveaxis(x, axis, -1).shape
    return np.moveaxis(label.reshape(*shape[:-1], 1) == np.arange(shape[-1]), -1, axis)


def _cross_entropy(
    x: Any,
    label: Any,
    weight: Any = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
) -> Any:
    only_if(use_softmax or np.all((x > 0) & (x <= 1)), "inputs that are no probabilities")
    logs = log_softmax(x, axis) if use_softmax else np.log(x)
    is_soft = label.shape == x.shape if label_smoothing else soft_label
    target = label if is_soft else _one_hot(np.where(label == ignore_index, -1, label), x, axis)
    mass = target.sum(axis, keepdims=True)
    only_if(is_soft or mass.sum() == np.sum(label != ignore_index), "labels that are no classes")
    only_if(not is_soft or np.allclose(mass, 1, atol=1e-2), "soft labels that do not add up to one")
    counts = np.ones(mass.shape) if is_soft else mass
    target = (1 - label_smoothing) * target + label_smoothing * counts / max(x.shape[axis], 1)
    if weight is not None:
        counts = np.expand_dims(np.moveaxis(target, axis, -1) @ weight, axis)
    loss = -np.where(target == 0, 0, target * logs).sum(axis, keepdims=True) * counts
    if reduction == "mean":
        only_if(counts.sum(), "a mean of no samples")
        only_if(is_soft or np.all(label >= 0), "a negative label, which the mean may count or not")
        return loss.sum() / counts.sum()
    return reduced(loss if is_soft else loss.reshape(label.shape), reduction)


api(
    "cross_entropy",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    ignore_index='f32[6,3], i64[6], ignore_index=1, reduction="sum"',
    soft_label="f32[3,4], f32[3,4], soft_label=True",
    smoothing="f32[3,4], i64[3], label_smoothing=0.1",
    probabilities="f32[3,4], i64[3], use_softmax=False",
    axis='f32[2,4,3], i64[2,1,3], axis=1, reduction="none"',
    ignored_in_mean="f32[4,3], i64[4]{0,1,2,1}, ignore_index=1",
    weight_and_ignored="f32[2,3,2], i64[2,2]{0,1,2,2}, weight=f32[3], ignore_index=1, axis=1",
    soft_label_and_weight="f32[3,4], f32[3,4], weight=f32[4], soft_label=True",
    soft_probabilities='f32[3,4], f32[3,4], None, -100, "none", True, use_softmax=False',
    smoothing_unreduced='f32[3,4], i64[3], reduction="none", label_smoothing=0.25',
    smoothing_and_ignored="f32[4,3], i64[4]{0,1,2,1}, ignore_index=1, label_smoothing=0.25",
    inputs={
        "x": m.PROBABILITY,
        "label": _LABELS,
        "weight": m.POSITIVE,
        "ignore_index": None,
        "reduction": None,
        "soft_label": None,
        "axis": None,
    },
    allows=[allow.LABELS_ARE_DATA],
    numpy=_cross_entropy,
    torch=layers.cross_entropy,
)


def nll_loss(x: Any, label: Any, weight: Any = None, ignore_index: int = -100, reduction: str = "mean") -> Any:
    only_if(label.ndim == x.ndim - 1, "labels with an axis for the classes")
    is_counted = label != ignore_index
    classes = np.where(is_counted, label, 0)
    counts = is_counted * (1.0 if weight is None else weight[classes])
    loss = np.where(is_counted, -np.take_along_axis(x, classes[:, None], 1)[:, 0] * counts, 0)
    only_if(reduction != "mean" or counts.sum(), "a mean of no samples")
    return loss.sum() / counts.sum() if reduction == "mean" else reduced(loss, reduction)


api(
    "nll_loss",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    ignore_index='f32[6,3], i64[6], ignore_index=1, reduction="sum"',
    image="f32[2,3,2,2], i64[2,2,2]",
    ignored_in_mean="f32[4,3], i64[4]{0,1,2,1}, weight=f32[3], ignore_index=1",
    unreduced='f32[2,3,2], i64[2,2]{0,1,2,2}, weight=f32[3], ignore_index=1, reduction="none"',
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    numpy=nll_loss,
    torch=lambda x, label, weight, ignore_index, reduction: F.nll_loss(
        x, label, weight, ignore_index=ignore_index, reduction=reduction
    ),
)


def _softmax_with_cross_entropy(
    x: Any,
    label: Any,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Any:
    only_if(label.ndim == x.ndim, "labels with no axis for the classes")
    loss = _cross_entropy(x, label, None, ignore_index, "none", soft_label, axis)
    return (loss, softmax(x, axis)) if return_softmax else loss


api(
    "softmax_with_cross_entropy",
    "f32[3,4], i64[3,1]",
    soft_label="f32[3,4], f32[3,4], soft_label=True",
    axis="f32[2,3,2], i64[2,1,2]{0,1,2,1}, ignore_index=1, axis=1",
    softmax="f32[3,4], i64[3,1], return_softmax=True",
    inputs={
        "x": None,
        "label": _LABELS,
        "soft_label": None,
        "ignore_index": None,
        "numeric_stable_mode": None,
        "return_softmax": None,
        "axis": None,
    },
    allows=[allow.LABELS_ARE_DATA],
    inert={"numeric_stable_mode": "It picks one of two algorithms for the same result"},
    numpy=_softmax_with_cross_entropy,
    torch=layers.softmax_with_cross_entropy,
)


def _dice_loss(x: Any, label: Any, epsilon: float = 1e-5) -> Any:
    target, axes = _one_hot(label, x), tuple(range(1, x.ndim))
    return np.mean(1 - (2 * (x * target).sum(axes) + epsilon) / ((x + target).sum(axes) + epsilon))


api(
    "dice_loss",
    "f32[3,4], i64[3,1]",
    epsilon="f32[3,4], i64[3,1], 0.25",
    no_epsilon="f32[2,2,3], i32[2,2,1], epsilon=0.0",
    inputs={"x": m.distribution(), "label": m.below(m.dim("x", -1))},
    numpy=_dice_loss,
)


def _margin_cross_entropy(
    x: Any,
    label: Any,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: Any = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Any:
    only_if(np.all(abs(x) <= 1), "inputs that are no cosines")
    logits = scale * np.where(_one_hot(label, x), np.cos(margin1 * np.arccos(x) + margin2) - margin3, x)
    loss = _cross_entropy(logits, label.reshape(-1, 1), reduction=reduction or "none")
    return (loss, softmax(logits)) if return_softmax else loss


api(
    "margin_cross_entropy",
    "f32[3,4], i64[3]",
    margins='f32[3,4], i64[3], margin1=1.5, margin2=0.25, margin3=0.125, scale=2.0, reduction="sum"',
    softmax='f32[3,4], i64[3], scale=2.0, return_softmax=True, reduction="none"',
    inputs={"x": None, "label": m.below(m.dim("x", -1))},
    inert={"group": "One process holds all the classes"},
    numpy=_margin_cross_entropy,
)


def _hsigmoid_loss(
    x: Any,
    label: Any,
    num_classes: int,
    weight: Any,
    bias: Any = None,
    path_table: Any = None,
    path_code: Any = None,
    is_sparse: bool = False,
    is_custom: bool = False,  # the layer's
) -> Any:
    if path_table is None:  # the nodes are numbered as in a heap, and the classes are its last
        ancestors = (label.reshape(-1, 1) + num_classes) >> np.arange(int(num_classes).bit_length())
        path_table, path_code = ancestors // 2 - 1, ancestors % 2
    logits = np.einsum("nd,nld->nl", x, weight[path_table]) + (0 if bias is None else bias.ravel()[path_table])
    costs = -log_sigmoid(np.where(path_code, logits, -logits))
    return np.where(np.logical_and.accumulate(path_table >= 0, 1), costs, 0).sum(1, keepdims=True)


PATHS = "path_table=i64[3,2]{0,1,0,2,0,3}, path_code=i64[3,2]{0,1,1,0,1,1}"
api(
    "hsigmoid_loss",
    "f32[3,4], i64[3], 5, f32[4,4], f32[4,1]",
    no_bias="f32[3,4], i64[3]{0,3,2}, 4, f32[3,4]",
    short_path="f32[2,4], i64[2]{0,4}, 5, f32[4,4]",
    custom_tree=f"f32[3,4], i64[3], 5, f32[4,4], f32[4,1], {PATHS}",
    sparse=f"f32[3,4], i64[3], 5, f32[4,4], {PATHS}, is_sparse=True",
    inputs={
        "x": None,
        "label": m.below(m.given("num_classes")),
        "num_classes": None,
        "weight": None,
        "bias": None,
        "path_table": m.below(m.dim("weight")),
        "path_code": m.coin,
    },
    numpy=_hsigmoid_loss,
)


def adaptive_log_softmax(x: Any, label: Any, head: Any, tails: Any, cutoffs: Any, head_bias: Any = None) -> Any:
    """The head scores the commonest classes, and then each cluster of the others."""
    scores = log_softmax(x @ head + (0 if head_bias is None else head_bias))
    clusters = [scores[..., [cutoffs[0] + i]] + log_softmax(x @ down @ up) for i, (down, up) in enumerate(tails)]
    logs = np.concatenate([scores[..., : cutoffs[0]], *clusters], -1)
    chosen = np.take_along_axis(logs, label[..., None], -1)[..., 0]
    return chosen, -chosen.mean()


api(
    "adaptive_log_softmax_with_loss",
    "f32[4,4], i64[4], f32[4,3], [[f32[4,2], f32[2,3]]], [2,5]",
    two_clusters="""f32[4,3], i64[4]{1,5,2,0}, f32[3,4], [[f32[3,2], f32[2,2]], [f32[3,1], f32[1,2]]], [2,4,6],
        head_bias=f32[4]""",
    inputs={"x": None, "label": m.below(m.given("cutoffs", -1)), "head": None, "tails": None, "cutoffs": None},
    numpy=adaptive_log_softmax,
)


def _ctc_likelihood(logs: Any, transcript: Any, blank: int) -> Any:
    """The forward algorithm, over the transcript with a blank around each label."""
    states = np.full(2 * len(transcript) + 1, blank)
    states[1::2] = transcript
    may_skip = states != np.r_[blank, blank, states][:-2]
    alpha = np.where(np.arange(len(states)) == 0, 0, -np.inf)
    for row in logs:
        before = np.r_[-np.inf, -np.inf, alpha]
        alpha = np.logaddexp.reduce([alpha, before[1:-1], np.where(may_skip, before[:-2], -np.inf)]) + row[states]
    return np.logaddexp.reduce(alpha[-2:])


def _ctc_loss(
    x: Any,
    labels: Any,
    lengths: Any,
    label_lengths: Any,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,  # it scales only the gradient
    zero_infinity: bool = False,
) -> Any:
    only_if(np.all(lengths > 0) and np.all(label_lengths > 0), "an empty sequence")
    samples = zip(log_softmax(x).swapaxes(0, 1), labels, lengths, label_lengths, strict=True)
    loss = -np.array([_ctc_likelihood(logs[:steps], row[:count], blank) for logs, row, steps, count in samples])
    only_if(not np.any(loss < 1e-3), "a loss so small that it is all rounding error")
    loss = np.where(zero_infinity & np.isinf(loss), 0, loss)
    return reduced(loss / label_lengths if reduction == "mean" else loss, reduction)


# The second transcript needs three steps, and has two.
TOO_SHORT = "f32[3,2,3], i32[2,2]{1,2,1,1}, i64[2]{3,2}, i64[2]{2,2}"
api(
    "ctc_loss",
    "f32[5,2,4], i32[2,2], i64[2], i64[2]",
    blank='f32[4,2,3], i32[2,2]{0,0,1,0}, i64[2]{4,3}, i64[2]{2,1}, blank=2, reduction="none"',
    summed='f32[4,2,3], i32[2,2], i64[2], i64[2], reduction="sum"',
    too_short=f'{TOO_SHORT}, reduction="none"',
    zero_infinity=f"{TOO_SHORT}, zero_infinity=True",
    norm_by_times="f32[4,2,3], i32[2,2], i64[2], i64[2], norm_by_times=True",
    inputs={
        "x": None,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x")),
        "label_lengths": m.lengths(m.dim("label", 1), within="input_lengths"),
        "blank": None,
    },
    allows=[allow.because("It divides only the gradient by the length", "norm_by_times", other_gradient=True)],
    numpy=_ctc_loss,
    torch=lambda x, labels, lengths, label_lengths, blank, reduction: F.ctc_loss(
        x.log_softmax(-1), labels, lengths, label_lengths, blank, reduction
    ),  # PyTorch leaves the softmax to its caller
)


def _rnnt_likelihood(logs: Any, transcript: Any, blank: int) -> Any:
    """The forward algorithm: a blank moves on in time, and a label moves on in the transcript."""
    alpha = np.where(np.arange(len(transcript) + 1) == 0, 0, -np.inf)
    for step in logs:
        for place, label in enumerate(transcript):
            alpha[place + 1] = np.logaddexp(alpha[place + 1], alpha[place] + step[place, label])
        alpha += step[: len(alpha), blank]
    return alpha[-1]


def _rnnt_loss(
    x: Any,
    labels: Any,
    lengths: Any,
    label_lengths: Any,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
) -> Any:
    only_if(fastemit_lambda == 0, "FastEmit, whose effect on the loss is not documented")
    only_if(np.allclose(np.exp(x).sum(-1), 1, atol=1e-4), "inputs that are no log-probabilities")
    only_if(np.all(lengths > 0), "an empty sequence")
    samples = zip(x, labels, lengths, label_lengths, strict=True)
    loss = -np.array([_rnnt_likelihood(logs[:steps], row[:count], blank) for logs, row, steps, count in samples])
    return reduced(loss, reduction)


api(
    "rnnt_loss",
    inputs={
        "x": m.log_probabilities,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x", 1)),
        "label_lengths": m.lengths(m.dim("label", 1)),
        "blank": None,
    },
    allows=[allow.because("The lengths must lie within the tensors", linked_sizes=True)],
    numpy=_rnnt_loss,
)
