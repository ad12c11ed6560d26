"""`paddle.autograd`."""

from typing import Any

import numpy as np

from .. import allowances as allow
from ..counterparts import only_if
from ..record import Namespace

api = Namespace("paddle.autograd")

ALLOWED = [allow.DYNAMIC_ONLY, allow.because("The samples differentiate by a copy of their input", constant=("x",))]


def of_sines(paddle: Any, derivative: Any, x: Any, batch_axis: int | None = None) -> Any:
    """The derivatives of the sum of sin(x) along the last axis."""
    x = x.detach()
    x.stop_gradient = False
    return derivative(x.sin().sum(-1, keepdim=True), x, batch_axis)[:].detach()


def as_rows(x: Any, batch_axis: int | None) -> Any:
    only_if(x.size and x.ndim == 1 + (batch_axis is not None), "an input that is not a vector, or a batch of them")
    return x[..., None, :]


api(
    "hessian",
    "f32[3]",
    batch="f32[2,3], batch_axis=0",
    usage=of_sines,
    inputs={"x": None},
    allows=ALLOWED,
    numpy=lambda x, batch_axis=None: -np.sin(as_rows(x, batch_axis)) * np.eye(x.shape[-1]),
)
api(
    "jacobian",
    "f32[3]",
    batch="f32[2,3], batch_axis=0",
    usage=of_sines,
    inputs={"x": None},
    allows=ALLOWED,
    numpy=lambda x, batch_axis=None: np.cos(as_rows(x, batch_axis)),
)


def into_leaf(paddle: Any, backward: Any, x: Any, weights: Any) -> Any:
    """Twice through one graph, so the gradients add up."""
    x = x.detach()
    x.stop_gradient = False
    y = x.sin()
    backward([y], grad_tensors=[weights.detach()], retain_graph=True)
    backward([y])
    return x.grad.detach()


api(
    "backward",
    "f32[3], f32[3]",
    usage=into_leaf,
    inputs={"x": None, "weights": None},
    allows=[allow.DYNAMIC_ONLY, allow.because("The sample differentiates by a copy", constant=("x", "weights"))],
    numpy=lambda x, weights: np.cos(x) * (weights + 1),
)
