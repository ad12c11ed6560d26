"""`paddle.sparse`."""

from .. import allowances as allow
from .. import makers as m
from ..record import Namespace
from ..torch_adapters import tensors, torch

api = Namespace("paddle.sparse")

api("abs", "f32[3,4]", torch=torch.abs)
api("asin", "f32[3,4]", torch=torch.asin)
api("asinh", "f32[3,4]", torch=torch.asinh)
api("atan", "f32[3,4]", torch=torch.atan)
api("atanh", "f32[3,4]", torch=torch.atanh)
api("coalesce", "f32[3,4]")
api("deg2rad", "f32[3,4]", torch=torch.deg2rad)
api("expm1", "f32[3,4]", torch=torch.expm1)
api("isnan", "f32[3,4]", inputs={"x": m.special}, torch=torch.isnan)
api("log1p", "f32[3,4]", inputs={"x": m.POSITIVE}, torch=torch.log1p)
api("neg", "f32[3,4]", torch=torch.neg)
api("rad2deg", "f32[3,4]", torch=torch.rad2deg)
api("sin", "f32[3,4]", torch=torch.sin)
api("sinh", "f32[3,4]", torch=tensors.sinh)
api("sqrt", "f32[3,4]", inputs={"x": m.POSITIVE}, torch=torch.sqrt)
api("square", "f32[3,4]", torch=torch.square)
api("sum", "f32[3,4]", axis="f32[3,4], axis=1, keepdim=True", inputs={"x": None, "axis": m.axes})
api("tan", "f32[3,4]", torch=torch.tan)
api("tanh", "f32[3,4]", torch=torch.tanh)
api("add", "f32[3,4], f32[3,4]", torch=torch.add)
api("subtract", "f32[3,4], f32[3,4]", torch=torch.subtract)
api("multiply", "f32[3,4], f32[3,4]", torch=torch.multiply)
api("divide", "f32[3,4], f32[3,4]", inputs={"x": None, "y": m.nonzero})
api("is_same_shape", "f32[3,4], f32[3,4]")
api("mask_as", "f32[3,4], f32[3,4]")
api("pow", "f32[3,4], 2.0", inputs={"x": m.POSITIVE, "y": m.between(1, 3)})
api("cast", 'f32[3,4], index_dtype="int32", value_dtype="float64"', inputs={"x": m.between(0, 4)})
api("reshape", "f32[3,4], [2,6]", inputs={"x": None, "shape": m.factors_of(m.size("x"))}, torch=tensors.reshape)
api("transpose", "f32[3,4], [1,0]", torch=torch.permute)
api(
    "slice",
    "f32[3,4], [1], [1], [3]",
    inputs={"x": None, "axes": m.axes, "starts": m.zeros, "ends": m.between(2, 4), "strides": m.between(1, 2)},
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)
api("matmul", "f32[3,4], f32[4,2]", allows=[allow.NEEDS_FINITE], torch=tensors.matmul)
api("mv", "f32[3,4], f32[4]", allows=[allow.NEEDS_FINITE], torch=torch.mv)
api("addmm", "f32[3,2], f32[3,4], f32[4,2]", allows=[allow.NEEDS_FINITE], torch=torch.addmm)
api("masked_matmul", "f32[3,2], f32[2,4], f32[3,4]")
api("pca_lowrank", "f64[4,3], q=3", allows=[allow.signs({"out[0]": allow.COLUMNS, "out[2]": allow.COLUMNS})])
api(
    "sparse_coo_tensor",
    "i64[2,3]{0,1,2,1,0,3}, f32[3], [3,4]",
    torch=lambda indices, values, shape: torch.sparse_coo_tensor(
        indices, values, shape, check_invariants=True
    ).to_dense(),
)
api("sparse_csr_tensor", "i64[4]{0,1,1,3}, i64[3]{1,0,3}, f32[3], [3,4]")
