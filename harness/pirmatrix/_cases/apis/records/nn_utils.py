"""`paddle.nn.utils`."""

from typing import Any

import numpy as np

from .. import allowances as allow
from ..counterparts import only_if
from ..record import Namespace

api = Namespace("paddle.nn.utils")

PARAMETERS = "[f32[2,3], f32[4]]"
UNRECORDED = allow.because("It works on parameters between steps of training", constant=("vec", "parameters", "grads"))
BETWEEN_STEPS = [allow.DYNAMIC_ONLY, UNRECORDED]


def filled(paddle: Any, fill: Any, vec: Any, parameters: Any) -> Any:
    copies = [it.detach().clone() for it in parameters]
    fill(vec, copies)
    return copies


def parts_of(vec: Any, parameters: Any) -> Any:
    only_if(vec.shape == (sum(it.size for it in parameters),), "a vector of another length")
    parts = np.split(vec, np.cumsum([it.size for it in parameters]))
    return [part.reshape(it.shape) for part, it in zip(parts, parameters, strict=False)]


api(
    "parameters_to_vector",
    PARAMETERS,
    allows=BETWEEN_STEPS,
    numpy=lambda parameters: np.concatenate([it.ravel() for it in parameters]),
)
api(
    "vector_to_parameters",
    f"f32[10], {PARAMETERS}",
    usage=filled,
    inputs={"vec": None, "parameters": None},
    allows=BETWEEN_STEPS,
    numpy=parts_of,
)


def clipped(paddle: Any, clip: Any, grads: Any, *arguments: Any, **options: Any) -> Any:
    """What it returns, and what it makes of these gradients."""
    parameters = [paddle.zeros_like(it) for it in grads]
    for parameter, grad in zip(parameters, grads, strict=True):
        parameter.stop_gradient = False
        if paddle.in_dynamic_mode():
            (parameter * grad.detach()).sum().backward()
    return clip(parameters, *arguments, **options), [it.grad.detach() for it in parameters]


def clip_norm(grads: Any, max_norm: float, norm_type: float = 2.0) -> Any:
    only_if(all(it.size for it in grads), "an empty gradient")
    norm = np.linalg.norm(np.concatenate([it.ravel() for it in grads]), norm_type)
    return norm, [it * min(max_norm / (norm + 1e-6), 1) for it in grads]


api(
    "clip_grad_norm_",
    f"{PARAMETERS}, 0.5",
    manhattan=f"{PARAMETERS}, 0.5, norm_type=1.0",
    largest=f"{PARAMETERS}, 0.5, norm_type=inf",
    usage=clipped,
    inputs={"grads": None},
    inert={"error_if_nonfinite": "It only decides whether to raise"},
    allows=BETWEEN_STEPS,
    numpy=clip_norm,
)
api(
    "clip_grad_value_",
    f"{PARAMETERS}, 0.5",
    usage=clipped,
    inputs={"grads": None},
    allows=BETWEEN_STEPS,
    numpy=lambda grads, limit: (None, [np.clip(it, -limit, limit) for it in grads]),
)


WEIGHT = np.sin(np.arange(1.0, 7.0)).reshape(3, 2)


def linear(paddle: Any, like: Any) -> Any:
    """A layer with `WEIGHT`."""
    is_wide = "64" in str(like.dtype)
    default = paddle.get_default_dtype()
    paddle.set_default_dtype("float64" if is_wide else "float32")
    try:
        return paddle.nn.Linear(3, 2, paddle.nn.initializer.Assign(WEIGHT), False)
    finally:
        paddle.set_default_dtype(default)


def reparametrised(paddle: Any, norm: Any, x: Any, state: Any, **options: Any) -> Any:
    """The length that it finds in the layer's weight, and the layer's result with another length and direction."""
    layer = norm(linear(paddle, x), **options)
    length = layer.weight_g.detach() * 1
    layer._parameters.update(zip(("weight_g", "weight_v"), state, strict=True))
    return length, layer(x)


def weight_norm(x: Any, state: Any, dim: int | None = 0) -> Any:
    length, direction = state
    only_if(direction.shape == WEIGHT.shape and x.ndim == 2, "another shape than the layer's")
    axis = None if dim is None else 1 - dim
    norms = np.linalg.norm(direction, axis=axis, keepdims=True)
    return np.linalg.norm(WEIGHT, axis=axis), x @ (length.reshape(norms.shape) * direction / norms)


def restored(paddle: Any, remove: Any, x: Any) -> Any:
    layer = paddle.nn.utils.weight_norm(linear(paddle, x))
    remove(layer)
    return layer(x)


def normalised(paddle: Any, norm: Any, x: Any, weight: Any, u: Any, **options: Any) -> Any:
    layer = norm(linear(paddle, x), **options)
    layer._parameters.update(weight_orig=weight.detach(), weight_u=u.detach())
    return layer(x)


def spectral_norm(x: Any, weight: Any, u: Any, n_power_iterations: int = 1, eps: float = 1e-12, dim: int = 1) -> Any:
    """For a linear layer the default is the axis of its outputs."""
    only_if(weight.shape == WEIGHT.shape and x.ndim == 2, "another shape than the layer's")
    matrix = np.moveaxis(weight, dim, 0)
    for _ in range(n_power_iterations):
        v = matrix.T @ u / max(np.linalg.norm(matrix.T @ u), eps)
        u = matrix @ v / max(np.linalg.norm(matrix @ v), eps)
    return x @ weight / (u @ matrix @ v)


api(
    "weight_norm",
    "f32[4,3], [f32[3], f32[3,2]]",
    columns="f32[4,3], [f32[2], f32[3,2]], dim=1",
    whole="f32[4,3], [f32[], f32[3,2]], dim=None",
    usage=reparametrised,
    numpy=weight_norm,
)
api("remove_weight_norm", "f32[4,3]", usage=restored, numpy=lambda x: x @ WEIGHT)
api(
    "spectral_norm",
    "f32[4,3], f32[3,2], f32[2]",
    options="f32[4,3], f32[3,2], f32[3], n_power_iterations=3, eps=2.0, dim=0",
    usage=normalised,
    inputs={"x": None, "weight": None, "u": None},
    allows=[
        allow.because(
            "The weight is frozen here, as its gradient takes the vectors for constants", constant=("u", "weight")
        )
    ],
    numpy=spectral_norm,
)
