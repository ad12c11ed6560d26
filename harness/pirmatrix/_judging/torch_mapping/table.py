"""Each API that PyTorch can judge, by its name under `paddle`. The same name is not enough to be listed here."""

import functools
import operator
from dataclasses import replace
from typing import Any

import torch
from torch.nn import functional as F

from ..tolerance import FLOAT32_ATTRIBUTE
from . import layers, tensors
from .layers import any_layout
from .rows import Row
from .tensors import Function, like, listed, number

NN = "nn.functional."
TABLE: dict[str, Row] = {}


def _direct(prefix: str, module: Any, names: str) -> None:
    """PyTorch's function takes the same arguments. `a=b` is Paddle's `a` and PyTorch's `b`."""
    for name in names.split():
        ours, _, theirs = name.partition("=")
        TABLE[prefix + ours] = Row(getattr(module, theirs or ours), is_direct=True)


def _adapted(prefix: str, adapters: dict[str, Function | tuple[Function, str]]) -> None:
    """With the reason, where a user of one library would not expect what the other does."""
    for names, entry in adapters.items():
        function, why = entry if isinstance(entry, tuple) else (entry, "")
        TABLE.update({prefix + name: Row(function, why=why) for name in names.split()})


def _mark(prefix: str, names: str, **facts: Any) -> None:
    TABLE.update({prefix + name: replace(TABLE[prefix + name], **facts) for name in names.split()})


def _cast(x: Any, dtype: Any) -> Any:
    return x.to(dtype, copy=True)


def _reflected(function: Function) -> Function:
    return lambda x, y: function(y, x)


def _binary(function: Function) -> Function:
    return lambda x, y: function(x, y)


_direct("", torch, """
    abs acos acosh add addmm allclose angle argsort as_complex=view_as_complex as_real=view_as_real asin asinh atan
    atan2 atanh atleast_1d atleast_2d atleast_3d bincount bitwise_and bitwise_invert=bitwise_not bitwise_left_shift
    bitwise_not bitwise_or bitwise_right_shift bitwise_xor bmm broadcast_to ceil clone column_stack combinations complex
    concat conj cos cumulative_trapezoid deg2rad diag_embed diagflat diagonal diagonal_scatter diff digamma dist
    divide dsplit dstack einsum equal=eq erf erfinv exp expand=broadcast_to expm1 floor floor_divide floor_mod=remainder
    fmax fmin frac gammaln=lgamma gcd greater_equal greater_than=gt hsplit hstack hypot i0 imag inner inverse is_complex
    is_floating_point isclose isfinite isin isinf isnan isneginf isposinf isreal kron lcm less less_equal less_than=lt
    lgamma log log10 log1p log2 logaddexp logical_and logical_not logical_or logical_xor logit masked_scatter
    masked_select maximum minimum mm=matmul mod=remainder mode moveaxis multigammaln=mvlgamma multiply mv neg negative
    not_equal ones_like pdist positive pow rad2deg real reciprocal remainder row_stack rsqrt select_scatter
    signbit sin sinc sqrt square stack subtract t tan tanh tensor_split tile transpose=permute trapezoid tril triu
    trunc unbind unflatten vsplit vstack zeros_like
""")  # fmt: skip
_direct("", torch.special, "i0e i1 i1e")
_direct("", torch.Tensor, "expand_as tolist unfold")
_direct("linalg.", torch.linalg, "cholesky cond det eigh eigvalsh inv matrix_power multi_dot solve svdvals")
FFTS = " ".join(f"{kind}fft{rank}" for kind in ("", "i", "r", "ir", "h", "ih") for rank in ("", "2", "n"))
_direct("fft.", torch.fft, f"{FFTS} fftshift ifftshift")
_direct(NN, F, """
    affine_grid binary_cross_entropy binary_cross_entropy_with_logits celu cosine_embedding_loss cosine_similarity elu
    fold gaussian_nll_loss glu grid_sample hardswish kl_div l1_loss leaky_relu log_sigmoid=logsigmoid log_softmax
    margin_ranking_loss mish mse_loss multi_label_soft_margin_loss=multilabel_soft_margin_loss multi_margin_loss
    normalize pairwise_distance poisson_nll_loss relu relu6 sigmoid silu soft_margin_loss softmax softplus softsign
    swish=silu tanh tanhshrink unfold
""")  # fmt: skip

