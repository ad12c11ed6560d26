"""What must hold of random draws. Each bound is six standard errors, so a right kernel all but never breaks one."""

from typing import Any

import numpy as np


def assert_mean(values: Any, mean: float, variance: float, what: str) -> None:
    found, allowed = np.mean(values), 6 * np.sqrt(variance / np.size(values))
    if not abs(found - mean) <= allowed:
        raise AssertionError(f"{what} is {found:.4g}, expected {mean:.4g} give or take {allowed:.2g}")


def dropout_factor(kept: Any, p: float, training: bool, mode: str) -> Any:
    """What dropout multiplied its input by, given which elements it kept."""
    if not training:
        return 1.0 if mode == "upscale_in_train" else 1 - p
    assert_mean(kept, 1 - p, p * (1 - p), "the keep rate")
    return kept / (1 - p) if mode == "upscale_in_train" and p < 1 else kept * 1.0


def away_from_zero(rng: np.random.Generator, shape: Any) -> Any:
    """So that a kept element cannot be taken for a dropped one."""
    return rng.choice([-1.0, 1.0], shape) * rng.uniform(1, 2, shape)
