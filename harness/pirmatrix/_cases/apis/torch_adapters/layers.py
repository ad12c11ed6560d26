"""Adapters for `paddle.nn.functional`. Options have Paddle's names."""

import functools
import inspect
from typing import Any

from ..counterparts import only_if
from ..formulas import Function, listed
from .deferred import F, torch


def any_layout(function: Function) -> Function:
    """Adds `data_format`. PyTorch always has the channels before the positions."""

    @functools.wraps(function)
    def adapter(x: Any, *positional: Any, data_format: str | None = None, **options: Any) -> Any:
        if not data_format or data_format.upper()[1] == "C":
            return function(x, *positional, **options)
        result = function(x.movedim(-1, 1), *positional, **options)
        only_if(torch.is_tensor(result), "indices with the channels last")
        return result.movedim(1, -1)

    own = inspect.signature(function)
    layout = inspect.Parameter("data_format", inspect.Parameter.KEYWORD_ONLY, default=None)
    adapter.__dict__["__signature__"] = own.replace(parameters=[*own.parameters.values(), layout])
    return adapter


def _for_rank(name: str, x: Any) -> Any:
    return getattr(F, name.format(x.ndim - 2))


def _margins(x: Any, padding: Any, kernel: Any, stride: Any) -> list[tuple[int, int]]:
    """Before and after, for each axis of positions."""
    rank = x.ndim - 2
    if isinstance(padding, str) and padding.upper() == "SAME":
        sizes = zip(x.shape[2:], listed(kernel, rank), listed(stride, rank), strict=True)
        totals = [max((-(-size // step) - 1) * step + width - size, 0) for size, width, step in sizes]
        return [(total // 2, total - total // 2) for total in totals]
    flat = listed(0 if isinstance(padding, str) else padding, rank)
    only_if(all(isinstance(it, int) for it in flat) and len(flat) in (rank, 2 * rank), "this form of padding")
    return list(zip(flat, flat, strict=True) if len(flat) == rank else zip(flat[::2], flat[1::2], strict=True))


def _even_margins(x: Any, padding: Any, kernel: Any, stride: Any) -> list[int]:
    margins = _margins(x, padding, kernel, stride)
    only_if(all(before == after for before, after in margins), "padding that differs between the sides")
    return [before for before, _ in margins]


def conv(x: Any, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    only_if(str(padding).upper() != "SAME" or set(listed(dilation)) == {1}, "SAME padding with a dilation")
    margins = _margins(x, padding, weight.shape[2:], stride)
    padded = F.pad(x, [it for pair in reversed(margins) for it in pair])
    return _for_rank("conv{}d", x)(padded, weight, bias, stride, 0, dilation, groups)


def conv_transpose(
    x: Any, weight: Any, bias: Any, stride: Any, padding: Any, output_padding: Any, dilation: Any, groups: int
) -> Any:
    only_if(str(padding).upper() != "SAME", "SAME padding")
    margins = _even_margins(x, padding, weight.shape[2:], stride)
    return _for_rank("conv_transpose{}d", x)(x, weight, bias, stride, margins, output_padding, groups, dilation)


def avg_pool(
    x: Any, kernel: Any, stride: Any, padding: Any, ceil_mode: bool, exclusive: bool, divisor_override: Any = None
) -> Any:
    margins = _even_margins(x, padding, kernel, stride or kernel)
    divisor = [divisor_override] if divisor_override else []
    return _for_rank("avg_pool{}d", x)(x, kernel, stride or kernel, margins, ceil_mode, not exclusive, *divisor)


def max_pool(x: Any, kernel: Any, stride: Any, padding: Any, return_mask: bool, ceil_mode: bool) -> Any:
    margins = _even_margins(x, padding, kernel, stride or kernel)
    return _for_rank("max_pool{}d", x)(x, kernel, stride, margins, ceil_mode=ceil_mode, return_indices=return_mask)


def lp_pool(x: Any, norm_type: float, kernel: Any, stride: Any, padding: Any, ceil_mode: bool) -> Any:
    only_if(not any(_even_margins(x, padding, kernel, stride or kernel)), "padding")
    only_if(abs(norm_type) < float("inf"), "an infinite norm")
    kernel, stride = (listed(it)[0] if x.ndim == 3 else it for it in (kernel, stride))
    return _for_rank("lp_pool{}d", x)(x, norm_type, kernel, stride, ceil_mode)


def max_unpool(x: Any, indices: Any, kernel: Any, stride: Any, padding: Any, output_size: Any) -> Any:
    only_if(indices.flatten(2).sort().values.diff().all(), "writing twice to one place")
    size = output_size and output_size[2 - x.ndim :]
    return _for_rank("max_unpool{}d", x)(x, indices.long(), kernel, stride, padding, size)


def adaptive_avg_pool(x: Any, size: Any) -> Any:
    return _for_rank("adaptive_avg_pool{}d", x)(x, size)


def adaptive_max_pool(x: Any, size: Any, return_mask: bool) -> Any:
    return _for_rank("adaptive_max_pool{}d", x)(x, size, return_mask)


def pad(x: Any, pad: Any, mode: str, value: Any, data_format: str | None, pad_from_left_axis: bool = True) -> Any:
    """Paddle pads every axis from the first, or only the positions from the last."""
    if mode == "constant" and len(pad) == 2 * x.ndim:
        pairs = [pad[index : index + 2] for index in range(0, len(pad), 2)]
        return F.pad(x, [it for pair in pairs[:: -1 if pad_from_left_axis else 1] for it in pair], value=float(value))
    only_if(len(pad) == 2 * (x.ndim - 2), "padding for some of the axes")
    fill = float(value) if mode == "constant" else None
    return any_layout(lambda it: F.pad(it, pad, mode, fill))(x, data_format=data_format)


def interpolate(x: Any, size: Any, scale_factor: Any, mode: str, align_corners: bool, align_mode: int) -> Any:
    mode = mode.lower()
    only_if(align_corners or not align_mode or "linear" not in mode, "align_mode=1")
    scale_factor = None if size is not None else listed(scale_factor, x.ndim - 2)
    sizes = list(zip(x.shape[2:], scale_factor or (), strict=False))
    only_if(all(-size * it % 1 == 0 or -size * it % 1 > 1e-5 for size, it in sizes), "a size that rounding decides")
    only_if(all(it == 1 or int(size * it) != size for size, it in sizes), "a scale that leaves a size as it is")
    return F.interpolate(x, size, scale_factor, mode, align_corners if align_corners or "near" not in mode else None)


def batch_norm(
    x: Any, mean: Any, variance: Any, weight: Any, bias: Any, training: bool, momentum: float, epsilon: float,
    use_global_stats: bool | None,
) -> Any:  # fmt: skip
    only_if(training or use_global_stats is not False, "the batch's statistics outside training")
    is_own = training and not use_global_stats
    statistics = (None, None) if is_own else (mean.detach(), variance.detach())
    return F.batch_norm(x, *statistics, weight, bias, is_own, eps=epsilon)


def instance_norm(
    x: Any, running_mean: Any, running_var: Any, weight: Any, bias: Any, momentum: float, eps: float
) -> Any:
    return F.instance_norm(x, weight=weight, bias=bias, eps=eps)


def layer_norm(x: Any, shape: Any, weight: Any, bias: Any, epsilon: float) -> Any:
    weight, bias = (None if it is None else it.reshape(listed(shape)) for it in (weight, bias))
    return F.layer_norm(x, listed(shape), weight, bias, epsilon)


def linear(x: Any, weight: Any, bias: Any, transpose_weight: bool = False) -> Any:
    return F.linear(x, weight if transpose_weight else weight.t(), bias)


def embedding(x: Any, weight: Any, padding_idx: int | None) -> Any:
    rows = F.embedding(x.long(), weight)
    return rows if padding_idx is None else rows.masked_fill((x == padding_idx % len(weight))[..., None], 0)


def attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any,
    dropout_p: float,
    is_causal: bool,
    training: bool,
    scale: Any = None,
) -> Any:
    only_if(not training or not dropout_p, "a random draw")
    only_if(query.ndim == 4, "attention with no batch")
    only_if(not is_causal or query.shape[1] == key.shape[1], "a causal mask that is not square")
    heads_first = [it.transpose(1, 2) for it in (query, key, value)]
    options = {"is_causal": is_causal, "scale": scale, "enable_gqa": True}
    return F.scaled_dot_product_attention(*heads_first, attn_mask, **options).transpose(1, 2)


def dropout(x: Any, p: Any, training: bool, axis: Any = None, mode: str = "upscale_in_train") -> Any:
    only_if(not training or p == 0, "a random draw")
    return x if mode == "upscale_in_train" else x * (1 - float(p))


def rrelu(x: Any, lower: float, upper: float, training: bool) -> Any:
    only_if(not training, "a random draw")
    return F.rrelu(x, lower, upper)


def reduced(loss: Any, reduction: str) -> Any:
    return {"none": loss, "sum": loss.sum(), "mean": loss.mean()}[reduction]


def cross_entropy(
    x: Any, label: Any, weight: Any, ignore_index: int, reduction: str, soft_label: bool, axis: int, use_softmax: bool
) -> Any:
    """Paddle has the classes last. Its loss has the shape of a hard label, and a soft label's with one class."""
    logs = x.log_softmax(axis) if use_softmax else x.log()
    if soft_label:
        only_if(weight is None and label.shape == x.shape, "weights with soft labels")
        return reduced(-(label * logs).sum(axis, keepdim=True), reduction)
    rows = logs.movedim(axis, -1).reshape(-1, x.shape[axis])
    loss = F.nll_loss(rows, label.flatten().long(), weight, ignore_index=ignore_index, reduction=reduction)
    return loss.reshape(label.shape) if reduction == "none" else loss


def softmax_with_cross_entropy(
    x: Any, label: Any, soft_label: bool, ignore_index: int, numeric_stable_mode: bool, return_softmax: bool, axis: int
) -> Any:
    label = label if label.ndim == x.ndim else label.unsqueeze(axis)
    loss = cross_entropy(x, label, None, ignore_index, "none", soft_label, axis, True)
    return (loss, x.softmax(axis).detach()) if return_softmax else loss


def focal_loss(x: Any, label: Any, normalizer: Any, alpha: float, gamma: float, reduction: str) -> Any:
    miss = 1 - torch.lerp(1 - x.sigmoid(), x.sigmoid(), label)
    loss = F.binary_cross_entropy_with_logits(x, label, reduction="none") * miss**gamma
    loss = loss * (alpha * label + (1 - alpha) * (1 - label))
    return reduced(loss if normalizer is None else loss / normalizer, reduction)


def hinge_embedding_loss(x: Any, label: Any, margin: float, reduction: str) -> Any:
    only_if((label.abs() == 1).all(), "labels other than 1 and -1")
    return F.hinge_embedding_loss(x, label, margin, reduction=reduction)


def pixel_unshuffle(x: Any, factor: int) -> Any:
    only_if(x.numel(), "an empty input, whose shape PyTorch leaves as it is")
    return F.pixel_unshuffle(x, factor)


def smooth_l1_loss(x: Any, label: Any, reduction: str, delta: float, is_huber: bool = True) -> Any:
    return (
        F.huber_loss(x, label, reduction, delta)
        if is_huber
        else F.smooth_l1_loss(x, label, reduction=reduction, beta=delta)
    )
