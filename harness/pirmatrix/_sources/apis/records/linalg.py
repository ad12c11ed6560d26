"""`paddle.linalg`."""

from .. import allowances as allow
from .. import makers as m
from ..record import Namespace
from ..torch_adapters import tensors, torch

api = Namespace("paddle.linalg")

api(
    "cholesky",
    "f64[3,3]",
    batch="f32[2,3,3]",
    upper="f64[3,3], upper=True",
    inputs={"x": m.positive_definite},
    allows=[allow.NEEDS_FINITE],
    torch=torch.linalg.cholesky,
)
api("cholesky_inverse", "f64[3,3]", upper="f64[3,3], upper=True", inputs={"x": m.dominant})
api(
    "cond",
    "f64[3,3]",
    frobenius='f64[3,3], "fro"',
    p_1="f64[3,3], 1",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    torch=torch.linalg.cond,
)
api(
    "det", "f64[3,3]", batch="f32[2,3,3]", complex="c128[3,3]", inputs={"x": m.well_conditioned}, torch=torch.linalg.det
)
api("eig", "f64[3,3]", inputs={"x": m.dominant}, allows=[allow.signs({"out[1]": allow.COLUMNS})])
api(
    "eigh",
    "f64[3,3]",
    batch="f32[2,3,3]",
    complex="c128[3,3]",
    upper='f64[3,3], UPLO="U"',
    inputs={"x": m.positive_definite},
    allows=[
        allow.signs({"out[1]": allow.COLUMNS}),
        allow.NEEDS_FINITE,
        allow.because("Sound algorithms lose a digit more than usual", roughness=10),
    ],
    torch=torch.linalg.eigh,
)
api("eigvals", "f64[3,3]", inputs={"x": m.dominant})
api(
    "eigvalsh",
    "f64[3,3]",
    upper='f64[3,3], UPLO="U"',
    inputs={"x": m.positive_definite},
    allows=[allow.NEEDS_FINITE],
    torch=torch.linalg.eigvalsh,
)
api(
    "inv", "f64[3,3]", batch="f32[2,3,3]", complex="c128[3,3]", inputs={"x": m.well_conditioned}, torch=torch.linalg.inv
)
api("matrix_exp", "f64[3,3]")
api(
    "slogdet",
    "f64[3,3]",
    batch="f32[2,3,3]",
    inputs={"x": m.well_conditioned},
    torch=lambda x: torch.stack(list(torch.linalg.slogdet(x))),  # Paddle stacks the sign and the logarithm
)
api(
    "svd",
    "f64[4,3]",
    batch="f32[2,3,3]",
    wide="f64[2,4]",
    full_matrices="f64[3,3], full_matrices=True",
    inputs={"x": m.well_conditioned},
    allows=[
        allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.ROWS}),
        allow.NEEDS_FINITE,
        allow.because("Sound algorithms lose a digit more than usual", roughness=10),
    ],
    torch=tensors.svd,
)
api("corrcoef", "f64[4,3]", torch=lambda x, rowvar: torch.corrcoef(x if rowvar else x.t()))
api(
    "cov",
    "f64[4,3]",
    weights="f64[4,3], rowvar=False, fweights=i64[4], aweights=f64[4]",
    inputs={"x": None, "rowvar": None, "ddof": None, "fweights": m.digits, "aweights": m.POSITIVE},
    torch=lambda x, rowvar, ddof, fweights, aweights: torch.cov(
        x if rowvar else x.t(), correction=int(ddof), fweights=fweights, aweights=aweights
    ),
)
api(
    "lu",
    "f64[4,3]",
    wide="f64[2,4]",
    infos="f64[3,3], get_infos=True",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    torch=lambda x, get_infos: torch.linalg.lu_factor_ex(x)[: 2 + get_infos],
)
api(
    "matrix_norm",
    "f64[4,3]",
    nuclear='f64[3,4], p="nuc", axis=[0,1]',
    p_1="f64[3,4], p=1",
    spectral="f64[3,4], p=2",
    torch=lambda x, p, axis, keepdim: torch.linalg.matrix_norm(x, p, axis, keepdim),
)
api(
    "matrix_rank",
    "f64[4,3]",
    tolerance="f64[4,3], tol=0.5",
    hermitian="f64[3,3], hermitian=True",
    relative="f64[4,3], atol=0.1, rtol=0.2",
    inputs={"x": None, "tol": m.PROBABILITY, "hermitian": None, "atol": m.PROBABILITY, "rtol": m.between(0.01, 0.1)},
    allows=[allow.NEEDS_FINITE],
    torch=lambda x, hermitian: torch.linalg.matrix_rank(x, hermitian=hermitian),
)
api(
    "norm",
    "f64[4,3]",
    p_3="f32[3,4], p=3, axis=1, keepdim=True",
    infinity="f32[3,4], p=inf, axis=0",
    nuclear='f64[3,4], p="nuc", axis=[0,1]',
    torch=tensors.norm,
)
api(
    "pinv",
    "f64[4,3]",
    wide="f64[2,4]",
    hermitian="f64[3,3], hermitian=True",
    inputs={"x": m.well_conditioned},
    allows=[allow.NEEDS_FINITE],
    torch=lambda x, rcond, hermitian: torch.linalg.pinv(x, rtol=rcond, hermitian=hermitian),
)
api(
    "qr",
    "f64[4,3]",
    wide="f64[2,4]",
    r_only='f64[4,3], mode="r"',
    complete='f64[3,3], mode="complete"',
    inputs={"x": m.well_conditioned},
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[1]": allow.ROWS, "out": allow.ROWS}), allow.NEEDS_FINITE],
    torch=lambda x, mode: torch.linalg.qr(x).R if mode == "r" else torch.linalg.qr(x, mode),
)
api("svdvals", "f64[4,3]", inputs={"x": m.well_conditioned}, allows=[allow.NEEDS_FINITE], torch=torch.linalg.svdvals)
api(
    "vector_norm",
    "f64[4,3]",
    p_3="f32[3,4], p=3, axis=1, keepdim=True",
    infinity="f32[3,4], p=inf, axis=0",
    torch=lambda x, p, axis, keepdim: torch.linalg.vector_norm(x, p, axis, keepdim),
)
api(
    "svd_lowrank",
    "f64[4,3], q=3",
    inputs={"x": m.well_conditioned},
    allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})],
)
api("pca_lowrank", "f64[4,3], q=3", allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})])
api(
    "matrix_power",
    "f64[3,3], 3",
    negative="f64[3,3], -2",
    zero="f64[3,3], 0",
    inputs={"x": m.well_conditioned},
    torch=torch.linalg.matrix_power,
)
api(
    "solve",
    "f64[3,3], f64[3,2]",
    vector="f64[3,3], f64[3]",
    broadcast="f64[2,3,3], f64[1,3,2]",
    right="f64[3,3], f64[2,3], left=False",
    inputs={"x": m.well_conditioned},
    torch=torch.linalg.solve,
)
api(
    "triangular_solve",
    "f64[3,3], f64[3,2]",
    lower_transposed="f64[3,3], f64[3,2], upper=False, transpose=True",
    unit_diagonal="f64[3,3], f64[3,2], unitriangular=True",
    inputs={"x": m.dominant},
    torch=tensors.triangular_solve,
)
api(
    "cholesky_solve",
    "f64[3,2], f64[3,3]",
    upper="f64[3,2], f64[3,3], upper=True",
    inputs={"x": None, "y": m.factor, "upper": None},
    torch=lambda x, y, upper: torch.cholesky_solve(
        x, y.triu() if upper else y.tril(), upper
    ),  # PyTorch gives a gradient to the triangle that is not read
)
api(
    "lstsq",
    by_qr='f64[4,3], f64[4,2], driver="gels"',
    pivoted='f64[4,3], f64[4,2], driver="gelsy"',
    by_svd='f64[4,3], f64[4,2], driver="gelsd"',
    inputs={"x": m.well_conditioned},
)
api(
    "lu_solve",
    "f64[3,2], f64[3,3], i32[3]",
    transposed='f64[3,2], f64[3,3], i32[3], trans="T"',
    inputs={"b": None, "lu": m.dominant, "pivots": m.pivots("lu")},
)
api(
    "lu_unpack",
    "f64[3,3], i32[3]",
    inputs={"x": m.dominant, "y": m.pivots("x")},
    torch=lambda x, y: torch.lu_unpack(x, y.int()),
)
api("householder_product", "f64[3,2], f64[2]")
api("ormqr", "f64[3,3], f64[3], f64[3,2]")
api(
    "multi_dot",
    "[f32[2,3], f32[3,4], f32[4,2]]",
    vectors_at_the_ends="[f32[3], f32[3,4], f32[4,2], f32[2]]",
    torch=torch.linalg.multi_dot,
)
api("fp8_fp8_half_gemm_fused", "f8_e4m3fn[16,16], f8_e4m3fn[16,16], transpose_y=True")
