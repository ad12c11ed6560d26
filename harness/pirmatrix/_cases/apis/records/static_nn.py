"""`paddle.static.nn`. Each function makes its own parameters, whose values here follow from their shapes."""

import functools
from typing import Any

import numpy as np

from .. import allowances as allow
from .. import makers as m
from ..counterparts import Typed, only_if
from ..formulas import listed
from ..record import Namespace

api = Namespace("paddle.static.nn")


def waves(*shape: int, phase: float = 1.0) -> Any:
    """Exact in every float dtype."""
    return np.round(np.sin(np.arange(np.prod(shape)) + phase) * 64).reshape(shape) / 64


def biases(*shape: int) -> Any:
    return waves(*shape, phase=4.0)


def with_known_parameters(paddle: Any, function: Any, *arguments: Any, **options: Any) -> Any:
    def initializer(values: Any) -> Any:
        it = paddle.nn.initializer.Initializer()
        it.forward = lambda var, block=None: paddle.nn.initializer.Assign(values(*var.shape))(var, block)
        return it

    paddle.nn.initializer.set_global_initializer(initializer(waves), initializer(biases))
    try:
        return function(*arguments, **options)
    finally:
        paddle.nn.initializer.set_global_initializer(None)


function = functools.partial(api, usage=with_known_parameters, allows=[allow.STATIC_ONLY])


def activated(x: Any, act: str | None) -> Any:
    return x if act is None else np.tanh(x)


def fc(x: Any, size: int, num_flatten_dims: int = 1, activation: str | None = None) -> Any:
    flat = [
        it.reshape(*it.shape[:num_flatten_dims], np.prod(it.shape[num_flatten_dims:], dtype=int)) for it in listed(x)
    ]
    return activated(sum(it @ waves(it.shape[-1], size) for it in flat) + biases(size), activation)


def embedding(
    ids: Any, size: list[int], padding_idx: int | None = None, dtype: str = "float32", is_sparse: bool = False
) -> Any:
    return Typed(waves(*size)[ids] * (ids != padding_idx)[..., None], dtype)


def prelu(x: Any, mode: str, data_format: str = "NCHW") -> Any:
    only_if(x.ndim > 1, "an input with no channels")
    channels = (x.shape[-1],) if data_format == "NHWC" else (x.shape[1], *[1] * (x.ndim - 2))
    return np.where(x > 0, x, x * waves(*{"all": (1,), "channel": channels, "element": x.shape[1:]}[mode]))


def bilinear(x: Any, y: Any, size: int, act: str | None = None) -> Any:
    return activated(np.einsum("bi,kij,bj->bk", x, waves(size, x.shape[1], y.shape[1]), y) + biases(size), act)


def row_conv(x: Any, future_context_size: int, act: str | None = None) -> Any:
    padded, taps = np.pad(x, [(0, 0), (0, future_context_size), (0, 0)]), waves(future_context_size + 1, x.shape[2])
    return activated(sum(padded[:, step : step + x.shape[1]] * tap for step, tap in enumerate(taps)), act)


function(
    "fc",
    "f32[2,3,2], 4",
    options='f32[2,3,2], 4, num_flatten_dims=2, activation="tanh"',
    several="[f32[2,3], f32[2,2]], 4",
    numpy=fc,
)
function(
    "embedding",
    "i64[2,3], [5,4]",
    options='i64[4]{0,2,4,2}, [5,4], padding_idx=2, dtype="float64"',
    inputs={"ids": m.few},
    inert={
        "is_distributed": "It needs a parameter server",
        "is_sparse": "It says how the parameter's gradient is held",
    },
    numpy=embedding,
)
function(
    "prelu",
    'f32[2,3,2,2], "all"',
    channel='f32[2,2,2,3], "channel", data_format="NHWC"',
    element='f32[2,3,2], "element"',
    numpy=prelu,
)
function("bilinear_tensor_product", 'f32[2,3], f32[2,4], 5, act="tanh"', numpy=bilinear)
function("row_conv", 'f32[2,4,3], 2, act="tanh"', numpy=row_conv)


