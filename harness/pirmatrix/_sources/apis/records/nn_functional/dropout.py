"""`paddle.nn.functional`: dropout."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import layers

api = Namespace("paddle.nn.functional")

api(
    "dropout",
    training="f32[2,4,2]",
    inference="f32[2,4,2], training=False",
    axis="f32[4,4], axis=0",
    downscale='f32[2,4], training=False, mode="downscale_in_infer"',
    inputs={"x": None, "p": m.PROBABILITY},
    torch=layers.dropout,
)
api("alpha_dropout", training="f32[2,4,2]", inference="f32[2,4,2], training=False", torch=layers.dropout)
api("feature_alpha_dropout", training="f32[2,4,2]", inference="f32[2,4,2], training=False", torch=layers.dropout)
api("dropout1d", training="f32[2,4,2]", inference="f32[2,4,2], training=False")
api("dropout2d", training="f32[2,4,2,2]", inference="f32[2,4,2,2], training=False", torch=layers.dropout)
api("dropout3d", training="f32[2,4,1,2,2]", inference="f32[2,4,1,2,2], training=False", torch=layers.dropout)
