"""`paddle.linalg`: decompositions."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import UNJUDGED, only_if
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle.linalg")


def adjoint(x: Any) -> Any:
    return x.swapaxes(-1, -2).conj()


def cholesky(x: Any, upper: bool = False) -> Any:
    only_if(np.allclose(x, adjoint(x)), "a matrix that is not symmetric")
    return adjoint(np.linalg.cholesky(x)) if upper else np.linalg.cholesky(x)


api(
    "cholesky",
    "f64[3,3]",
    batch="f32[2,3,3]",
    upper="f64[3,3], upper=True",
    inputs={"x": m.positive_definite},
    allows=[allow.NEEDS_FINITE],
    numpy=cholesky,
    torch=torch.linalg.cholesky,
)


def eig(x: Any, precision: str | None = None) -> Any:
    """In LAPACK's order, which is Paddle's too."""
    only_if(precision == "float64" and x.shape[-1] <= 3, "an order of eigenvalues that rounding may change")
    return tuple(it.astype(complex) for it in np.linalg.eig(x))


api(
    "eig",
    "f64[3,3]",
    complex_pair="f64[2,2]{1,-2,0.5,1.5}",
    batch="f64[2,2,2]",
    inputs={"x": m.dominant},
    allows=[allow.signs({"out[1]": allow.COLUMNS})],
    numpy=eig,
)


def eigvals(x: Any) -> Any:
    only_if(x.shape[-2:] == (1, 1) and np.isfinite(x).all(), "several eigenvalues, which come in no stated order")
    return x[..., 0].astype(complex)


api(
    "eigvals",
    "f64[3,3]",
    complex_pair="f64[2,2]{1,-2,0.5,1.5}",
    batch="f64[2,2,2]",
    certain="f64[2,1,1]",
    inputs={"x": m.dominant},
    allows=[allow.because("Its documentation says that it has no gradient", constant=("x",))],
    numpy=eigvals,
)
SYMMETRIC_GRADIENT = allow.because(
    "It reads one half, and both get a gradient", only_with="upper_half", other_gradient=True
)
api(
    "eigh",
    "f64[3,3]",
    batch="f32[2,3,3]",
    complex="c128[3,3]",
    upper='f64[3,3], UPLO="U"',
    upper_half='f64[2,2]{2,0.5,-1,1}, UPLO="U"',
    inputs={"x": m.positive_definite},
    allows=[
        allow.signs({"out[1]": allow.COLUMNS}),
        SYMMETRIC_GRADIENT,
        allow.NEEDS_FINITE,
        allow.because("Sound algorithms lose a digit more than usual", roughness=10),
    ],
    numpy=lambda x, UPLO="L": tuple(np.linalg.eigh(x, UPLO)),
    torch=torch.linalg.eigh,
)
api(
    "eigvalsh",
    "f64[3,3]",
    upper='f64[3,3], UPLO="U"',
    upper_half='f64[2,2]{2,0.5,-1,1}, UPLO="U"',
    batch="f64[2,3,3]",
    inputs={"x": m.positive_definite},
    allows=[allow.NEEDS_FINITE, SYMMETRIC_GRADIENT],
    numpy=lambda x, UPLO="L": np.linalg.eigvalsh(x, UPLO),
    torch=torch.linalg.eigvalsh,
)


def if_unique(vectors: Any, rank: int) -> Any:
    """One vector that completes a basis is fixed but for its sign, and several are not."""
    return vectors if min(vectors.shape[-2:]) <= rank + 1 else UNJUDGED


def svd(x: Any, full_matrices: bool = False) -> Any:
    left, values, right = np.linalg.svd(x, full_matrices)
    return if_unique(left, values.shape[-1]), values, if_unique(right, values.shape[-1])


api(
    "svd",
    "f64[4,3]",
    batch="f32[2,3,3]",
    wide="f64[2,4]",
    full_matrices="f64[3,3], full_matrices=True",
    completed="f64[3,2], True",
    inputs={"x": m.well_conditioned},
    allows=[
        allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.ROWS}),
        allow.because("The vectors that complete a basis pass no gradient", only_with="completed", other_gradient=True),
        allow.NEEDS_FINITE,
        allow.because("Sound algorithms lose a digit more than usual", roughness=10),
    ],
    numpy=svd,
    torch=tensors.svd,
)
api(
    "svdvals",
    "f64[4,3]",
    batch_of_one="f64[1,3,4]",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    numpy=lambda x: np.linalg.svd(x, compute_uv=False),
    torch=torch.linalg.svdvals,
)


def lowrank(x: Any, q: int | None = None, niter: int = 2, M: Any = None) -> Any:
    left, values, right = np.linalg.svd(x if M is None else x - M, False)
    only_if(values.shape[-1] == (min(6, *x.shape[-2:]) if q is None else q), "a random approximation")
    only_if(np.all(values > 1e-6 * values[..., :1]), "the vectors of a singular value of zero")
    return left, values, adjoint(right)


api(
    "svd_lowrank",
    "f64[4,3], q=3",
    centred="f64[2,4], M=f64[1,4]",
    approximate="f64[4,3], 1, 0",
    inputs={"x": m.well_conditioned},
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})],
    numpy=lowrank,
)
api(
    "pca_lowrank",
    "f64[4,3], q=3",
    not_centred="f64[2,4], center=False",
    approximate="f64[4,3], 1, niter=0",
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})],
    numpy=lambda x, q=None, center=True, niter=2: lowrank(x, q, M=x.mean(-2, keepdims=True) if center else None),
)


def qr(x: Any, mode: Any = "reduced") -> Any:
    found = np.linalg.qr(x, mode)
    return found if mode == "r" else (if_unique(found[0], min(x.shape[-2:])), found[1])


api(
    "qr",
    "f64[4,3]",
    wide="f64[2,4]",
    r_only='f64[4,3], mode="r"',
    complete='f64[3,3], mode="complete"',
    batch="f64[2,3,2]",
    completed='f64[3,2], "complete"',
    inputs={"x": m.well_conditioned},
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[1]": allow.ROWS, "out": allow.ROWS}), allow.NEEDS_FINITE],
    numpy=qr,
    torch=lambda x, mode: torch.linalg.qr(x).R if mode == "r" else torch.linalg.qr(x, mode),
)


def lu(x: Any, pivot: bool = True, get_infos: bool = False) -> Any:
    """Gaussian elimination. As in LAPACK, rows count from 1, and a complex number's size is the sum of its parts'."""
    packed, pivots = x.copy(), np.empty((*x.shape[:-2], min(x.shape[-2:])), np.int32)
    for *batch, step in np.ndindex(pivots.shape):
        matrix = packed[tuple(batch)]
        sizes = np.abs(matrix[step:, step].real) + np.abs(matrix[step:, step].imag)
        row = step + (np.argmax(sizes) if pivot else 0)
        only_if(sizes[row - step] > 0, "a singular matrix")
        matrix[[step, row]], pivots[(*batch, step)] = matrix[[row, step]], row + 1
        matrix[step + 1 :, step] /= matrix[step, step]
        matrix[step + 1 :, step + 1 :] -= np.outer(matrix[step + 1 :, step], matrix[step, step + 1 :])
    return (packed, pivots, np.zeros(x.shape[:-2], np.int32))[: 2 + get_infos]


api(
    "lu",
    "f64[4,3]",
    wide="f64[2,4]",
    infos="f64[3,3], get_infos=True",
    batch="f64[2,3,3]",
    unpivoted="f64[3,3], False",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    numpy=lu,
    torch=lambda x, get_infos: torch.linalg.lu_factor_ex(x)[: 2 + get_infos],
)


def lu_unpack(x: Any, pivots: Any, unpack_ludata: bool = True, unpack_pivots: bool = True) -> Any:
    rows, rank = x.shape[-2], min(x.shape[-2:])
    swapped = np.tile(np.eye(rows, dtype=x.dtype), (*x.shape[:-2], 1, 1))
    for *batch, step in np.ndindex(pivots.shape):
        matrix, row = swapped[tuple(batch)], pivots[(*batch, step)] - 1
        matrix[:, [step, row]] = matrix[:, [row, step]]
    triangles = np.tril(x, -1)[..., :rank] + np.eye(rows, rank), np.triu(x)[..., :rank, :]
    return swapped if unpack_pivots else UNJUDGED, *(triangles if unpack_ludata else (UNJUDGED, UNJUDGED))


api(
    "lu_unpack",
    "f64[3,3], i32[3]",
    tall="f64[2,4,2], i32[2,2]",
    wide="f64[2,3], i32[2]",
    inputs={"x": m.dominant, "y": m.pivots("x")},
    inert=dict.fromkeys(("unpack_ludata", "unpack_pivots"), "It only leaves a part of the result unset"),
    numpy=lu_unpack,
    torch=lambda x, y: torch.lu_unpack(x, y.int()),
)


def reflections(x: Any, tau: Any) -> Any:
    """The whole product of the Householder matrices, which is square."""
    rows = x.shape[-2]
    vectors = np.tril(x, -1) + np.eye(rows, x.shape[-1], dtype=x.dtype)
    product = np.tile(np.eye(rows, dtype=x.dtype), (*x.shape[:-2], 1, 1))
    for step in range(tau.shape[-1]):
        vector = vectors[..., [step]]
        product = product - tau[..., step, None, None] * (product @ vector @ adjoint(vector))
    return product


def ormqr(x: Any, tau: Any, y: Any, left: bool = True, transpose: bool = False) -> Any:
    product = adjoint(reflections(x, tau)) if transpose else reflections(x, tau)
    return product @ y if left else y @ product


api(
    "householder_product",
    "f64[3,2], f64[2]",
    batch="f64[2,3,2], f64[2,1]",
    numpy=lambda x, tau: reflections(x, tau)[..., : x.shape[-1]],
)
api(
    "ormqr",
    "f64[3,3], f64[3], f64[3,2]",
    right_transposed="f64[3,3], f64[3], f64[2,3], left=False, transpose=True",
    thin="f64[3,2], f64[2], f64[3,2], transpose=True",
    numpy=ormqr,
)
