"""`paddle.linalg`: norms, ranks and covariances."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import axes_of, converted, listed
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle.linalg")


def vector_norm(x: Any, p: float | None = 2, axis: Any = None, keepdim: bool = False, dtype: str | None = None) -> Any:
    sizes, axes, p = np.abs(converted(x, dtype)), axes_of(x, axis), 2 if p is None else p
    only_if(sizes.dtype.kind == "f", "a norm that is rounded to an integer")
    if np.isinf(p):
        return (np.max if p > 0 else np.min)(sizes, axes, keepdims=keepdim)
    if p == 0:
        return np.sum(sizes != 0, axes, float, keepdims=keepdim)
    return np.sum(sizes**p, axes, keepdims=keepdim) ** (1 / p)


def matrix_norm(x: Any, p: Any = "fro", axis: Any = (-2, -1), keepdim: bool = False) -> Any:
    return np.linalg.norm(x, p, tuple(axis), keepdim)


def norm(x: Any, p: Any = None, axis: Any = None, keepdim: bool = False, dtype: str | None = None) -> Any:
    if len(listed(axis)) == 2:
        return matrix_norm(converted(x, dtype), "fro" if p is None else p, axis, keepdim)
    return vector_norm(x, None if p == "fro" else p, axis, keepdim, dtype)


# A float32 call comes first, since that one is also tried on a long vector.
api(
    "norm",
    float32="f32[4,3]",
    default="f64[4,3]",
    p_3="f32[3,4], p=3, axis=1, keepdim=True",
    infinity="f32[3,4], p=inf, axis=0",
    nuclear='f64[3,4], p="nuc", axis=[0,1]',
    matrix="f64[3,4], axis=[0,1]",
    frobenius='f32[2,3,2], p="fro", axis=[0,2]',
    row_sums="f64[3,4], p=inf, axis=[0,1]",
    dtype='f32[4], dtype="float64"',
    aliases="paddle.norm",
    numpy=norm,
    torch=tensors.norm,
)
api(
    "vector_norm",
    float32="f32[4,3]",
    default="f64[4,3]",
    p_3="f32[3,4], p=3, axis=1, keepdim=True",
    infinity="f32[3,4], p=inf, axis=0",
    p_0="f32[4]{2,0,-1,0}, p=0",
    p_1="f32[2,3,2], p=1, axis=[0,2]",
    least="f32[3,4], p=-inf, axis=1",
    negative="f32[4], p=-1.5",
    dtype='f32[4], dtype="float64"',
    numpy=vector_norm,
    torch=lambda x, p, axis, keepdim: torch.linalg.vector_norm(x, p, axis, keepdim),
)
api(
    "matrix_norm",
    float32="f32[4,3]",
    default="f64[4,3]",
    nuclear='f64[3,4], p="nuc", axis=[0,1]',
    p_1="f64[3,4], p=1",
    spectral="f64[3,4], p=2",
    row_sums="f64[2,3,2], p=inf, axis=[2,0], keepdim=True",
    least_row_sum="f64[3,4], p=-inf",
    least_column_sum="f64[3,4], p=-1",
    least_singular="f64[3,2,2], p=-2, axis=[0,1], keepdim=True",
    numpy=matrix_norm,
    torch=lambda x, p, axis, keepdim: torch.linalg.matrix_norm(x, p, axis, keepdim),
)
api(
    "cond",
    "f64[3,3]",
    frobenius='f64[3,3], "fro"',
    p_1="f64[3,3], 1",
    nuclear='f64[2,3,3], "nuc"',
    row_sums="f64[3,3], inf",
    least_row_sum="f64[3,3], -inf",
    least_column_sum="f64[3,3], -1",
    inverted="f64[4,3], -2",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    numpy=lambda x, p=None: np.linalg.cond(x, p),
    torch=torch.linalg.cond,
)


def matrix_rank(
    x: Any, tol: Any = None, hermitian: bool = False, atol: Any = None, rtol: Any = None, precision: str | None = None
) -> Any:
    values = np.abs(np.linalg.eigvalsh(x)) if hermitian else np.linalg.svd(x, compute_uv=False)
    if tol is None:
        atol = 0 if atol is None else atol
        usual = max(x.shape[-2:]) * float(np.finfo(precision or "float64").eps)
        tol = np.maximum(atol, values.max(-1, initial=0) * (np.where(atol > 0, 0, usual) if rtol is None else rtol))
    limit = np.expand_dims(tol, -1)
    only_if(not np.isclose(values, limit, 1e-4, 0).any(), "a singular value at the threshold")
    return Typed(np.sum(values > limit, -1), None)


api(
    "matrix_rank",
    "f64[4,3]",
    tolerance="f64[4,3], tol=0.5",
    hermitian="f64[3,3], hermitian=True",
    relative="f64[4,3], atol=0.1, rtol=0.2",
    deficient="f64[2,2]{1,0,2,0}",
    lower_half="f64[2,2]{0,0,1,0}, hermitian=True",
    absolute="f64[2,2]{2,0,0,0.25}, atol=0.5",
    only_relative="f64[2,2]{4,0,0,1}, rtol=0.5",
    above_tolerance="f64[2,2]{2,0,0,0.25}, 0.5",
    tensor_tolerance="f64[2,3,3], f64[2]",
    inputs={"x": None, "tol": m.PROBABILITY, "hermitian": None, "atol": m.PROBABILITY, "rtol": m.between(0.01, 0.1)},
    allows=[allow.NEEDS_FINITE],
    numpy=matrix_rank,
    torch=lambda x, hermitian: torch.linalg.matrix_rank(x, hermitian=hermitian),
)


def cov(x: Any, rowvar: bool = True, ddof: bool = True, fweights: Any = None, aweights: Any = None) -> Any:
    only_if(rowvar or x.shape[:-1] != (1,), "a single row, which may be taken for one variable")
    return np.cov(x, None, rowvar, ddof=int(ddof), fweights=fweights, aweights=aweights)


api(
    "cov",
    "f64[4,3]",
    weights="f64[4,3], rowvar=False, fweights=i64[4], aweights=f64[4]",
    biased="f64[4], ddof=False",
    inputs={"x": None, "rowvar": None, "ddof": None, "fweights": m.digits, "aweights": m.POSITIVE},
    numpy=cov,
    torch=lambda x, rowvar, ddof, fweights, aweights: torch.cov(
        x if rowvar else x.t(), correction=int(ddof), fweights=fweights, aweights=aweights
    ),
)


def corrcoef(x: Any, rowvar: bool = True) -> Any:
    deviations = np.sqrt(np.diag(covariance := np.atleast_2d(cov(x, rowvar))))
    return np.squeeze(covariance / np.outer(deviations, deviations))


api(
    "corrcoef",
    "f64[4,3]",
    columns="f64[4,3], rowvar=False",
    numpy=corrcoef,
    torch=lambda x, rowvar: torch.corrcoef(x if rowvar else x.t()),
)
