"""The small model, and its training in NumPy."""

import collections
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..._data import history
from ..._data.dtypes import Array
from .formulas import FORMULAS

STEPS = 8  # RAdam changes its rule at the sixth
GROUP_RATE = 0.5  # of the bias, beside the optimizer's own, where the parameters are in groups
GROUPS = "groups"

# What an option may be written as in a line: a name, and then its positional arguments.
SCHEDULES: dict[str, Callable[..., Any]] = {
    "StepDecay": lambda t, rate, period, gamma=0.1: rate * gamma ** (t // period),
    "ExponentialDecay": lambda t, rate, gamma: rate * gamma**t,
    "CosineAnnealingDecay": lambda t, rate, period: rate * (1 + np.cos(np.pi * t / period)) / 2,
}
CLIPS: dict[str, Callable[..., Any]] = {
    "ClipGradByValue": lambda g, whole, most, *least: np.clip(g, least[0] if least else -most, most),
    "ClipGradByNorm": lambda g, whole, most: g * most / max(np.linalg.norm(g), most),
    "ClipGradByGlobalNorm": lambda g, whole, most: g * most / max(whole, most),
}
DECAYS: dict[str, Callable[..., Any]] = {
    "L1Decay": lambda p, rate: rate * np.sign(p),
    "L2Decay": lambda p, rate: rate * p,
}
_CHANGE_NO_RESULT = ("minimize", "multi_precision", "lazy_mode", "use_multi_tensor")


def small_model(paddle: Any) -> Any:
    class Small(paddle.nn.Layer):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.weight, self.bias = self.create_parameter([3, 4]), self.create_parameter([4])

        def forward(self, x: Any) -> Any:
            return paddle.mean(paddle.atan(x * self.weight + self.bias)) + 2

    return Small()


def reference_for(name: str, options: Mapping[str, Any]) -> Callable[..., Any] | None:
    """None if the formula lacks an option."""
    formula, default_rate = FORMULAS[name]
    own = {key: it for key, it in options.items() if key not in _CHANGE_NO_RESULT and it is not None}
    rate, clip, groups = own.pop("learning_rate", default_rate), own.pop("grad_clip", None), own.pop("parameters", "")
    decay = None if name == "AdamW" else own.pop("weight_decay", None)
    if not own.keys() <= inspect.signature(formula).parameters.keys():
        return None
    decay = ("L2Decay", decay) if isinstance(decay, int | float) else decay
    return functools.partial(_trained, functools.partial(formula, **own), rate, clip, decay, bool(groups))


def _trained(
    step: Callable[..., Any], rate: Any, clip: Any, decay: Any, has_groups: bool, x: Array, **first: Array
) -> Any:
    states: dict[str, dict[str, Any]] = {name: collections.defaultdict(float) for name in first}
    now, losses, steps = dict(first), [], []
    for t in range(STEPS):
        inner = x * now["weight"] + now["bias"]
        losses.append(np.arctan(inner).mean() + 2)
        slope = 1 / (1 + inner**2) / inner.size
        grads = {"weight": slope * x, "bias": slope.sum(axis=0)}
        whole = np.sqrt(sum(np.sum(it**2) for it in grads.values()))
        for name, g in grads.items():
            g = CLIPS[clip[0]](g, whole, *clip[1:]) if clip else g
            g = g + DECAYS[decay[0]](now[name], *decay[1:]) if decay else g
            lr = SCHEDULES[rate[0]](t, *rate[1:]) if isinstance(rate, tuple) else rate
            now[name] = step(
                now[name], g, states[name], lr * (GROUP_RATE if has_groups and name == "bias" else 1), t + 1
            )
        steps.append({name: history.followed(it) for name, it in now.items()})
    return history.result_of(losses, first, steps, now)
