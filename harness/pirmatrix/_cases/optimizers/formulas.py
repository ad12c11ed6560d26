"""One step of each optimizer. `s` is its state for the parameter, which starts as zeros, and `t` counts from 1."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._data.dtypes import Array

State = dict[str, Any]


def sgd(p: Array, g: Array, s: State, lr: float, t: int) -> Any:
    return p - lr * g


def with_momentum(
    p: Array, g: Array, s: State, lr: float, t: int, momentum: float = 0.9, use_nesterov: bool = False
) -> Any:
    s["velocity"] = momentum * s["velocity"] + g
    return p - lr * (g + momentum * s["velocity"] if use_nesterov else s["velocity"])


def _moments(g: Array, s: State, t: int, beta1: float, beta2: float, amsgrad: bool = False) -> tuple[Any, Any]:
    """The mean of the gradients, and the root of the mean of their squares, without the bias of their start."""
    s["first"], s["second"] = beta1 * s["first"] + (1 - beta1) * g, beta2 * s["second"] + (1 - beta2) * g * g
    s["most"] = np.maximum(s["most"], s["second"])
    return s["first"] / (1 - beta1**t), np.sqrt(s["most" if amsgrad else "second"] / (1 - beta2**t))


def adam(
    p: Array, g: Array, s: State, lr: float, t: int,
    beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, amsgrad: bool = False,
) -> Any:  # fmt: skip
    mean, root = _moments(g, s, t, beta1, beta2, amsgrad)
    return p - lr * mean / (root + epsilon)


def adamw(
    p: Array, g: Array, s: State, lr: float, t: int,
    beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, amsgrad: bool = False, weight_decay: float = 0.01,
) -> Any:  # fmt: skip
    return adam(p * (1 - lr * weight_decay), g, s, lr, t, beta1, beta2, epsilon, amsgrad)


def adamax(
    p: Array, g: Array, s: State, lr: float, t: int, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8
) -> Any:
    s["norm"] = np.maximum(beta2 * s["norm"] + epsilon, np.abs(g))
    return p - lr * _moments(g, s, t, beta1, beta2)[0] / s["norm"]


def adagrad(
    p: Array, g: Array, s: State, lr: float, t: int, epsilon: float = 1e-6, initial_accumulator_value: float = 0.0
) -> Any:
    s["squares"] = s["squares"] + g * g
    return p - lr * g / (np.sqrt(s["squares"] + initial_accumulator_value) + epsilon)


def adadelta(p: Array, g: Array, s: State, lr: float, t: int, epsilon: float = 1e-6, rho: float = 0.95) -> Any:
    s["squares"] = rho * s["squares"] + (1 - rho) * g * g
    step = g * np.sqrt((s["steps"] + epsilon) / (s["squares"] + epsilon))
    s["steps"] = rho * s["steps"] + (1 - rho) * step * step
    return p - lr * step


def rmsprop(
    p: Array, g: Array, s: State, lr: float, t: int,
    rho: float = 0.95, epsilon: float = 1e-6, momentum: float = 0.0, centered: bool = False,
) -> Any:  # fmt: skip
    s["squares"], s["mean"] = rho * s["squares"] + (1 - rho) * g * g, rho * s["mean"] + (1 - rho) * g
    s["step"] = momentum * s["step"] + lr * g / np.sqrt(s["squares"] - centered * s["mean"] ** 2 + epsilon)
    return p - s["step"]


def lamb(
    p: Array, g: Array, s: State, lr: float, t: int,
    lamb_weight_decay: float = 0.01, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-6,
    always_adapt: bool = False,
) -> Any:  # fmt: skip
    mean, root = _moments(g, s, t, beta1, beta2)
    step = mean / (root + epsilon) + lamb_weight_decay * p
    return p - lr * step * (np.linalg.norm(p) / np.linalg.norm(step) if lamb_weight_decay or always_adapt else 1)


def nadam(
    p: Array, g: Array, s: State, lr: float, t: int,
    beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, momentum_decay: float = 0.004,
) -> Any:  # fmt: skip
    _, root = _moments(g, s, t, beta1, beta2)
    mu = beta1 * (1 - 0.5 * 0.96 ** (np.arange(1, t + 2) * momentum_decay))
    mean = mu[t] * s["first"] / (1 - mu.prod()) + (1 - mu[t - 1]) * g / (1 - mu[:t].prod())
    return p - lr * mean / (root + epsilon)


def radam(
    p: Array, g: Array, s: State, lr: float, t: int, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8
) -> Any:
    (mean, root), longest = _moments(g, s, t, beta1, beta2), 2 / (1 - beta2) - 1
    length = longest - 2 * t * beta2**t / (1 - beta2**t)
    if length <= 5:
        return p - lr * mean
    rectifier = np.sqrt((length - 4) * (length - 2) * longest / ((longest - 4) * (longest - 2) * length))
    return p - lr * mean * rectifier / (root + epsilon / np.sqrt(1 - beta2**t))


def rprop(
    p: Array, g: Array, s: State, lr: float, t: int,
    learning_rate_range: Sequence[float] = (1e-5, 50), etas: Sequence[float] = (0.5, 1.2),
) -> Any:  # fmt: skip
    turn = g * s["last"]
    least, most = learning_rate_range
    factor = np.select([turn < 0, turn > 0], list(etas), 1.0)
    s["size"], s["last"] = (
        np.clip(factor * (s["size"] if t > 1 else lr), least, most),
        np.where(turn < 0, 0, g),
    )
    return p - s["size"] * np.sign(s["last"])


def asgd(p: Array, g: Array, s: State, lr: float, t: int, batch_num: int = 1) -> Any:
    """It averages the last gradients. PyTorch's optimizer of this name averages the parameters."""
    s[f"gradient {t % batch_num}"] = g
    return p - lr * sum(s.values()) / min(t, batch_num)


# Each with its default learning rate.
FORMULAS: dict[str, tuple[Callable[..., Any], float]] = {
    "SGD": (sgd, 1e-3),
    "Momentum": (with_momentum, 1e-3),
    "Adam": (adam, 1e-3),
    "AdamW": (adamw, 1e-3),
    "Adamax": (adamax, 1e-3),
    "Adagrad": (adagrad, 1e-3),
    "Adadelta": (adadelta, 1e-3),
    "RMSProp": (rmsprop, 1e-3),
    "Lamb": (lamb, 1e-3),
    "NAdam": (nadam, 2e-3),
    "RAdam": (radam, 1e-3),
    "Rprop": (rprop, 1e-3),
    "ASGD": (asgd, 1e-3),
}
