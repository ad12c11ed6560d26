"""`paddle`: indexing."""

from ... import makers as m
from ...record import Namespace
from ...torch_adapters import tensors, torch

api = Namespace("paddle")

api(
    "gather",
    "f32[4,3], i64[5]",
    axis="f32[4,3], i32[2], axis=1",
    scalar_index="f32[4,3], i64[]",
    inputs={"x": None, "index": m.below(m.ALONG_X), "axis": m.axes},
    torch=tensors.gather,  # it is PyTorch's index_select
)
api(
    "index_select",
    "f32[4,3], i64[5]",
    axis="f32[4,3], i32[2], axis=1",
    inputs={"x": None, "index": m.below(m.ALONG_X), "axis": m.axes},
    torch=lambda x, index, axis: x.index_select(axis, index),
)
api(
    "gather_nd",
    "f32[3,4,2], i64[3,2]",
    inputs={"x": None, "index": m.coordinates("x")},
    torch=lambda x, index: x[index.long().unbind(-1)],
)
api(
    "index_sample",
    "f32[2,4], i64[2,3]",
    inputs={"x": None, "index": m.below(m.dim("x", 1))},
    torch=lambda x, index: x.gather(1, index.long()),
)
api(
    "take",
    "f32[2,3], i64[4]",
    wrap='f32[2,3], i64[3]{-8,2,9}, mode="wrap"',
    clip='f32[2,3], i64[3]{-8,2,9}, mode="clip"',
    inputs={"x": None, "index": m.below(m.size("x"))},
    torch=tensors.take,
)
api(
    "take_along_axis",
    "f32[3,4], i64[3,2], 1",
    broadcast="f32[3,4], i64[1,2], 1",
    aliases="take_along_dim",
    inputs={"x": None, "index": m.below(m.ALONG_X), "axis": m.axes},
    torch=tensors.take_along_axis,
)
api(
    "put_along_axis",
    "f32[3,4], i64[3,2], f32[3,2], 1",
    add='f32[3,4], i64[3,2], f32[3,2], 1, reduce="add"',
    multiply='f32[3,4], i64[3,2], f32[3,2], 1, reduce="mul"',
    mean='f32[3,4], i64[3,2], f32[3,2], 1, reduce="mean"',
    amax='f32[3,4], i64[3,2], f32[3,2], 1, reduce="amax", include_self=False',
    inputs={"x": None, "index": m.unique_below(m.ALONG_X, "axis"), "values": None, "axis": m.axes},
    torch=tensors.put_along_axis,
)
api(
    "scatter",
    "f32[4,3], i64[2], f32[2,3]",
    accumulate="f32[4,3], i64[2], f32[2,3], overwrite=False",
    inputs={"x": None, "index": m.unique_below(m.ALONG_X, "axis"), "values": None, "axis": m.axes},
    torch=tensors.scatter,  # Paddle writes whole rows, and clears them before it adds
)
api("scatter_add", "f32[3,4], 1, i64[3,2], f32[3,2]", inputs={"x": None, "index": m.below(m.ALONG_X), "axis": m.axes})
api(
    "scatter_reduce",
    'f32[3,4], 1, i64[3,2], f32[3,2], "sum"',
    inputs={"x": None, "index": m.below(m.ALONG_X), "axis": m.axes},
)
api(
    "scatter_nd",
    "i64[3,1], f32[3,2], [4,2]",
    inputs={"index": m.coordinates("shape"), "updates": None, "shape": m.small},
    torch=lambda index, updates, shape: tensors.scatter_nd_add(updates.new_zeros(shape), index, updates),
)
api(
    "scatter_nd_add",
    "f32[4,2], i64[3,1], f32[3,2]",
    inputs={"x": None, "index": m.coordinates("x")},
    torch=tensors.scatter_nd_add,
)
api(
    "index_add",
    "f32[3,4], i64[2], 1, f32[3,2]",
    inputs={"x": None, "index": m.unique_below(m.ALONG_X), "axis": m.axes},
    torch=lambda x, index, axis, value: x.index_add(axis, index, value),
)
api(
    "index_fill",
    "f32[3,4], i64[2], 1, 0.5",
    inputs={"x": None, "index": m.unique_below(m.ALONG_X), "axis": m.axes},
    torch=lambda x, index, axis, value: x.index_fill(axis, index.long(), value),
)
api(
    "index_put",
    "f32[3,4], (i64[2], i64[2]), f32[2]",
    accumulate="f32[3,4], (i64[2], i64[2]), f32[2], accumulate=True",
    mask="f32[3,4], (bool[3,4],), f32[1]",
    inputs={"x": None, "indices": m.subscript, "value": None},
    torch=tensors.index_put,
)
api(
    "masked_fill",
    "f32[3,4], bool[3,4], 0.5",
    tensor_value="f32[3,4], bool[4], f32[]",
    torch=lambda x, mask, value: torch.where(mask.bool(), tensors.like(value, x), x),
)
api(
    "masked_scatter",
    "f32[3,4], bool[3,4], f32[12]",
    inputs={"x": None, "mask": m.mask_for_values, "value": None},
    torch=torch.masked_scatter,
)
api("masked_select", "f32[3,4], bool[3,4]", torch=torch.masked_select)
api(
    "multiplex",
    "[f32[3,2], f32[3,2]], i32[3,1]",
    inputs={"inputs": None, "index": m.below(m.length("inputs"))},
    torch=lambda inputs, index: torch.stack(inputs)[index.flatten(), torch.arange(len(index))],
)
api("shard_index", "i64[6,1], 8, 2, 1", inputs={"x": m.below(m.given("index_num")), "index_num": None})
api(
    "slice",
    "f32[3,4], [0,1], [1,0], [3,-1]",
    tensor_bounds="f32[4,4], [0,1], i32[2], i32[2]",
    inputs={"x": None, "axes": m.axes, "starts": m.zeros, "ends": m.between(2, 4), "strides": m.between(1, 2)},
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)
api(
    "strided_slice",
    "f32[3,6], [1], [0], [6], [2]",
    backwards="f32[3,6], [1], [5], [0], [-2]",
    inputs={"x": None, "axes": m.axes, "starts": m.zeros, "ends": m.between(2, 4), "strides": m.between(1, 2)},
    torch=lambda x, *bounds: x[tensors.window(x, *bounds)],
)
api("narrow", "f32[3,4], 1, 1, 2")
api("crop", "f32[3,4], [2,2], [1,1]", inputs={"x": None, "shape": m.cropped, "offsets": m.zeros}, torch=tensors.crop)
api("select_scatter", "f32[3,4], f32[3], 1, 2", torch=torch.select_scatter)
api(
    "slice_scatter",
    "f32[3,6], f32[3,2], [1], [1], [5], [2]",
    torch=lambda x, value, *bounds: tensors.assigned(x, tensors.window(x, *bounds), value),
)
