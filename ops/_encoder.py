"""What the fused blocks of a transformer encoder share: dropout that draws nothing, norm parameters and backwards."""

from collections.abc import Callable
from typing import Any

import numpy as np
from autograd import make_vjp

DTYPES = ("float16", "float32", "float64")


def dropout(x: Any, rate: float, training: bool, mode: str) -> Any:
    if mode not in ("upscale_in_train", "downscale_in_infer"):
        raise ValueError(f"unknown dropout mode {mode!r}")
    if training and rate:
        raise ValueError(f"dropout of {rate} in training, which no case asks for")
    return x if mode == "upscale_in_train" else x * (1 - rate)


def mode_of(implementation: str) -> str:
    """The function's name for a kernel's dropout mode."""
    return {"upscale_in_train": "upscale_in_train", "downgrade_in_infer": "downscale_in_infer"}[implementation]


def plus(x: Any, bias: Any) -> Any:
    return x if bias is None else x + bias


def widened(array: Any, dtype: str) -> Any:
    """A norm's parameters, statistics and their gradients are float32 unless the kernel's dtype is float64."""
    return array if array is None or dtype == "float64" else array.astype("float32")


def norm_parameters(rng: np.random.Generator, prefix: str, width: int, dtype: str, wanted: bool) -> dict[str, Any]:
    return {
        f"{prefix}_scale": widened(rng.normal(1, 0.5, size=width), dtype) if wanted else None,
        f"{prefix}_bias": widened(rng.normal(size=width), dtype) if wanted else None,
    }


def statistics(x: Any, dtype: str) -> tuple[Any, Any]:
    return widened(x.mean(-1).ravel(), dtype), widened(x.var(-1).ravel(), dtype)


def keep_all(x: Any) -> Any:
    return np.ones(x.shape, "uint8")


def gradients(function: Callable[..., Any], cotangent: Any, **operands: Any) -> dict[str, Any]:
    """The gradient of each operand by its name, and `None` for one that is absent."""
    present = {name: value for name, value in operands.items() if value is not None}
    pull_back, _ = make_vjp(lambda given: function(**{**operands, **given}))(present)
    return {**operands, **pull_back(cotangent)}
