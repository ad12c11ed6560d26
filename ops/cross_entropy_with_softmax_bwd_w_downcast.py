"""The gradient of softmax cross entropy by its logits, for hard labels on the last axis. It is always bfloat16."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

from . import _maths
from ._float8 import cast

IGNORED = -100  # fixed in the kernel


def inputs(
    rng: np.random.Generator, shape: Sequence[int] = (6, 10), ignored: int = 0, label_dtype: str = "int64"
) -> dict[str, Any]:
    label = rng.integers(shape[-1], size=(*shape[:-1], 1)).astype(label_dtype)
    label.flat[rng.choice(label.size, ignored, replace=False)] = IGNORED
    return {
        "label": label,
        "softmax": _maths.softmax(rng.normal(size=shape)),
        "loss_grad": rng.normal(size=label.shape),
    }


def call(paddle: Any, label: Any, softmax: Any, loss_grad: Any) -> Any:
    return paddle.incubate.nn.functional.cross_entropy_with_softmax_bwd_w_downcast(label, softmax, loss_grad)


def reference(label: Any, softmax: Any, loss_grad: Any) -> Any:
    label, loss_grad = (per_row.reshape(*softmax.shape[:-1], 1) for per_row in (label, loss_grad))
    one_hot = np.arange(softmax.shape[-1]) == label
    return cast(np.where(label == IGNORED, 0.0, (softmax - one_hot) * loss_grad), "bfloat16")


op = Op(
    "cross_entropy_with_softmax_bwd_w_downcast",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.cross_entropy_with_softmax_bwd_w_downcast",
    fused=("cross_entropy_with_softmax_bwd_w_downcast",),
    counterpart="Tested against the gradient of Paddle's cross_entropy, which takes the logits, not their softmax, "
    "and keeps their dtype.",
    stand_ins=[StandIn("cross_entropy_with_softmax_bwd_w_downcast", reference, ("float16", "float32", "float64"))],
)
