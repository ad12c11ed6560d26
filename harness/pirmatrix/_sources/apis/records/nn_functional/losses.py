"""`paddle.nn.functional`: losses."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

api("l1_loss", "f32[3,4], f32[3,4]", unreduced='f32[3,4], f32[3,4], reduction="none"', torch=F.l1_loss)
api("mse_loss", "f32[3,4], f32[3,4]", unreduced='f32[3,4], f32[3,4], reduction="none"', torch=F.mse_loss)
api(
    "smooth_l1_loss",
    "f32[3,4], f32[3,4]",
    unreduced='f32[3,4], f32[3,4], reduction="none"',
    delta="f32[3,4], f32[3,4], delta=0.5",
    torch=layers.smooth_l1_loss,  # by default it is PyTorch's huber_loss
)
api(
    "kl_div",
    "f32[3,4], f32[3,4]",
    unreduced='f32[3,4], f32[3,4], reduction="none"',
    batch_mean='f32[3,4], f32[3,4], reduction="batchmean"',
    log_target="f32[3,4], f32[3,4], log_target=True",
    inputs={"x": m.POSITIVE, "label": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=F.kl_div,
)
api(
    "binary_cross_entropy",
    "f32[3,4], f32[3,4]",
    unreduced='f32[3,4], f32[3,4], reduction="none"',
    weight='f32[3,4], f32[3,4], weight=f32[3,4], reduction="sum"',
    inputs={"x": m.PROBABILITY, "label": m.PROBABILITY, "weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=F.binary_cross_entropy,
)
api(
    "binary_cross_entropy_with_logits",
    "f32[3,4], f32[3,4]",
    unreduced='f32[3,4], f32[3,4], reduction="none"',
    weights="f32[3,4], f32[3,4], weight=f32[4], pos_weight=f32[4]",
    inputs={"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=F.binary_cross_entropy_with_logits,
)
api(
    "poisson_nll_loss",
    "f32[3,4], f32[3,4]",
    unreduced='f32[3,4], f32[3,4], reduction="none"',
    full="f32[3,4], f32[3,4], log_input=False, full=True",
    inputs={"x": m.POSITIVE, "label": m.POSITIVE},
    torch=F.poisson_nll_loss,
)
api(
    "hinge_embedding_loss",
    "f32[3,4], f32[3,4]",
    inputs={"x": None, "label": m.signs},
    torch=layers.hinge_embedding_loss,
)
api(
    "soft_margin_loss",
    "f32[3,4], f32[3,4]",
    inputs={"x": None, "label": m.signs},
    allows=[allow.LABELS_ARE_DATA],
    torch=F.soft_margin_loss,
)
api(
    "multi_label_soft_margin_loss",
    "f32[3,4], f32[3,4]",
    weight='f32[3,4], f32[3,4], weight=f32[3,4], reduction="sum"',
    inputs={"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE},
    torch=F.multilabel_soft_margin_loss,
)
api(
    "sigmoid_focal_loss",
    "f32[3,4], f32[3,4]",
    normalizer="f32[3,4], f32[3,4], normalizer=f32[1]",
    inputs={"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=layers.focal_loss,
)
api("square_error_cost", "f32[3,4], f32[3,4]", torch=lambda x, label: F.mse_loss(x, label, reduction="none"))
api(
    "log_loss",
    "f32[4,1], f32[4,1]",
    inputs={"x": m.PROBABILITY, "label": m.PROBABILITY, "weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=lambda x, label, epsilon: -label * (x + epsilon).log() - (1 - label) * (1 - x + epsilon).log(),
)
api(
    "cross_entropy",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    ignore_index='f32[6,3], i64[6], ignore_index=1, reduction="sum"',
    soft_label="f32[3,4], f32[3,4], soft_label=True",
    smoothing="f32[3,4], i64[3], label_smoothing=0.1",
    probabilities="f32[3,4], i64[3], use_softmax=False",
    axis='f32[2,4,3], i64[2,1,3], axis=1, reduction="none"',
    inputs={
        "x": m.PROBABILITY,
        "label": m.labels(m.dim("x", "axis", -1)),
        "weight": m.POSITIVE,
        "ignore_index": None,
        "reduction": None,
        "soft_label": None,
        "axis": None,
    },
    allows=[allow.LABELS_ARE_DATA],
    torch=layers.cross_entropy,
)
api(
    "nll_loss",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    ignore_index='f32[6,3], i64[6], ignore_index=1, reduction="sum"',
    image="f32[2,3,2,2], i64[2,2,2]",
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
    allows=[allow.LABELS_ARE_DATA],
    torch=lambda x, label, weight, ignore_index, reduction: F.nll_loss(
        x, label, weight, ignore_index=ignore_index, reduction=reduction
    ),
)
api(
    "multi_margin_loss",
    "f32[3,4], i64[3]",
    weight="f32[3,4], i64[3], weight=f32[4]",
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
    allows=[allow.because("PyTorch loses a NaN", needs_finite=True), allow.LABELS_ARE_DATA],
    torch=F.multi_margin_loss,
)
api(
    "softmax_with_cross_entropy",
    "f32[3,4], i64[3,1]",
    soft_label="f32[3,4], f32[3,4], soft_label=True",
    inputs={
        "x": None,
        "label": m.labels(m.dim("x", "axis", -1)),
        "soft_label": None,
        "ignore_index": None,
        "numeric_stable_mode": None,
        "return_softmax": None,
        "axis": None,
    },
    allows=[allow.LABELS_ARE_DATA],
    torch=layers.softmax_with_cross_entropy,
)
api("dice_loss", "f32[3,4], i64[3,1]", inputs={"x": m.distribution(), "label": m.below(m.dim("x", -1))})
api(
    "margin_cross_entropy",
    "f32[3,4], i64[3]",
    inputs={
        "x": None,
        "label": m.labels(m.dim("x", "axis", -1)),
        "soft_label": None,
        "ignore_index": None,
        "numeric_stable_mode": None,
        "return_softmax": None,
        "axis": None,
    },
)
api(
    "multi_label_margin_loss",
    "f32[2,4], i64[2,4]{3,0,-1,-1,1,-1,-1,-1}",
    inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE},
)
api(
    "gaussian_nll_loss",
    "f32[3,4], f32[3,4], f32[3,4]",
    inputs={"x": None, "label": None, "variance": m.POSITIVE},
    torch=F.gaussian_nll_loss,
)
api(
    "margin_ranking_loss",
    "f32[3,4], f32[3,4], f32[3,4]",
    inputs={"x": None, "y": None, "label": m.signs},
    torch=F.margin_ranking_loss,
)
api("triplet_margin_loss", "f32[3,4], f32[3,4], f32[3,4]", swap="f32[3,4], f32[3,4], f32[3,4], p=1, swap=True")
api(
    "triplet_margin_with_distance_loss",
    "f32[3,4], f32[3,4], f32[3,4]",
    torch=lambda x, near, far, margin, swap, reduction: F.triplet_margin_with_distance_loss(
        x, near, far, margin=margin, swap=swap, reduction=reduction
    ),
)
api(
    "cosine_embedding_loss",
    "f32[3,4], f32[3,4], i64[3]",
    inputs={"x": None, "y": None, "label": m.signs},
    torch=F.cosine_embedding_loss,
)
api("npair_loss", "f32[3,4], f32[3,4], f32[3]", inputs={"anchor": None, "positive": None, "label": m.coin})
api(
    "hsigmoid_loss",
    "f32[3,4], i64[3], 5, f32[4,4], f32[4,1]",
    inputs={
        "x": None,
        "label": m.below(m.given("num_classes")),
        "num_classes": None,
        "weight": None,
        "bias": None,
        "path_table": m.below(m.dim("weight")),
        "path_code": m.coin,
    },
)
api(
    "adaptive_log_softmax_with_loss",
    "f32[4,4], i64[4], f32[4,3], [[f32[4,2], f32[2,3]]], [2,5]",
    inputs={"x": None, "label": m.below(m.given("cutoffs", -1)), "head": None, "tails": None, "cutoffs": None},
)
api(
    "ctc_loss",
    "f32[5,2,4], i32[2,2], i64[2], i64[2]",
    inputs={
        "x": None,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x")),
        "label_lengths": m.lengths(m.dim("label", 1), within="input_lengths"),
        "blank": None,
    },
    torch=lambda x, labels, lengths, label_lengths, blank, reduction: F.ctc_loss(
        x.log_softmax(-1), labels, lengths, label_lengths, blank, reduction
    ),  # Paddle applies the softmax itself
)
api(
    "rnnt_loss",
    inputs={
        "x": m.log_probabilities,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x", 1)),
        "label_lengths": m.lengths(m.dim("label", 1)),
        "blank": None,
    },
)
