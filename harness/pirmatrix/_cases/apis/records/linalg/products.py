"""`paddle.linalg`: products and powers."""

import numpy as np
import scipy

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import torch

api = Namespace("paddle.linalg")

api(
    "matrix_power",
    "f64[3,3], 3",
    negative="f64[3,3], -2",
    zero="f64[3,3], 0",
    batch="f64[2,2,2], 6",
    inputs={"x": m.well_conditioned},
    numpy=lambda x, n: np.linalg.matrix_power(x, n),
    torch=torch.linalg.matrix_power,
)
# The size of the matrix chooses the approximation.
api(
    "matrix_exp",
    "f64[3,3]",
    small_and_large="f64[2,2,2]{0.004,-0.002,0.001,0.003,3,-7,5,-2}",
    allows=[allow.NEEDS_FINITE],
    numpy=lambda x: scipy.linalg.expm(x).reshape(x.shape),
)
api(
    "multi_dot",
    "[f32[2,3], f32[3,4], f32[4,2]]",
    vectors_at_the_ends="[f32[3], f32[3,4], f32[4,2], f32[2]]",
    pair="[f32[2,3], f32[3]]",
    numpy=lambda x: np.linalg.multi_dot(x),
    torch=torch.linalg.multi_dot,
)
api(
    "fp8_fp8_half_gemm_fused",
    "f8_e4m3fn[16,16], f8_e4m3fn[16,16], transpose_y=True",
    fused="f8_e4m3fn[16,16], f8_e4m3fn[16,16], transpose_x=True, transpose_y=True, "
    'bias=bf16[16], scale=0.5, output_dtype="bfloat16", act="relu"',
)
