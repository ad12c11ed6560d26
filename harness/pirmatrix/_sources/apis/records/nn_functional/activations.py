"""`paddle.nn.functional`: activations."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import F, layers

api = Namespace("paddle.nn.functional")

api("celu", "f32[2,4]", torch=F.celu)
api("elu", "f32[2,4]", torch=F.elu)
api(
    "gelu",
    "f32[2,4]",
    approximate="f32[2,4], approximate=True",
    torch=lambda x, approximate: F.gelu(x, approximate="tanh" if approximate in (True, "tanh") else "none"),
)
api("glu", "f32[2,4]", torch=F.glu)
api(
    "hardshrink",
    "f32[2,4]",
    allows=[allow.because("With a threshold of 0, its gradient at 0 is a convention", kink_at_zero=True)],
    torch=lambda x, threshold: F.hardshrink(x, threshold),
)
api(
    "hardsigmoid",
    "f32[2,4]",
    inputs={"x": m.WIDE},
    torch=lambda x, slope, offset: (x * slope + offset).clamp(0, 1),  # Paddle's slope is an option
)
api("hardswish", "f32[2,4]", inputs={"x": m.WIDE}, torch=F.hardswish)
api(
    "hardtanh",
    "f32[2,4]",
    inputs={"x": m.WIDE},
    allows=[allow.because("Paddle holds the bounds in float32", least_tolerance=1e-7)],
    torch=lambda x, min, max: F.hardtanh(x, min, max),
)
api("leaky_relu", "f32[2,4]", torch=F.leaky_relu)
api("log_sigmoid", "f32[2,4]", aliases="logsigmoid", torch=F.logsigmoid)
api("log_softmax", "f32[2,4]", axis_and_dtype='f32[2,3,2], axis=1, dtype="float64"', torch=F.log_softmax)
api("mish", "f32[2,4]", torch=F.mish)
api("relu", "f32[2,4]", torch=F.relu)
api("relu6", "f32[2,4]", inputs={"x": m.WIDE}, torch=F.relu6)
api("selu", "f32[2,4]", torch=lambda x, scale, alpha: scale * F.elu(x, alpha))
api("sigmoid", "f32[2,4]", torch=F.sigmoid)
api("silu", "f32[2,4]", torch=F.silu)
api("softmax", "f32[2,4]", axis_and_dtype='f32[2,3,2], axis=1, dtype="float64"', torch=F.softmax)
api("softplus", "f32[2,4]", threshold="f32[2,4], beta=4, threshold=2", torch=F.softplus)
api(
    "softshrink",
    "f32[2,4]",
    allows=[allow.because("With a threshold of 0, its gradient at 0 is a convention", kink_at_zero=True)],
    torch=lambda x, threshold: F.softshrink(x, threshold),
)
api("softsign", "f32[2,4]", torch=F.softsign)
api("swiglu", "f32[2,4]", two_tensors="f32[2,4], f32[2,4]")
api("swish", "f32[2,4]", torch=F.silu)
api("tanhshrink", "f32[2,4]", torch=F.tanhshrink)
api(
    "thresholded_relu",
    "f32[2,4]",
    inputs={"x": m.WIDE},
    torch=lambda x, threshold, value=0.0: F.threshold(x, threshold, value),
)
api(
    "gumbel_softmax",
    "f32[2,4]",
    hard="f32[2,4], temperature=0.5, hard=True",
    allows=[allow.because("With `hard`, its gradient is that of the soft sample", surrogate_gradient=True)],
)
api("rrelu", "f32[2,4]", inference="f32[2,4,2], training=False", torch=layers.rrelu)
api("normalize", "f32[2,4]", p_1="f32[2,4], p=1, axis=0", torch=F.normalize)
api(
    "prelu",
    "f32[2,3,2,2], f32[1]",
    by_channel="f32[2,3,2,2], f32[3]",
    channels_last='f32[2,2,2,3], f32[3], data_format="NHWC"',
    torch=layers.any_layout(lambda x, weight: F.prelu(x, weight)),
)
api(
    "maxout",
    "f32[1,4,2,2], 2",
    channels_last="f32[1,2,2,4], 2, axis=3",
    torch=lambda x, groups, axis: x.unflatten(axis, (-1, groups)).amax(axis % x.ndim + 1),
)
