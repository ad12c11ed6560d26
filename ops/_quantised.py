"""The integer inputs and outputs that fused_bias_act and masked_multihead_attention share."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ._fused_norm import quantise

COMPUTE_DTYPES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32"}
KERNEL_DTYPES = (*COMPUTE_DTYPES.values(), "int32")

# A power of two of steps per unit keeps ties exact, and bounds this tight clip some of the values.
SCALE = 0.5
BOUNDS = {"quant_max_bound": 64.0, "quant_min_bound": -48.0}
STEPS = SCALE * BOUNDS["quant_max_bound"]


def integer_input(rng: Generator, shape: Any, dtype: str) -> tuple[Any, Any, str]:
    """An int32 tensor, its columns' float32 scales, and the `compute_dtype` that stands for `dtype`."""
    scales = rng.uniform(0.005, 0.02, size=shape[-1]).astype("float32")
    compute_dtype = {full: short for short, full in COMPUTE_DTYPES.items()}[dtype]
    return rng.integers(-128, 128, size=shape, dtype="int32"), scales, compute_dtype


def store(out: Any, shift: Any, smooth: Any, scale: float, **quant: Any) -> Any:
    """The kernels' last step. The shift and smoothing come here, though fused_bias_act's docstring puts them first."""
    if shift is not None:
        out = (out + shift) * smooth
    return quantise(out, quant | {"quant_scale": scale}) if scale > 0 else out


def as_computed(out: Any, dtype: str, compute_dtype: str) -> Any:
    """A stand-in's output. Left as float64, that of the int32 kernel would be rounded to int32."""
    return out.astype(COMPUTE_DTYPES[compute_dtype]) if dtype == "int32" and out.dtype == np.float64 else out
