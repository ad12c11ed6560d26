"""What fast_ln and fast_rms_norm share. On a GPU they are one kernel, which leaves out the mean for the second."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

# The scale's dtype picks the kernel, and is that of the result. float64 is registered, and then refused.
DTYPES = ("float16", "bfloat16", "float32", "float64")


def inputs(
    rng: Generator,
    shape: Sequence[int] = (3, 768),
    epsilon: float = 1e-5,
    offset: float = 0.0,
    spread: float = 1.0,
    float32_x: bool = False,
    statistics: bool = False,
) -> dict[str, Any]:
    x, scale = rng.normal(offset, spread, size=shape), rng.normal(1.0, 0.5, size=shape[-1])
    return {"x": x.astype("float32") if float32_x else x, "scale": scale, "epsilon": epsilon, "statistics": statistics}


def compared(result: Any, statistics: bool) -> Any:
    """Only y, unless the case asks for all. In legacy mode the functions return None, which is passed on."""
    if result is None:
        return None
    return tuple(result) if statistics else result[0]


def inverse_rms(x: Any, epsilon: float) -> Any:
    """What the kernels call `invvar`."""
    return ((np.mean(x**2, axis=-1) + epsilon) ** -0.5).astype("float32")


def sum_of_rows(x: Any) -> Any:
    return np.sum(x.reshape(-1, x.shape[-1]), axis=0)


def gradients(x: Any, scale: Any, mean: Any, invvar: Any, y_grad: Any) -> tuple[Any, Any]:
    """Those of x and the scale. Like the real kernel, this trusts the saved statistics, so a wrong one shows."""
    invvar = invvar.reshape(*x.shape[:-1], 1)
    normalised = (x if mean is None else x - mean.reshape(invvar.shape)) * invvar
    scaled = y_grad * scale
    through_variance = normalised * np.mean(scaled * normalised, axis=-1, keepdims=True)
    through_mean = 0.0 if mean is None else np.mean(scaled, axis=-1, keepdims=True)
    return invvar * (scaled - through_variance - through_mean), sum_of_rows(y_grad * normalised)