def standardised(x: Any, axes: Any, epsilon: float) -> Any:
    only_if(x.size, "statistics of nothing")
    return (x - x.mean(tuple(axes), keepdims=True)) / np.sqrt(x.var(tuple(axes), keepdims=True) + epsilon)


def by_channel(x: Any, normalise: Any, layout: str = "NCHW", act: str | None = None) -> Any:
    """`normalise` gets the channels second."""
    only_if(x.ndim > 1, "an input with no channels")
    axis = 1 if layout[1] == "C" else -1
    shape = (x.shape[axis], *[1] * (x.ndim - 2))
    return activated(np.moveaxis(normalise(np.moveaxis(x, axis, 1)) * waves(*shape) + biases(*shape), 1, axis), act)


def batch_norm(
    x: Any,
    act: str | None = None,
    is_test: bool = False,
    epsilon: float = 1e-5,
    data_layout: str = "NCHW",
    use_global_stats: bool = False,
) -> Any:
    """Before any training the running mean is 0 and the running variance 1."""
    if is_test or use_global_stats:
        return by_channel(x, lambda it: it / np.sqrt(1 + epsilon), data_layout, act)
    return by_channel(x, lambda it: standardised(it, [0, *range(2, x.ndim)], epsilon), data_layout, act)


def group_norm(
    x: Any, groups: int, epsilon: float = 1e-5, act: str | None = None, data_layout: str = "NCHW", **_: Any
) -> Any:
    def normalise(it: Any) -> Any:
        only_if(x.size and it.shape[1] % groups == 0, "groups that do not divide the channels")
        return standardised(it.reshape(len(it), groups, -1), [2], epsilon).reshape(it.shape)

    return by_channel(x, normalise, data_layout, act)


def layer_norm(
    x: Any,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-5,
    act: str | None = None,
) -> Any:
    only_if(x.ndim > begin_norm_axis, "no axis to normalise")
    shape, result = x.shape[begin_norm_axis:], standardised(x, range(begin_norm_axis, x.ndim), epsilon)
    return activated(result * (waves(*shape) if scale else 1) + shift * biases(*shape), act)


def spectral_norm(weight: Any, dim: int = 0, power_iters: int = 1, eps: float = 1e-12) -> Any:
    only_if(weight.ndim == 2 and weight.size, "a weight that is no matrix")
    matrix = np.moveaxis(weight, dim, 0)
    u = waves(len(matrix))
    for _ in range(power_iters):
        v = matrix.T @ u / (np.linalg.norm(matrix.T @ u) + eps)
        u = matrix @ v / (np.linalg.norm(matrix @ v) + eps)
    return weight / (u @ matrix @ v)


SCALED = "param_attr=True, bias_attr=True"  # without them, two of these functions make no parameters

function(
    "batch_norm",
    "f32[4,2,3,3]",
    options='f32[4,3,3,2], act="tanh", epsilon=0.001, data_layout="NHWC"',
    inference="f32[4,2,3,3], is_test=True",
    global_statistics="f32[4,2,3,3], use_global_stats=True",
    inert={"do_model_average_for_mean_and_var": "It is for an optimiser to read"},
    numpy=batch_norm,
)
function(
    "group_norm",
    f"f32[2,4,3,3], 2, {SCALED}",
    options=f'f32[2,3,3,4], 2, epsilon=0.001, act="tanh", data_layout="NHWC", {SCALED}',
    numpy=group_norm,
)
function(
    "instance_norm",
    f"f32[2,4,3,3], epsilon=0.001, {SCALED}",
    numpy=lambda x, epsilon, **_: by_channel(x, lambda it: standardised(it, range(2, x.ndim), epsilon)),
)
function(
    "layer_norm",
    "f32[2,3,4]",
    options='f32[2,3,4], scale=False, shift=False, begin_norm_axis=2, epsilon=0.001, act="tanh"',
    numpy=layer_norm,
)
function("spectral_norm", "f32[3,4]", options="f32[3,4], dim=1, power_iters=3, eps=0.1", numpy=spectral_norm)


