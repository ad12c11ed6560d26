"""`paddle`: making tensors."""

from ... import allowances as allow
from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "zeros",
    "[2,3]",
    tensor_shape='i32[2], "int64"',
    inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE},
    torch=lambda shape, dtype: torch.zeros(shape, dtype=dtype),
)
api(
    "ones",
    "[2,3]",
    tensor_shape='i32[2], "int64"',
    inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE},
    torch=lambda shape, dtype: torch.ones(shape, dtype=dtype),
)
api("empty", "[2,3]", inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE}, allows=[allow.UNSET])
api("rand", "[2,3]", inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE})
api("randn", "[2,3]", inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE})
api("standard_normal", "[2,3]", inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE})
api(
    "uniform",
    "[2,3]",
    seed="[2,3], min=-2.0, max=3.0, seed=7",
    inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE},
)
api(
    "full",
    "[2,3], 1.5",
    tensor_value='[2,3], f32[1], "float32"',
    inputs={"shape": m.small, "dtype": None, "min": m.zeros, "max": m.ONE},
    torch=tensors.full,
)
api("zeros_like", "f32[2,3]", torch=torch.zeros_like)
api("ones_like", "f32[2,3]", torch=torch.ones_like)
api("empty_like", "f32[2,3]", allows=[allow.UNSET])
api("rand_like", "f32[2,3]")
api("randn_like", "f32[2,3]")
api(
    "full_like",
    "f32[2,3], 1.5",
    dtype='f32[2,3], 2, "int32"',
    torch=lambda x, value, dtype: torch.full_like(x, tensors.number(value), dtype=dtype),
)
api(
    "arange",
    "1, 7, 2",
    floats='0.5, 2.0, 0.25, dtype="float32"',
    tensors="i64[], i64[], i64[]",
    inputs={"start": m.between(1, 2), "end": m.between(5, 9), "step": m.between(0.5, 2)},
    torch=tensors.arange,
)
api("range", "1, 7, 2", inputs={"start": m.between(1, 2), "end": m.between(5, 9), "step": m.between(0.5, 2)})
api(
    "linspace",
    "0.0, 2.0, 5",
    tensors="f32[1], f32[1], i32[1]",
    inputs={"start": None, "stop": None, "num": m.between(3, 9), "base": m.between(2, 3)},
    torch=lambda start, stop, num, dtype: torch.linspace(tensors.number(start), tensors.number(stop), num, dtype=dtype),
)
api(
    "logspace",
    "0.0, 2.0, 5",
    inputs={"start": None, "stop": None, "num": m.between(3, 9), "base": m.between(2, 3)},
    torch=lambda start, stop, num, base, dtype: torch.logspace(
        tensors.number(start), tensors.number(stop), num, tensors.number(base), dtype=dtype
    ),
)
api(
    "eye",
    "3, 4",
    torch=lambda rows, num_columns, dtype: torch.eye(rows, rows if num_columns is None else num_columns, dtype=dtype),
)
api("tril_indices", "3, 4, 1")
api("triu_indices", "3, 4, 1")
api("is_complex", torch=torch.is_complex)
api("is_floating_point", torch=torch.is_floating_point)
