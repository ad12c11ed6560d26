"""`paddle.nn`: losses."""

from typing import Any

import numpy as np

from ...counterparts import only_if
from ...record import Namespace
from ..nn_functional import class_losses, losses, ranking_losses
from ..nn_functional.class_losses import PATHS, TOO_SHORT
from ..nn_functional.ranking_losses import TRIPLETS
from .wrappers import like

api = Namespace("paddle.nn")

_PAIR, _THREE, _CLASSES = "(f32[3,4], f32[3,4])", "(f32[3,4], f32[3,4], f32[3,4])", "(f32[3,4], i64[3])"
_WEIGHT = "paddle.to_tensor([0.5,2.0,1.5,0.75])"

api(
    "BCELoss",
    f"(){_PAIR}",
    weight=f'(weight={_WEIGHT}, reduction="sum"){_PAIR}',
    **like(losses.api, "binary_cross_entropy"),
)
api(
    "BCEWithLogitsLoss",
    f"(){_PAIR}",
    weights=f'(weight={_WEIGHT}, reduction="none", pos_weight=paddle.to_tensor([3.0,0.25,2.0,0.5])){_PAIR}',
    **like(losses.api, "binary_cross_entropy_with_logits"),
)
api(
    "HingeEmbeddingLoss",
    f"(){_PAIR}",
    margin=f'(margin=0.25, reduction="sum"){_PAIR}',
    **like(losses.api, "hinge_embedding_loss"),
)
api(
    "KLDivLoss",
    f"(){_PAIR}",
    summed=f'(reduction="sum"){_PAIR}',
    log_target=f"(log_target=True){_PAIR}",
    **like(losses.api, "kl_div"),
)
api("L1Loss", f"(){_PAIR}", summed=f'(reduction="sum"){_PAIR}', **like(losses.api, "l1_loss"))
api(
    "MSELoss",  # it does not call the function
    f"(){_PAIR}",
    summed=f'(reduction="sum"){_PAIR}',
    unreduced=f'(reduction="none"){_PAIR}',
    **like(losses.api, "mse_loss"),
)
api(
    "MultiLabelSoftMarginLoss",
    f"(){_PAIR}",
    weight=f'(weight={_WEIGHT}, reduction="none"){_PAIR}',
    **like(losses.api, "multi_label_soft_margin_loss"),
)
api(
    "PoissonNLLLoss",
    f"(){_PAIR}",
    full=f'(log_input=False, full=True, epsilon=0.25, reduction="sum"){_PAIR}',
    **like(losses.api, "poisson_nll_loss"),
)
api(
    "SmoothL1Loss",
    f"(){_PAIR}",
    delta=f'(reduction="sum", delta=0.5){_PAIR}',
    not_huber=f"(delta=0.5, is_huber=False){_PAIR}",
    **like(losses.api, "smooth_l1_loss"),
)
api("SoftMarginLoss", f"(){_PAIR}", summed=f'(reduction="sum"){_PAIR}', **like(losses.api, "soft_margin_loss"))
api(
    "GaussianNLLLoss",
    f"(){_THREE}",
    full='(full=True, epsilon=0.5, reduction="sum")(f32[3,4], f32[3,4], f32[3]{0.2,0.8,2})',
    **like(losses.api, "gaussian_nll_loss"),
)
api(
    "CrossEntropyLoss",
    f"(){_CLASSES}",
    weight=f'(weight={_WEIGHT}, ignore_index=1, reduction="sum", axis=1)(f32[2,4,2], i64[2,2]{{0,1,3,2}})',
    soft_label=f"(soft_label=True, use_softmax=False){_PAIR}",
    smoothing=f"(label_smoothing=0.25){_CLASSES}",
    **like(class_losses.api, "cross_entropy"),
)


def _nll_loss(
    x: Any, label: Any, state: Any, weight: Any = None, ignore_index: int = -100, reduction: str = "mean"
) -> Any:
    return class_losses.nll_loss(x, label, state.get("_weight"), ignore_index, reduction)