for _name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    _function = getattr(operator, f"__{_name}__")
    _adapted("Tensor.", {f"__{_name}__": _binary(_function), f"__r{_name}__": _reflected(_function)})
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "getitem"):
    _adapted("Tensor.", {f"__{_name}__": _binary(getattr(operator, _name))})
_adapted(
    "Tensor.",
    {
        "__div__": lambda x, y: x / y,
        "__neg__": lambda x: -x,
        "__abs__": lambda x: abs(x),
        "__invert__": lambda x: ~x,
        "__len__": lambda x: len(x),
        "__bool__ __nonzero__": lambda x: bool(x),
        "__int__": lambda x: int(x),
        "__float__": lambda x: float(x),
        "__setitem__": tensors.assigned,
        "astype": _cast,
        "clone contiguous to_dense coalesce": lambda x: x.clone(),
        "detach": lambda x: x.detach(),
        "dim": lambda x: x.ndim,
        "item": lambda x, *index: (x.flatten()[index] if len(index) == 1 else x[index]).item(),
        "fill_": lambda x, value: x.fill_(value),
        "zero_": lambda x: x.zero_(),
        "fill_diagonal_": tensors.fill_diagonal,
        "fill_diagonal_tensor": lambda x, y, offset, dim1, dim2: x.diagonal_scatter(y, offset, dim1, dim2),
    },
)

for _name in ("sum", "mean", "prod", "all", "any", "amax", "amin", "logsumexp", "nansum", "nanmean", "count_nonzero"):
    _adapted("", {_name: tensors.reduction(getattr(torch, _name))})
for _name in ("cumsum", "cumprod", "cummax", "cummin", "logcumsumexp"):
    _adapted("", {_name: tensors.running(getattr(torch, _name))})
