"""`paddle.Tensor`: the methods of sparse tensors, and those that make one."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ...record import Namespace

api = Namespace("paddle.Tensor")

X = "f32[3,4]"
EAGER = allow.because("Only the tensors of dynamic mode have these methods", dynamic_only=True)

api("to_dense", X, numpy=lambda x: x, torch=lambda x: x.clone())
api("coalesce", X, allows=[EAGER], numpy=lambda x: x, torch=lambda x: x.clone())
api("indices", X, numpy=lambda x: np.argwhere(x.stored).T)
api("values", X, numpy=lambda x: x[x.stored])
api("nnz", allows=[allow.DYNAMIC_ONLY], numpy=lambda x: int(x.stored.sum()))

WITH_ZEROS = "f32[3,3]{0,0.5,-0.3,0,0,0,0.8,0,0.2}"
SKIPS_ZEROS = allow.because("A zero is not stored, and so gets no gradient", kink_at_zero=True)


def row_starts(x: Any) -> Any:
    return np.cumsum([0, *np.count_nonzero(x, axis=1)])


api(
    "to_sparse_coo",
    f"{X}, 2",
    rows=f"{X}, 1",
    usage=lambda paddle, _, x, sparse_dim: x.to_sparse_coo(sparse_dim).to_dense(),
    allows=[EAGER, SKIPS_ZEROS],
    numpy=lambda x, sparse_dim: x,
)
api(
    "to_sparse_csr",
    X,
    usage=lambda paddle, _, x: x.to_sparse_csr().values(),
    allows=[EAGER, SKIPS_ZEROS],
    numpy=lambda x: x[x != 0],
)
api("crows", WITH_ZEROS, usage=lambda paddle, _, x: x.to_sparse_csr().crows(), allows=[EAGER], numpy=row_starts)
api(
    "cols",
    WITH_ZEROS,
    usage=lambda paddle, _, x: x.to_sparse_csr().cols(),
    allows=[EAGER],
    numpy=lambda x: np.nonzero(x)[1],
)
