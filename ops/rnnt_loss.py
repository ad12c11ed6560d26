"""The transducer loss: minus the log of the total probability of all alignments of the labels to the frames."""

from typing import Any

import autograd.numpy as np
from autograd.tracer import getval

from pirmatrix import Op

from ._maths import softmax


def inputs(
    rng: Any,
    frames: tuple[int, ...] = (4, 4),
    labels: tuple[int, ...] = (2, 2),
    classes: int = 5,
    blank: int = 0,
    fastemit_lambda: float = 0.0,
    reduction: str = "none",
    spread: float = 1.0,
    from_logits: bool = True,
) -> dict[str, Any]:
    x = rng.normal(scale=spread, size=(len(frames), max(frames), max(labels) + 1, classes))
    label = rng.choice(np.delete(np.arange(classes), blank), size=(len(labels), max(labels)))
    return {
        "x": x if from_logits else np.log(softmax(x)),
        "label": label.astype("int32"),
        # The docstring asks for int64, but the kernels read int32.
        "input_lengths": np.array(frames, dtype="int32"),
        "label_lengths": np.array(labels, dtype="int32"),
        "blank": blank,
        "fastemit_lambda": fastemit_lambda,
        "reduction": reduction,
    }


def call(paddle: Any, x: Any, **arguments: Any) -> Any:
    # The GPU kernel applies log_softmax and the CPU kernel does not, so their gradients differ even on
    # log-probabilities. Twice is the same as once, for the gradient too, so this suits both.
    functional = paddle.nn.functional
    return functional.rnnt_loss(functional.log_softmax(x), **arguments)


def reference(x: Any, **arguments: Any) -> Any:
    x = x - np.max(x, axis=-1, keepdims=True)
    return loss(x - np.log(np.sum(np.exp(x), axis=-1, keepdims=True)), **arguments)


def _log_likelihood(blanks: Any, emits: Any) -> Any:
    # alpha[u] is the log-probability of reaching the current frame with u labels emitted.
    alpha = [0.0]
    for u in range(emits.shape[1]):
        alpha.append(alpha[u] + emits[0, u])
    for t in range(1, blanks.shape[0]):
        alpha = [it + blanks[t - 1, u] for u, it in enumerate(alpha)]
        for u in range(emits.shape[1]):
            alpha[u + 1] = np.logaddexp(alpha[u + 1], alpha[u] + emits[t, u])
    return alpha[-1] + blanks[-1, -1]


def loss(
    x: Any, label: Any, input_lengths: Any, label_lengths: Any, blank: int, fastemit_lambda: float, reduction: str
) -> Any:
    """Of log-probabilities, taken as they are."""
    each = []
    for row, (frames, labels) in enumerate(zip(input_lengths, label_lengths, strict=True)):
        emits = x[row][:frames, np.arange(labels), label[row, :labels]]
        # FastEmit scales the gradient of each emission by 1 + lambda, and leaves the loss as it is.
        emits = emits + fastemit_lambda * (emits - getval(emits))
        each.append(-_log_likelihood(x[row, :frames, : labels + 1, blank], emits))
    losses = np.array(each)
    return losses if reduction == "none" else {"sum": np.sum, "mean": np.mean}[reduction](losses)


op = Op(
    "rnnt_loss",
    inputs,
    call,
    reference,
    grad=("x",),
    api="paddle.nn.functional.rnnt_loss",
    fused=("warprnnt",),
    counterpart="Tested against a sum over all alignments; torchaudio.functional.rnnt_loss applies log_softmax on "
    "every device, defaults to the last class as blank, and has no FastEmit.",
)