_adapted(
    "",
    {
        "max": (tensors.reduction(torch.amax), "Paddle returns no indices"),
        "min": (tensors.reduction(torch.amin), "Paddle returns no indices"),
        "renorm": (tensors.renorm, "PyTorch adds 1e-7 to each norm"),
        "sinh": (tensors.sinh, "PyTorch's overflows a little too early"),
        "cosh": (tensors.cosh, "likewise"),
        "sort": (
            lambda x, axis, descending, stable=False: x.sort(dim=axis, descending=descending, stable=True).values,
            "Paddle returns no indices",
        ),
        "argmax": lambda x, axis, keepdim, dtype: tensors.over(torch.argmax, x, axis, keepdim),
        "argmin": lambda x, axis, keepdim, dtype: tensors.over(torch.argmin, x, axis, keepdim),
        "median": (tensors.median(torch.median), "Paddle takes the mean of the middle two, and PyTorch the lower"),
        "nanmedian": (tensors.median(torch.nanmedian), "as for median"),
        "quantile": tensors.quantile(torch.quantile),
        "nanquantile": tensors.quantile(torch.nanquantile),
        "std": tensors.spread(torch.std),
        "var": tensors.spread(torch.var),
        "topk": lambda x, k, axis, largest: x.topk(k, -1 if axis is None else axis, largest),
        "kthvalue": lambda x, k, axis, keepdim: x.kthvalue(k, -1 if axis is None else axis, keepdim),
        "trace": lambda x, offset, axis1, axis2: x.diagonal(offset, axis1, axis2).sum(-1),
        "unique": tensors.unique,
        "unique_consecutive": tensors.unique_consecutive,
        "histogram": lambda x, bins, min, max: torch.histc(x.detach().double(), bins, min, max).long(),
        "equal_all": lambda x, y: torch.tensor(torch.equal(x, y)),
        # Making tensors
        "arange": tensors.arange,
        "eye": lambda rows, num_columns, dtype: torch.eye(
            rows, rows if num_columns is None else num_columns, dtype=dtype
        ),
        "full": tensors.full,
        "full_like": lambda x, value, dtype: torch.full_like(x, number(value), dtype=dtype),
        "ones": lambda shape, dtype: torch.ones(shape, dtype=dtype),
        "zeros": lambda shape, dtype: torch.zeros(shape, dtype=dtype),
        "linspace": lambda start, stop, num, dtype: torch.linspace(number(start), number(stop), num, dtype=dtype),
        "logspace": lambda start, stop, num, base, dtype: torch.logspace(
            number(start), number(stop), num, number(base), dtype=dtype
        ),
        "assign": lambda x: torch.as_tensor(x).clone(),
        "cast": _cast,
        "numel": lambda x: torch.tensor(x.numel()),
        "rank": lambda x: torch.tensor(x.ndim),
        "shape": lambda x: torch.tensor(x.shape, dtype=torch.int64),
        "is_empty": lambda x: torch.tensor(x.numel() == 0),
        # Element by element
        "add_n": lambda inputs: sum(listed(inputs)),
        "clip": lambda x, min, max: x.clamp(number(min), number(max)) if (min, max) != (None, None) else x,
        "frexp": (lambda x: [it.double() for it in x.detach().frexp()], "Paddle's exponent is a float"),
        "heaviside": lambda x, y: torch.heaviside(x, y),
        "increment": lambda x, value: x + like(value, x),
        "ldexp": lambda x, y: x * 2.0**y,
        "lerp": lambda x, y, weight: torch.lerp(x, y, like(weight, x)),
        "polygamma": lambda x, n: torch.polygamma(n, x),
        "scale": tensors.scale,
        "sign sgn": (lambda x: torch.where(x.isnan(), x, x.sgn()), "PyTorch's sign of NaN is 0"),
        "stanh": lambda x, scale_a, scale_b: scale_b * torch.tanh(scale_a * x),
        "nan_to_num": tensors.nan_to_num,
        "round": tensors.rounded,
        "copysign": (lambda x, y: x.copysign(y).to(x.dtype), "Paddle keeps an integer dtype"),
        "polar": (
            lambda size, angle: torch.complex(size * angle.cos(), size * angle.sin()),
            "PyTorch's gradient needs size > 0",
        ),
        "gammainc": functools.partial(tensors.incomplete_gamma, torch.igamma),
        "gammaincc": functools.partial(tensors.incomplete_gamma, torch.igammac),
        "searchsorted": tensors.search,
        "bucketize": lambda x, edges, out_int32, right: tensors.search(edges, x, out_int32, right),
        "where": lambda condition, x, y: torch.where(condition, x, y),
        # Shapes and indexing
        "reshape": (tensors.reshape, "in Paddle a size of 0 copies the input's"),
        "view": lambda x, shape: x.reshape(list(shape)),
        "flatten": lambda x, start_axis, stop_axis: x.flatten(start_axis, stop_axis),
        "squeeze": tensors.squeeze,
        "unsqueeze": tensors.unsqueeze,
        "split": (tensors.split, "Paddle's number counts the parts, and PyTorch's is their size"),
        "chunk": tensors.split,
        "unstack": lambda x, axis, num: x.unbind(axis),
        "flip reverse": lambda x, axis: x.flip(listed(axis)),
        "roll": lambda x, shifts, axis: x.roll(shifts, () if axis is None else axis),
        "rot90": lambda x, k, axes: x.rot90(k, axes),
        "repeat_interleave": lambda x, repeats, axis: x.repeat_interleave(repeats, axis),
        "broadcast_tensors": lambda inputs: torch.broadcast_tensors(*inputs),
        "cartesian_prod": lambda inputs: torch.cartesian_prod(*inputs),
        "meshgrid": lambda *inputs: torch.meshgrid(*inputs, indexing="ij"),
        "matrix_transpose linalg.matrix_transpose": lambda x: x.mT,
        "nonzero": lambda x, as_tuple: x.nonzero(as_tuple=as_tuple),
        "crop": tensors.crop,
        "slice strided_slice": lambda x, *bounds: x[tensors.window(x, *bounds)],
        "slice_scatter": lambda x, value, *bounds: tensors.assigned(x, tensors.window(x, *bounds), value),
        "gather": (tensors.gather, "it is PyTorch's index_select"),
        "gather_nd": lambda x, index: x[index.long().unbind(-1)],
        "index_select": lambda x, index, axis: x.index_select(axis, index),
        "index_sample": lambda x, index: x.gather(1, index.long()),
        "index_add": lambda x, index, axis, value: x.index_add(axis, index, value),
        "index_fill": lambda x, index, axis, value: x.index_fill(axis, index.long(), value),
        "index_put": tensors.index_put,
        "masked_fill": lambda x, mask, value: torch.where(mask.bool(), like(value, x), x),
        "multiplex": lambda inputs, index: torch.stack(inputs)[index.flatten(), torch.arange(len(index))],
        "scatter": (tensors.scatter, "Paddle writes whole rows, and clears them before it adds"),
        "scatter_nd": lambda index, updates, shape: tensors.scatter_nd_add(updates.new_zeros(shape), index, updates),
        "scatter_nd_add": tensors.scatter_nd_add,
        "take": tensors.take,
        "take_along_axis": tensors.take_along_axis,
        "put_along_axis": tensors.put_along_axis,
        "diag": tensors.diag,
        "vander": lambda x, n, increasing: torch.linalg.vander(x, N=n).flip([] if increasing else [-1]),
        # Products
        "matmul": tensors.matmul,
        "dot": (lambda x, y: (x * y).sum(-1), "Paddle takes a batch of vectors"),
        "outer": lambda x, y: torch.outer(x.flatten(), y.flatten()),
        "vecdot linalg.vecdot": lambda x, y, axis: torch.linalg.vecdot(x, y, dim=axis),
        "cross": tensors.cross,
        "tensordot": tensors.tensordot,
        "norm linalg.norm": tensors.norm,
    },
)
_adapted(
    "linalg.",
    {
        "vector_norm": lambda x, p, axis, keepdim: torch.linalg.vector_norm(x, p, axis, keepdim),
        "matrix_norm": lambda x, p, axis, keepdim: torch.linalg.matrix_norm(x, p, axis, keepdim),
        "matrix_rank": lambda x, hermitian: torch.linalg.matrix_rank(x, hermitian=hermitian),
        "slogdet": (lambda x: torch.stack(list(torch.linalg.slogdet(x))), "Paddle stacks the sign and the logarithm"),
        "pinv": lambda x, rcond, hermitian: torch.linalg.pinv(x, rtol=rcond, hermitian=hermitian),
        "qr": lambda x, mode: torch.linalg.qr(x).R if mode == "r" else torch.linalg.qr(x, mode),
        "cholesky_solve": (
            lambda x, y, upper: torch.cholesky_solve(x, y.triu() if upper else y.tril(), upper),
            "PyTorch gives a gradient to the triangle that is not read",
        ),
        "svd": tensors.svd,
        "lu": lambda x, get_infos: torch.linalg.lu_factor_ex(x)[: 2 + get_infos],
        "lu_unpack": lambda x, y: torch.lu_unpack(x, y.int()),
        "triangular_solve": tensors.triangular_solve,
        "corrcoef": lambda x, rowvar: torch.corrcoef(x if rowvar else x.t()),
        "cov": lambda x, rowvar, ddof, fweights, aweights: torch.cov(
            x if rowvar else x.t(), correction=int(ddof), fweights=fweights, aweights=aweights
        ),
    },
)
_adapted(
    "signal.",
    {
        "stft": lambda x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided: torch.stft(
            x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, return_complex=True
        ),
    },
)

