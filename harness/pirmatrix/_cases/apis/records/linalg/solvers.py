"""`paddle.linalg`: inverses, determinants and systems of equations."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import UNJUDGED, Typed, only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch
from .decompositions import adjoint, lu_unpack

api = Namespace("paddle.linalg")

api(
    "det",
    "f64[3,3]",
    batch="f32[2,3,3]",
    complex="c128[3,3]",
    inputs={"x": m.well_conditioned},
    numpy=lambda x: np.linalg.det(x),
    torch=torch.linalg.det,
)
api(
    "slogdet",
    "f64[3,3]",
    batch="f32[2,3,3]",
    complex="c128[3,3]",
    inputs={"x": m.well_conditioned},
    numpy=lambda x: np.stack(np.linalg.slogdet(x)),
    torch=lambda x: torch.stack(list(torch.linalg.slogdet(x))),  # Paddle stacks the sign and the logarithm
)
api(
    "inv",
    "f64[3,3]",
    batch="f32[2,3,3]",
    complex="c128[3,3]",
    aliases="paddle.inverse",
    inputs={"x": m.well_conditioned},
    numpy=lambda x: np.linalg.inv(x),
    torch=torch.linalg.inv,
)
api(
    "pinv",
    "f64[4,3]",
    wide="f64[2,4]",
    hermitian="f64[3,3], hermitian=True",
    cut="f64[4,3], rcond=0.6",
    inputs={"x": m.well_conditioned, "rcond": m.between(0.01, 0.1), "hermitian": None},
    allows=[allow.NEEDS_FINITE],
    inert={"hermitian": "It chooses how the same inverse is computed"},
    numpy=lambda x, rcond=1e-15, hermitian=False: np.linalg.pinv(x, rcond, hermitian),
    torch=lambda x, rcond, hermitian: torch.linalg.pinv(x, rtol=rcond, hermitian=hermitian),
)


def solve(x: Any, y: Any, left: bool = True) -> Any:
    if y.ndim == 1 or y.shape == x.shape[:-1]:
        only_if(left, "a vector on the right")
        return (np.linalg.inv(x) @ y[..., None])[..., 0]
    return np.linalg.inv(x) @ y if left else y @ np.linalg.inv(x)


api(
    "solve",
    "f64[3,3], f64[3,2]",
    vector="f64[3,3], f64[3]",
    broadcast="f64[2,3,3], f64[1,3,2]",
    right="f64[3,3], f64[2,3], left=False",
    inputs={"x": m.well_conditioned},
    numpy=solve,
    torch=torch.linalg.solve,
)


def triangle(x: Any, upper: bool) -> Any:
    return np.triu(x) if upper else np.tril(x)


def triangular_solve(x: Any, y: Any, upper: bool = True, transpose: bool = False, unitriangular: bool = False) -> Any:
    x = np.where(unitriangular & np.eye(x.shape[-1], dtype=bool), 1, triangle(x, upper))
    return np.linalg.inv(x.swapaxes(-1, -2) if transpose else x) @ y


api(
    "triangular_solve",
    "f64[3,3], f64[3,2]",
    lower_transposed="f64[3,3], f64[3,2], upper=False, transpose=True",
    unit_diagonal="f64[3,3], f64[3,2], unitriangular=True",
    broadcast="f64[2,2,2], f64[2,3]",
    inputs={"x": m.dominant},
    allows=[allow.NEEDS_FINITE],
    numpy=triangular_solve,
    torch=tensors.triangular_solve,
)


def cholesky_inverse(x: Any, upper: bool = False) -> Any:
    only_if(np.array_equal(x, triangle(x, upper)), "a factor that is not triangular")
    only_if(x.dtype.kind == "f", "a factor that is not real")
    return np.linalg.inv(x.swapaxes(-1, -2) @ x if upper else x @ x.swapaxes(-1, -2))


api(
    "cholesky_inverse",
    "f64[3,3]",
    upper="f64[3,3], upper=True",
    inputs={"x": m.factor, "upper": None},
    allows=[allow.NEEDS_FINITE],
    numpy=cholesky_inverse,
)
api(
    "cholesky_solve",
    "f64[3,2], f64[3,3]",
    upper="f64[3,2], f64[3,3], upper=True",
    broadcast="f64[2,2,1], f64[2,2]",
    inputs={"x": None, "y": m.factor, "upper": None},
    allows=[allow.NEEDS_FINITE],
    numpy=lambda x, y, upper=False: cholesky_inverse(triangle(y, upper), upper) @ x,
    torch=lambda x, y, upper: torch.cholesky_solve(
        x, y.triu() if upper else y.tril(), upper
    ),  # PyTorch gives a gradient to the triangle that is not read
)


def lu_solve(b: Any, lu: Any, pivots: Any, trans: str = "N") -> Any:
    permutation, lower, upper = lu_unpack(lu, np.broadcast_to(pivots, lu.shape[:-1]))
    inverse = np.linalg.inv(permutation @ lower @ upper)
    return {"N": inverse, "T": inverse.swapaxes(-1, -2), "C": adjoint(inverse)}[trans] @ b


api(
    "lu_solve",
    "f64[3,2], f64[3,3], i32[3]",
    transposed='f64[3,2], f64[3,3], i32[3], trans="T"',
    adjoint='c128[3,2], c128[3,3], i32[3], "C"',
    broadcast="f64[2,3,1], f64[3,3], i32[3]",
    inputs={"b": None, "lu": m.dominant, "pivots": m.pivots("lu")},
    allows=[allow.NEEDS_FINITE],
    numpy=lu_solve,
)


def lstsq(x: Any, y: Any, rcond: float | None = None, driver: str | None = None, precision: str | None = None) -> Any:
    """What a driver does not compute is left unjudged. Which is the default depends on the device."""
    rcond = max(x.shape[-2:]) * float(np.finfo(precision or "float64").eps) if rcond is None else rcond
    values = np.linalg.svd(x, compute_uv=False)
    rank, by_svd = np.sum(values > rcond * values[..., :1], -1), driver in ("gelsd", "gelss")
    is_full = np.all(rank == values.shape[-1])
    only_if(is_full or by_svd, "a rank that the driver only estimates")
    solution = np.linalg.pinv(x, rcond) @ y
    has_residuals = is_full and x.shape[-2] > x.shape[-1] and driver is not None
    return (
        solution,
        np.sum((x @ solution - y) ** 2, -2) if has_residuals else UNJUDGED,
        Typed(rank, None) if by_svd or driver == "gelsy" else UNJUDGED,
        values if by_svd else UNJUDGED,
    )


api(
    "lstsq",
    by_qr='f64[4,3], f64[4,2], driver="gels"',
    pivoted='f64[4,3], f64[4,2], driver="gelsy"',
    by_svd='f64[4,3], f64[4,2], driver="gelsd"',
    cut='f64[4,3], f64[4,2], rcond=0.6, driver="gelss"',
    wide="f64[2,2,3], f64[2,2,1]",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    numpy=lstsq,
)
