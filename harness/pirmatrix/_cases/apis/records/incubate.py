"""`paddle.incubate`. Its functions for graphs are the older ones of `paddle.geometric`, with code of their own."""

from typing import Any

import scipy

from .. import makers as m
from ..formulas import reduced
from ..record import Namespace
from . import geometric

api = Namespace("paddle.incubate")

api(
    "softmax_mask_fuse",
    numpy=lambda x, mask: scipy.special.softmax(x + mask, -1),
    torch=lambda x, mask: (x + mask.detach()).softmax(-1),
)


def identity_loss(x: Any, reduction: int | str = "none") -> Any:
    return reduced(x, reduction if isinstance(reduction, str) else ("sum", "mean", "none")[reduction])


api(
    "identity_loss",
    "f32[2,3]",
    sum='f32[2,3], "sum"',
    mean='f32[2,3], reduction="mean"',
    numbered="f32[2,3], 1",
    numpy=identity_loss,
)
geometric.add_segments(api)
api(
    "graph_send_recv",
    "f32[4,2], i64[6], i64[6]",
    mean='f32[4,2], i64[6], i64[6], "mean"',
    max='f32[4,2], i64[6], i64[6], "max", out_size=5',
    min='f32[4,2], i32[6], i32[6], "min"',
    tensor_size='f32[4,2], i64[6], i64[6], "sum", i32[1]',
    repeated_edge='f32[2], i64[3]{0,0,1}, i64[3]{1,1,0}, "max"',
    inputs={"x": m.distinct, **geometric.EDGES, "pool_type": None, **geometric.OUT_SIZE},
    allows=[geometric.NODES],
    numpy=lambda x, source, to, pool_type="sum", out_size=None: geometric.send_u_recv(
        x, source, to, pool_type, out_size
    ),
)
api(
    "graph_reindex",
    "i64[3], i64[6], i32[3]",
    inputs=geometric.NEIGHBORS,
    allows=[geometric.OFFSETS],
    inert=geometric.BUFFERS | {"flag_buffer_hashtable": "It tells a GPU to use the buffers"},
    numpy=geometric.reindex,
)
api(
    "graph_sample_neighbors",
    "i64[8], i64[5], i64[3]",
    edge_ids="i64[8], i64[5], i64[3], eids=i64[8], sample_size=8, return_eids=True",
    # Each node's edges come from one neighbour, so that any sample of them is the same.
    fewer="i64[5]{1,1,1,0,0}, i64[3]{0,3,5}, i64[2]{1,0}, sample_size=1",
    inputs={**geometric.GRAPH, "input_nodes": m.NODE, "eids": m.in_order, "perm_buffer": m.in_order},
    allows=[geometric.OFFSETS],
    inert=geometric.PERMUTATION | {"flag_perm_buffer": "It tells a GPU to use the buffer"},
    numpy=geometric.neighbors_of,
)
api(
    "graph_khop_sampler",
    "i64[8], i64[5], i64[2], [2,2]",
    edge_ids="i64[8], i64[5], i64[2], [2], sorted_eids=i64[8], return_eids=True",
    inputs={**geometric.GRAPH, "input_nodes": m.NODE, "sample_sizes": None, "sorted_eids": m.in_order},
    allows=[geometric.OFFSETS],
)
