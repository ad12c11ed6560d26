"""`paddle.geometric`."""

import functools

from .. import makers as m
from ..record import Namespace
from ..torch_adapters import tensors

api = Namespace("paddle.geometric")

api(
    "segment_max",
    "f32[5,2], i32[5]",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "max"),
)
api(
    "segment_mean",
    "f32[5,2], i32[5]",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "mean"),
)
api(
    "segment_min",
    "f32[5,2], i32[5]",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "min"),
)
api(
    "segment_sum",
    "f32[5,2], i32[5]",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "sum"),
)
api(
    "send_u_recv",
    "f32[4,2], i64[6], i64[6]",
    mean='f32[4,2], i64[6], i64[6], "mean"',
    max='f32[4,2], i64[6], i64[6], "max", out_size=5',
    inputs={
        "x": m.distinct,
        "src_index": m.ROW_OF_X,
        "dst_index": m.below(m.receivers),
        "reduce_op": None,
        "out_size": m.exactly(m.dim("x")),
    },
    torch=lambda x, source, to, reduce_op, out_size: tensors.send(reduce_op, x[source], to, out_size, len(x)),
)
api(
    "send_ue_recv",
    "f32[4,2], f32[6,2], i64[6], i64[6]",
    multiply_mean='f32[4,2], f32[6,1], i64[6], i64[6], "mul", "mean"',
    divide_max='f32[4,2], f32[6,2], i64[6], i64[6], "div", "max"',
    inputs={
        "x": None,
        "y": m.nonzero,
        "src_index": m.ROW_OF_X,
        "dst_index": m.below(m.receivers),
        "message_op": None,
        "reduce_op": None,
        "out_size": m.exactly(m.dim("x")),
    },
    torch=lambda x, y, source, to, message_op, reduce_op, out_size: tensors.send(
        reduce_op, tensors.message(message_op, x[source], y), to, out_size, len(x)
    ),
)
api(
    "send_uv",
    "f32[4,2], f32[4,2], i64[6], i64[6]",
    multiply='f32[4,2], f32[4,1], i64[6], i64[6], "mul"',
    inputs={"x": None, "y": m.nonzero, "src_index": m.ROW_OF_X, "dst_index": m.below(m.dim("y"))},
    torch=lambda x, y, source, to, message_op: tensors.message(message_op, x[source], y[to]),
)
api(
    "reindex_graph",
    "i64[3], i64[6], i32[3]",
    inputs={"x": m.distinct, "neighbors": None, "count": m.parts_of(m.size("neighbors"))},
)
api("reindex_heter_graph", "i64[2]{0,1}, [i64[3]{4,1,5}, i64[2]{5,7}], [i32[2]{2,1}, i32[2]{1,1}]")
api(
    "sample_neighbors",
    "i64[8], i64[5], i64[3]",
    edge_ids="i64[8], i64[5], i64[3], 8, eids=i64[8], return_eids=True",
    inputs={
        "row": m.NODE,
        "colptr": m.offsets(m.size("row")),
        "input_nodes": m.NODE,
        "sample_size": None,
        "eids": m.in_order,
        "return_eids": None,
        "perm_buffer": m.in_order,
    },
)
api(
    "weighted_sample_neighbors",
    "i64[8], i64[5], f32[8], i64[3]",
    inputs={"row": m.NODE, "colptr": m.offsets(m.size("row")), "edge_weight": m.POSITIVE, "input_nodes": m.NODE},
)
