"""`paddle.nn`: dropout."""

from ...record import Namespace
from ..nn_functional.dropout import api as functions
from .wrappers import like

api = Namespace("paddle.nn")

_IMAGES = "(f32[2,4,2,2])"

api(
    "AlphaDropout",
    f"(){_IMAGES}",
    training=f"().train(){_IMAGES}",
    keeps_all="(p=0.0).train()(f32[2,4])",
    **like(functions, "alpha_dropout"),
)
api(
    "Dropout",
    f"(){_IMAGES}",
    training=f"().train(){_IMAGES}",
    downscale='(p=0.25, mode="downscale_in_infer")(f32[2,4])',
    axis="(axis=1).train()(f32[2,8])",
    in_place="(inplace=True).train()(f32[2,4])",
    **like(functions, "dropout"),
)
api(
    "Dropout2D",
    f"(){_IMAGES}",
    training=f"().train(){_IMAGES}",
    channels_last='(p=0.25, data_format="NHWC").train()(f32[2,2,2,4])',
    drops_all="(p=1.0).train()(f32[1,2,2,2])",
    **like(functions, "dropout2d"),
)
api(
    "FeatureAlphaDropout",
    f"(){_IMAGES}",
    training=f"().train(){_IMAGES}",
    keeps_all="(p=0.0).train()(f32[2,4,2])",
    **like(functions, "feature_alpha_dropout"),
)
api(
    "Dropout3D",
    "()(f32[2,4,1,2,2])",
    training="().train()(f32[2,4,1,2,2])",
    channels_last='(p=0.375, data_format="NDHWC").train()(f32[2,2,1,1,8])',
    drops_all="(p=1.0).train()(f32[1,2,1,2,2])",
    **like(functions, "dropout3d"),
)
