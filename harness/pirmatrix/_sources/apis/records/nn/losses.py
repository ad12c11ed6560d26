"""`paddle.nn`: losses."""

from ... import makers as m
from ...record import Namespace

api = Namespace("paddle.nn")

api("BCELoss", "()(f32[3,4], f32[3,4])", inputs={"x": m.PROBABILITY, "label": m.PROBABILITY, "weight": m.POSITIVE})
api(
    "BCEWithLogitsLoss",
    "()(f32[3,4], f32[3,4])",
    inputs={"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE},
)
api("HingeEmbeddingLoss", "()(f32[3,4], f32[3,4])", inputs={"x": None, "label": m.signs})
api("KLDivLoss", "()(f32[3,4], f32[3,4])", inputs={"x": m.POSITIVE, "label": m.POSITIVE})
api("L1Loss", "()(f32[3,4], f32[3,4])")
api("MSELoss", "()(f32[3,4], f32[3,4])")
api(
    "MultiLabelSoftMarginLoss",
    "()(f32[3,4], f32[3,4])",
    inputs={"x": None, "label": m.coin, "weight": m.POSITIVE, "normalizer": m.POSITIVE, "pos_weight": m.POSITIVE},
)
api("PoissonNLLLoss", "()(f32[3,4], f32[3,4])", inputs={"x": m.POSITIVE, "label": m.POSITIVE})
api("SmoothL1Loss", "()(f32[3,4], f32[3,4])")
api("SoftMarginLoss", "()(f32[3,4], f32[3,4])", inputs={"x": None, "label": m.signs})
api(
    "CrossEntropyLoss",
    "()(f32[3,4], i64[3])",
    inputs={
        "x": m.PROBABILITY,
        "label": m.labels(m.dim("x", "axis", -1)),
        "weight": m.POSITIVE,
        "ignore_index": None,
        "reduction": None,
        "soft_label": None,
        "axis": None,
    },
)
api(
    "MultiMarginLoss", "()(f32[3,4], i64[3])", inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE}
)
api("NLLLoss", "()(f32[3,4], i64[3])", inputs={"x": None, "label": m.below(m.dim("x", 1)), "weight": m.POSITIVE})
api("MultiLabelMarginLoss", "()(f32[2,4], i64[2,4]{3,0,-1,-1,1,-1,-1,-1})")
api("GaussianNLLLoss", "()(f32[3,4], f32[3,4], f32[3,4])", inputs={"x": None, "label": None, "variance": m.POSITIVE})
api("MarginRankingLoss", "()(f32[3,4], f32[3,4], f32[3,4])", inputs={"x": None, "y": None, "label": m.signs})
api("TripletMarginLoss", "()(f32[3,4], f32[3,4], f32[3,4])")
api("TripletMarginWithDistanceLoss", "()(f32[3,4], f32[3,4], f32[3,4])")
api("CosineEmbeddingLoss", "()(f32[3,4], f32[3,4], i64[3])", inputs={"x": None, "y": None, "label": m.signs})
api("HSigmoidLoss", "(4, 5)(f32[3,4], i64[3]{0,4,2})")
api("AdaptiveLogSoftmaxWithLoss", "(4, 5, [2], div_value=2.0)(f32[4,4], i64[4]{0,4,1,2})")
api(
    "CTCLoss",
    "()(f32[5,2,4], i32[2,2], i64[2], i64[2])",
    inputs={
        "x": None,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x")),
        "label_lengths": m.lengths(m.dim("label", 1), within="input_lengths"),
        "blank": None,
    },
)
api(
    "RNNTLoss",
    "(fastemit_lambda=0.0)(f32[2,3,3,4], i32[2,2], i32[2], i32[2])",
    inputs={
        "x": m.log_probabilities,
        "label": m.transcript(m.dim("x", -1)),
        "input_lengths": m.lengths(m.dim("x", 1)),
        "label_lengths": m.lengths(m.dim("label", 1)),
        "blank": None,
    },
)
