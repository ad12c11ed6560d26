"""The formulas that several references share. Each works along the last axis, and autograd can differentiate it."""

import math
from typing import Any

import autograd.numpy as np
from autograd.extend import defvjp, primitive

# NumPy has no erf, and SciPy is a large dependency for one function.
_erf = primitive(np.vectorize(math.erf, otypes=[float]))
defvjp(_erf, lambda _, x: lambda cotangent: cotangent * 2 / math.sqrt(math.pi) * np.exp(-(x**2)))


def softmax(x: Any) -> Any:
    exponentials = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return exponentials / np.sum(exponentials, axis=-1, keepdims=True)


def rms_norm(x: Any, weight: Any, epsilon: float) -> Any:
    normalised = x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + epsilon)
    return normalised if weight is None else normalised * weight


def layer_norm(x: Any, weight: Any, bias: Any, epsilon: float) -> Any:
    scaled = rms_norm(x - np.mean(x, axis=-1, keepdims=True), weight, epsilon)
    return scaled if bias is None else scaled + bias


def sigmoid(x: Any) -> Any:
    # 1 / (1 + exp(-x)), in a form that overflows for no x.
    return np.exp(-np.logaddexp(0.0, -x))


def silu(x: Any) -> Any:
    return x * sigmoid(x)


def relu(x: Any) -> Any:
    # Paddle's gradient at 0 is 0, where that of np.maximum is 1/2.
    return np.where(x <= 0, 0.0, x)


def gelu(x: Any) -> Any:
    return x / 2 * (1 + _erf(x / math.sqrt(2)))


def gelu_tanh(x: Any) -> Any:
    # (1 + tanh(u)) / 2 is sigmoid(2u), whose gradient does not overflow.
    return x * sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
