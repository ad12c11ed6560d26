"""What fused_layer_norm and fused_rms_norm share: the outputs that are defined, and quantisation to int8."""

from collections.abc import Callable, Mapping
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

# The output is int8 only if the upper bound is 127. A power of two of steps per unit keeps ties exact.
_STEPS = 32
_QUANT = {"quant_scale": _STEPS / 127, "quant_max_bound": 127.0, "quant_min_bound": -48.0}


def documented(result: Any, count: int, wrap_bare: bool) -> Any:
    """The first `count` outputs. Those after them are undocumented, and some are never written.

    Paddle 2.6 returns a bare tensor in static modes where it returns a tuple in dynamic mode. One case leaves it
    bare, to show that. The others wrap it, so that their values are still compared.
    """
    if isinstance(result, tuple | list):
        return tuple(result[:count])
    return (result,) if wrap_bare else result


def quantise(out: Any, quant: Mapping[str, Any]) -> Any:
    if not quant:
        return out
    scaled = out * (quant["quant_max_bound"] * quant["quant_scale"])
    # Type 0 rounds ties to even, and type 1 away from zero.
    rounded = np.rint(scaled) if quant["quant_round_type"] == 0 else np.trunc(scaled + np.sign(scaled) / 2)
    return np.clip(rounded, quant["quant_min_bound"], quant["quant_max_bound"]).astype("int8")


def quantised_inputs(
    rng: Generator, arguments: dict[str, Any], reference: Callable[..., Any], round_type: int
) -> dict[str, Any]:
    """Turns a case into one with int8 output, whose every element has one right answer.

    Even columns land exactly on ties, where the round types differ. Odd ones stay clear of ties, where float32 and
    float64 could round apart.
    """
    arguments["norm_weight"][::2] = 0
    ties = arguments["norm_bias"][::2]
    ties[:] = (rng.integers(-40, 40, size=ties.shape) + 0.5) / _STEPS
    ties[:2] = -5, 5  # beyond both bounds
    while np.any(np.abs(reference(**arguments)[0][..., 1::2] * _STEPS % 1 - 0.5) < 1e-3):
        arguments["x"] = rng.normal(size=arguments["x"].shape)
    return arguments | {"quant": _QUANT | {"quant_round_type": round_type}}
