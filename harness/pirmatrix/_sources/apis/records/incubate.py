"""`paddle.incubate`."""

import functools

from .. import makers as m
from ..record import Namespace
from ..torch_adapters import tensors

api = Namespace("paddle.incubate")

api("softmax_mask_fuse", torch=lambda x, mask: (x + mask.detach()).softmax(-1))
api(
    "segment_sum",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "sum"),
)
api(
    "segment_mean",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "mean"),
)
api(
    "segment_max",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "max"),
)
api(
    "segment_min",
    inputs={"x": m.distinct, "segment_ids": m.segment_ids},
    torch=functools.partial(tensors.segment, "min"),
)
api(
    "graph_send_recv",
    inputs={
        "x": m.distinct,
        "src_index": m.ROW_OF_X,
        "dst_index": m.below(m.receivers),
        "reduce_op": None,
        "out_size": m.exactly(m.dim("x")),
    },
)
api(
    "graph_sample_neighbors",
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
    "graph_khop_sampler",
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
api("graph_reindex", inputs={"x": m.distinct, "neighbors": None, "count": m.parts_of(m.size("neighbors"))})