for _rank in "123":
    _adapted(
        NN,
        {
            f"conv{_rank}d": any_layout(layers.conv),
            f"conv{_rank}d_transpose": any_layout(layers.conv_transpose),
            f"avg_pool{_rank}d": (any_layout(layers.avg_pool), "by default Paddle does not count the padding"),
            f"max_pool{_rank}d": any_layout(layers.max_pool),
            f"max_unpool{_rank}d": layers.max_unpool,
            f"adaptive_avg_pool{_rank}d": any_layout(layers.adaptive_avg_pool),
            f"adaptive_max_pool{_rank}d": layers.adaptive_max_pool,
        },
    )
    _mark(NN, f"max_pool{_rank}d adaptive_max_pool{_rank}d", has_indices=True)
_adapted(
    NN,
    {
        "linear": (layers.linear, "PyTorch's weight is transposed"),
        "bilinear": lambda x1, x2, weight, bias: F.bilinear(x1, x2, weight, None if bias is None else bias.flatten()),
        "embedding": (layers.embedding, "Paddle returns zeros for the padding index"),
        "one_hot": (lambda x, num_classes: F.one_hot(x.long(), num_classes).double(), "Paddle's result is a float"),
        "scaled_dot_product_attention": (layers.attention, "Paddle has the heads after the positions"),
        "lp_pool1d lp_pool2d": any_layout(layers.lp_pool),
        "pad": layers.pad,
        "interpolate upsample": any_layout(layers.interpolate),
        "pixel_shuffle": any_layout(lambda x, factor: F.pixel_shuffle(x, factor)),
        "pixel_unshuffle": any_layout(layers.pixel_unshuffle),
        "channel_shuffle": any_layout(lambda x, groups: F.channel_shuffle(x, groups)),
        "dropout dropout2d dropout3d alpha_dropout feature_alpha_dropout": layers.dropout,
        "sequence_mask": lambda x, maxlen, dtype: (torch.arange(maxlen or x.max()) < x[..., None]).to(dtype),
        # Normalisation
        "batch_norm": any_layout(layers.batch_norm),
        "instance_norm": any_layout(layers.instance_norm),
        "layer_norm": layers.layer_norm,
        "group_norm": any_layout(
            lambda x, groups, epsilon, weight, bias: F.group_norm(x, groups, weight, bias, epsilon)
        ),
        "local_response_norm": any_layout(
            lambda x, size, alpha, beta, k: F.local_response_norm(x, size, alpha, beta, k)
        ),
        # Activations
        "gelu": lambda x, approximate: F.gelu(x, approximate="tanh" if approximate in (True, "tanh") else "none"),
        "hardshrink": lambda x, threshold: F.hardshrink(x, threshold),
        "softshrink": lambda x, threshold: F.softshrink(x, threshold),
        "hardsigmoid": (lambda x, slope, offset: (x * slope + offset).clamp(0, 1), "Paddle's slope is an option"),
        "hardtanh": lambda x, min, max: F.hardtanh(x, min, max),
        "thresholded_relu": lambda x, threshold, value=0.0: F.threshold(x, threshold, value),
        "selu": lambda x, scale, alpha: scale * F.elu(x, alpha),
        "prelu": any_layout(lambda x, weight: F.prelu(x, weight)),
        "rrelu": layers.rrelu,
        "maxout": lambda x, groups, axis: x.unflatten(axis, (-1, groups)).amax(axis % x.ndim + 1),
        # Losses
        "cross_entropy": layers.cross_entropy,
        "softmax_with_cross_entropy": layers.softmax_with_cross_entropy,
        "nll_loss": lambda x, label, weight, ignore_index, reduction: F.nll_loss(
            x, label, weight, ignore_index=ignore_index, reduction=reduction
        ),
        "smooth_l1_loss": (layers.smooth_l1_loss, "by default it is PyTorch's huber_loss"),
        "hinge_embedding_loss": layers.hinge_embedding_loss,
        "sigmoid_focal_loss": layers.focal_loss,
        "square_error_cost": lambda x, label: F.mse_loss(x, label, reduction="none"),
        "log_loss": lambda x, label, epsilon: -label * (x + epsilon).log() - (1 - label) * (1 - x + epsilon).log(),
        "label_smooth": lambda x, prior_dist, epsilon: (
            (1 - epsilon) * x + epsilon * (1 / x.shape[-1] if prior_dist is None else prior_dist)
        ),
        "triplet_margin_with_distance_loss": lambda x, near, far, margin, swap, reduction: (
            F.triplet_margin_with_distance_loss(x, near, far, margin=margin, swap=swap, reduction=reduction)
        ),
        "ctc_loss": (
            lambda x, labels, lengths, label_lengths, blank, reduction: F.ctc_loss(
                x.log_softmax(-1), labels, lengths, label_lengths, blank, reduction
            ),
            "Paddle applies the softmax itself",
        ),
    },
)
_adapted(
    "incubate.",
    {
        "softmax_mask_fuse": lambda x, mask: (x + mask.detach()).softmax(-1),
        "nn.functional.fused_linear": layers.linear,
        "nn.functional.fused_matmul_bias": lambda x, y, bias, transpose_x, transpose_y: (
            tensors.matmul(x, y, transpose_x, transpose_y) + (0 if bias is None else bias)
        ),
        "nn.functional.swiglu": lambda x, y: (
            F.silu(x.chunk(2, -1)[0]) * x.chunk(2, -1)[1] if y is None else F.silu(x) * y
        ),
    },
)

