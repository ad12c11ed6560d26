"""`paddle.nn`: activations."""

import numpy as np

from ...record import Namespace
from ..nn_functional.activations import api as functions
from ..nn_functional.activations import prelu, softmax
from ..nn_functional.images import channel_shuffle, pixel_shuffle, pixel_unshuffle
from ..paddle.shapes import flatten
from .wrappers import like

api = Namespace("paddle.nn")

_PLAIN = "()(f32[2,4])"

api("CELU", _PLAIN, alpha="(alpha=0.5)(f32[2,4])", **like(functions, "celu"))
api("ELU", _PLAIN, alpha="(alpha=0.5)(f32[2,4])", **like(functions, "elu"))
api("GELU", _PLAIN, approximate="(approximate=True)(f32[2,4])", **like(functions, "gelu"))
api("GLU", _PLAIN, axis="(axis=0)(f32[4,2])", **like(functions, "glu"))
api("Hardshrink", _PLAIN, threshold="(threshold=0.25)(f32[4]{-0.8,-0.4,0.1,0.3})", **like(functions, "hardshrink"))
api("Hardsigmoid", _PLAIN, **like(functions, "hardsigmoid"))
api("Hardswish", _PLAIN, **like(functions, "hardswish"))
api("Hardtanh", _PLAIN, bounds="(min=-2.5, max=3.5)(f32[5]{-4,-2,0.5,2,4})", **like(functions, "hardtanh"))
api("Identity", _PLAIN, numpy=lambda x: x)
api("LeakyReLU", _PLAIN, slope="(negative_slope=0.25)(f32[2,4])", **like(functions, "leaky_relu"))
api("LogSigmoid", _PLAIN, **like(functions, "log_sigmoid"))
api("LogSoftmax", _PLAIN, axis="(axis=0)(f32[3,2])", **like(functions, "log_softmax"))
api("Mish", _PLAIN, **like(functions, "mish"))
api(
    "PReLU",
    _PLAIN,
    by_channel="(4)(f32[2,4,2])",
    # A weight of ones is drawn anew, so that the channels differ.
    channels_last='(3, init=1.0, data_format="NHWC")(f32[1,2,2,3])',
    numpy=lambda x, _weight, num_parameters=1, init=0.25, data_format="NCHW": prelu(x, _weight, data_format),
)
api("ReLU", _PLAIN, **like(functions, "relu"))
api("ReLU6", _PLAIN, **like(functions, "relu6"))
api(
    "RReLU",
    _PLAIN,
    training="().train()(f32[2,4,2,2])",
    bounds="(lower=0.25, upper=0.75)(f32[2,4])",
    **like(functions, "rrelu"),
)
api("SELU", _PLAIN, factors="(scale=1.5, alpha=0.5)(f32[2,4])", **like(functions, "selu"))
api("Sigmoid", _PLAIN, **like(functions, "sigmoid"))
api("Silu", _PLAIN, in_place="(inplace=True)(f32[2,4])", aliases="SiLU", **like(functions, "silu"))
api("Softmax", _PLAIN, axis="(axis=0)(f32[3,2])", **like(functions, "softmax"))
api("Softplus", _PLAIN, threshold="(beta=2, threshold=1)(f32[4]{-1,0.3,0.7,1.5})", **like(functions, "softplus"))
api("Softshrink", _PLAIN, threshold="(threshold=0.25)(f32[2,4])", **like(functions, "softshrink"))
api("Softsign", _PLAIN, **like(functions, "softsign"))
api("Swish", _PLAIN, **like(functions, "swish"))
api("Tanh", _PLAIN, numpy=lambda x: np.tanh(x))
api("Tanhshrink", _PLAIN, **like(functions, "tanhshrink"))
api(
    "ThresholdedReLU",
    "(0.3)(f32[2,4])",
    value="(threshold=0.25, value=-1.5)(f32[4]{-2,0.5,2,3})",
    **like(functions, "thresholded_relu"),
)
api("Softmax2D", "()(f32[1,3,2,2])", numpy=lambda x: softmax(x, -3))
api("Maxout", "(2)(f32[1,4,2,2])", channels_last="(2, axis=3)(f32[1,2,2,4])", **like(functions, "maxout"))
api(
    "Flatten",
    "()(f32[1,3,2,2])",
    axes="(start_axis=0, stop_axis=1)(f32[2,3,2])",
    numpy=lambda x, start_axis=1, stop_axis=-1: flatten(x, start_axis, stop_axis),
)
api("ChannelShuffle", "(2)(f32[1,4,2,2])", channels_last='(2, data_format="NHWC")(f32[1,2,1,6])', numpy=channel_shuffle)
api("PixelShuffle", "(2)(f32[1,4,2,2])", channels_last='(2, data_format="NHWC")(f32[1,2,1,8])', numpy=pixel_shuffle)
api("PixelUnshuffle", "(2)(f32[1,4,2,2])", channels_last='(2, data_format="NHWC")(f32[1,2,4,2])', numpy=pixel_unshuffle)