api(
    "NLLLoss",
    f"(){_CLASSES}",
    weight=f'(weight={_WEIGHT}, ignore_index=1, reduction="sum")(f32[3,4], i64[3]{{0,1,3}})',
    **like(class_losses.api, "nll_loss", numpy=_nll_loss),
)
api(
    "MultiMarginLoss",
    f"(){_CLASSES}",
    squared=f'(p=2, margin=1.5, reduction="sum"){_CLASSES}',
    weight=f"(weight={_WEIGHT}){_CLASSES}",
    **like(ranking_losses.api, "multi_margin_loss"),
)
api(
    "MultiLabelMarginLoss",
    "()(f32[2,4], i64[2,4]{3,0,-1,-1,1,-1,-1,-1})",
    unreduced='(reduction="none")(f32[2,4], i64[2,4]{3,0,-1,1,1,-1,2,-1})',
    **like(ranking_losses.api, "multi_label_margin_loss"),
)
api(
    "MarginRankingLoss",
    f"(){_THREE}",
    margin=f'(margin=0.25, reduction="sum"){_THREE}',
    **like(ranking_losses.api, "margin_ranking_loss"),
)
api(
    "TripletMarginLoss",
    f"(){_THREE}",
    options=f'(margin=0.5, p=3.0, epsilon=0.125, swap=True, reduction="none")({TRIPLETS})',
    **like(ranking_losses.api, "triplet_margin_loss"),
)


def _with_distance(
    *triplets: Any, distance_function: Any = None, margin: float = 1.0, swap: bool = False, reduction: str = "mean"
) -> Any:
    only_if(distance_function is None or distance_function.name == "PairwiseDistance", "this distance")
    options = distance_function.keywords if distance_function else {}
    x, positive, negative = triplets
    return ranking_losses.triplet_margin_loss(x, positive, negative, margin, swap=swap, reduction=reduction, **options)


api(
    "TripletMarginWithDistanceLoss",
    f"(){_THREE}",
    options=f"""(distance_function=paddle.nn.PairwiseDistance(p=3.0, epsilon=0.125), margin=0.5, swap=True,
        reduction="none")({TRIPLETS})""",
    numpy=_with_distance,
)
api(
    "CosineEmbeddingLoss",
    "()(f32[3,4], f32[3,4], i64[3])",
    margin='(margin=-0.75, reduction="none")(f32[4,3], f32[4,3], i64[4]{-1,1,-1,-1})',
    **like(ranking_losses.api, "cosine_embedding_loss"),
)
api(
    "HSigmoidLoss",
    "(4, 5)(f32[3,4], i64[3]{0,4,2})",
    custom_tree=f"(4, 4, bias_attr=False, is_custom=True)(f32[3,4], i64[3], {PATHS})",
    sparse=f"(4, 4, is_custom=True, is_sparse=True)(f32[3,4], i64[3], {PATHS})",
    numpy=like(class_losses.api, "hsigmoid_loss")["numpy"],
)


def _adaptive_log_softmax(
    x: Any, label: Any, cutoffs: Any, state: Any, div_value: float = 4.0, head_bias: Any = 0
) -> Any:
    only_if(np.all(label < cutoffs[0]), "the clusters, whose weights are not among the layer's parameters")
    return class_losses.adaptive_log_softmax(x, label, state["head_weight"], [], cutoffs, state.get("head_bias"))


api(
    "AdaptiveLogSoftmaxWithLoss",
    "(4, 5, [2], div_value=2.0)(f32[4,4], i64[4]{0,4,1,2})",
    head="(4, 5, [3], div_value=2.0, head_bias=True)(f32[3,4], i64[3]{0,2,1})",
    numpy=_adaptive_log_softmax,
)
api(
    "CTCLoss",
    "()(f32[5,2,4], i32[2,2], i64[2], i64[2])",
    blank='(blank=2, reduction="none")(f32[4,2,3], i32[2,2]{0,0,1,0}, i64[2]{4,3}, i64[2]{2,1})',
    zero_infinity=f"(zero_infinity=True)({TOO_SHORT})",
    norm_by_times="()(f32[4,2,3], i32[2,2], i64[2], i64[2], norm_by_times=True)",
    **like(class_losses.api, "ctc_loss"),
)
api(
    "RNNTLoss",
    "(fastemit_lambda=0.0)(f32[2,3,3,4], i32[2,2], i32[2], i32[2])",
    blank='(blank=2, fastemit_lambda=0.0, reduction="sum")(f32[2,2,3,3], i32[2,2]{0,0,1,0}, i32[2]{2,1}, i32[2]{2,1})',
    **like(class_losses.api, "rnnt_loss"),
)