for _name in ("sum", "mean", "max", "min"):
    _adapted("", {f"geometric.segment_{_name} incubate.segment_{_name}": functools.partial(tensors.segment, _name)})
_adapted(
    "geometric.",
    {
        "send_u_recv": lambda x, source, to, reduce_op, out_size: tensors.send(
            reduce_op, x[source], to, out_size, len(x)
        ),
        "send_ue_recv": lambda x, y, source, to, message_op, reduce_op, out_size: tensors.send(
            reduce_op, tensors.message(message_op, x[source], y), to, out_size, len(x)
        ),
        "send_uv": lambda x, y, source, to, message_op: tensors.message(message_op, x[source], y[to]),
    },
)

# A sparse tensor is held as a dense one, which serves for the functions that keep a zero zero.
SPARSE = """
    abs add addmm asin asinh atan atanh deg2rad expm1 isnan log1p matmul multiply mv neg rad2deg reshape sin sinh slice
    sqrt square subtract tan tanh transpose nn.functional.leaky_relu nn.functional.relu nn.functional.relu6
"""
TABLE |= {f"sparse.{name}": TABLE[name] for name in SPARSE.split()}
_adapted(
    "sparse.",
    {
        "sparse_coo_tensor": lambda indices, values, shape: torch.sparse_coo_tensor(
            indices, values, shape, check_invariants=True
        ).to_dense()
    },
)

_mark("", "argmax argmin argsort topk kthvalue mode cummax cummin median nanmedian", has_indices=True)
_mark("", "frexp mode", needs_finite=True)
_mark("linalg.", "cholesky cond eigh eigvalsh lu matrix_rank pinv qr svd svdvals", needs_finite=True)
_mark(NN, "multi_margin_loss", needs_finite=True, why="PyTorch loses a NaN")
_mark("", "linalg.svd linalg.eigh logcumsumexp", roughness=10)
_mark(NN, "hardtanh", tolerance=FLOAT32_ATTRIBUTE, why="Paddle holds the bounds in float32")
LOSSES = """
    binary_cross_entropy binary_cross_entropy_with_logits cross_entropy kl_div log_loss multi_margin_loss nll_loss
    sigmoid_focal_loss soft_margin_loss softmax_with_cross_entropy
"""
_mark(NN, LOSSES, constant=("label", "weight", "pos_weight"))  # Paddle takes these for data, which is not trained
_mark("fft.", FFTS, needs_finite=True)
_mark("sparse.", "addmm matmul mv", needs_finite=True)
_mark("signal.", "stft", needs_finite=True)
_mark("", "lerp", needs_finite=True, why="each of its usual formulas makes NaN of some infinity")