def convolution(x: Any, num_filters: int, filter_size: Any, *, is_transposed: bool = False, **options: Any) -> Any:
    """Each tap of the kernel joins a lattice of places in the larger tensor to all places of the smaller."""
    only_if(x.size and x.ndim > 3, "an input with no elements or too few axes")
    axis, groups = 1 if options.get("data_format", "NC")[1] == "C" else -1, options.get("groups", 1)
    x, rank = np.moveaxis(x, axis, 1), x.ndim - 2
    given = filter_size, options.get("stride", 1), options.get("padding", 0), options.get("dilation", 1)
    kernel, stride, padding, dilation = (np.array(listed(it, rank)) for it in given)
    reach, channels = (kernel - 1) * dilation + 1, (x.shape[1], num_filters)[:: 1 if is_transposed else -1]
    small = np.array(x.shape[2:]) if is_transposed else (x.shape[2:] + 2 * padding - reach) // stride + 1
    only_if((small > 0).all() and not channels[0] % groups and not channels[1] % groups, "sizes that do not fit")
    weight = waves(groups, channels[0] // groups, channels[1] // groups, *kernel)
    x = x.reshape(len(x), groups, -1, *x.shape[2:])
    sizes = (
        options.get("output_size", (small - 1) * stride + reach - 2 * padding) + 2 * padding if is_transposed else small
    )
    total: Any = np.zeros((len(x), groups, num_filters // groups, *sizes))
    padded = np.pad(x, [(0, 0)] * 3 + [(it, it) for it in padding])
    for tap in np.ndindex(*kernel):
        lattice: Any = (..., *map(slice, tap * dilation, tap * dilation + (small - 1) * stride + 1, stride))
        if is_transposed:
            total[lattice] += np.einsum("ngi...,gio->ngo...", x, weight[(..., *tap)])
        else:
            total += np.einsum("ngi...,goi->ngo...", padded[lattice], weight[(..., *tap)])
    total = total[(..., *map(slice, padding, sizes - padding))] if is_transposed else total
    result = total.reshape(len(x), num_filters, *total.shape[3:]) + biases(num_filters, *[1] * rank)
    return activated(np.moveaxis(result, 1, axis), options.get("act"))


convolving = functools.partial(function, inert={"use_cudnn": "It only chooses among kernels"}, numpy=convolution)
transposing = functools.partial(convolving, numpy=functools.partial(convolution, is_transposed=True))
PLANE = 'stride=[2,1], padding=[1,0], dilation=[1,2], groups=2, act="tanh", data_format="NHWC"'
SPACE = 'stride=[2,1,1], padding=[1,0,0], dilation=[1,1,2], groups=2, act="tanh", data_format="NDHWC"'

convolving("conv2d", "f32[1,2,4,4], 3, 2", options=f"f32[1,3,4,4], 2, 2, {PLANE}")
convolving("conv3d", "f32[1,2,3,3,3], 3, 2", options=f"f32[1,3,2,3,4], 2, 2, {SPACE}")
transposing(
    "conv2d_transpose",
    "f32[1,2,3,3], 3, filter_size=2",
    options=f"f32[1,3,2,4], 2, output_size=[5,4], filter_size=2, {PLANE}",
)
transposing(
    "conv3d_transpose",
    "f32[1,2,3,3,3], 3, filter_size=2",
    options=f"f32[1,3,2,2,4], 2, output_size=[5,3,4], filter_size=2, {SPACE}",
)
function(
    "deform_conv2d",
    "f32[1,2,3,3], f32[1,8,2,2], f32[1,4,2,2], 5, 2",
    options="f32[2,2,3,3], f32[2,16,2,2], None, 4, 2, stride=2, padding=1, dilation=2, groups=2, deformable_groups=2",
    inert={"im2col_step": "It only says how many images are unfolded at once"},
)
function(
    "nce",
    "f32[2,3], i64[2,1], 5, num_neg_samples=2, seed=1",
    options='f32[2,3], i64[2,1], 5, sample_weight=f32[2,1], num_neg_samples=2, sampler="log_uniform", seed=1',
)
