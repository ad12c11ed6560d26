"""Recurrences over padded sequences."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def lstm(
    x: Tensor, h0: Any, c0: Any, lengths: Tensor | None, bidirectional: bool, time_major: bool, **parameters: Any
) -> tuple[Any, ...]:
    directions, projections = 1 + bidirectional, parameters.pop("weight_ho")
    layer = nn.LSTM(
        x.shape[-1],
        len(parameters["weight_ih"][0]) // 4,
        len(parameters["weight_ih"]) // directions,
        bias=parameters["bias_ih"] is not None,
        batch_first=not time_major,
        bidirectional=bidirectional,
        proj_size=projections[0].shape[1] if projections else 0,
        device=x.device,
        dtype=x.dtype,
    )
    parameters["weight_hr"] = [it.T for it in projections or ()]
    # Copies, since cuDNN moves the weights into one buffer.
    weights = {
        f"{name}_l{cell // directions}{'_reverse' * (cell % directions)}": it.clone(
            memory_format=torch.contiguous_format
        )
        for name, tensors in parameters.items()
        for cell, it in enumerate(tensors or ())
    }
    given = x if lengths is None else pack_padded_sequence(x, lengths.cpu(), not time_major, enforce_sorted=False)
    out, (h, c) = torch.func.functional_call(layer, weights, (given, None if h0 is None else (h0, c0)), strict=True)
    if lengths is not None:
        out, _ = pad_packed_sequence(out, not time_major, total_length=x.shape[0 if time_major else 1])
    return out, h, c


def rnnt_loss(
    x: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int,
    fastemit_lambda: float,
    reduction: str,
) -> Tensor:
    """PyTorch has no transducer loss. This sums the alignments from their end, and the reference from their start."""
    x = x.log_softmax(-1)
    emits = torch.take_along_dim(x[:, :, :-1], label.long()[:, None, :, None], -1)[..., 0]
    if emits.requires_grad:
        emits.register_hook(lambda grad: grad * (1 + fastemit_lambda))
    losses = []
    for row, (frames, labels) in enumerate(zip(input_lengths.tolist(), label_lengths.tolist(), strict=True)):
        to_end = {(frames, labels): x.new_zeros(())}
        for t in reversed(range(frames)):
            for u in reversed(range(labels + 1)):
                ways = [x[row, t, u, blank] + to_end[t + 1, u]] if (t + 1, u) in to_end else []
                ways += [emits[row, t, u] + to_end[t, u + 1]] if u < labels else []
                to_end[t, u] = torch.stack(ways).logsumexp(0)
        losses.append(-to_end[0, 0])
    each = torch.stack(losses)
    return {"none": each, "sum": each.sum(), "mean": each.mean()}[reduction]
