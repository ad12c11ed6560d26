"""`paddle.geometric`."""

import functools
from typing import Any

import numpy as np

from .. import allowances as allow
from .. import makers as m
from ..counterparts import only_if
from ..record import Namespace
from ..torch_adapters import tensors

api = Namespace("paddle.geometric")


def pooled(how: str, rows: Any, ids: Any, count: int) -> Any:
    """A group with no rows is zero."""
    only_if(how.lower() != "mean" or rows.dtype.kind == "f", "a mean of integers, which may round either way")
    result = np.zeros((count, *rows.shape[1:]), rows.dtype)
    for group in np.unique(ids):
        result[group] = getattr(np, how.lower())(rows[ids.ravel() == group], 0)
    return result


def segment(how: str, data: Any, ids: Any) -> Any:
    return pooled(how, data, ids, ids.max() + 1)


def add_segments(namespace: Namespace) -> None:
    for how in ("max", "mean", "min", "sum"):
        namespace(
            f"segment_{how}",
            "f32[5,2], i32[5]",
            empty_segments="f32[4], i64[4]{1,1,3,3}",
            inputs={"x": m.distinct, "segment_ids": m.segment_ids},
            numpy=functools.partial(segment, how),
            torch=functools.partial(tensors.segment, how),
        )


add_segments(api)


def received(how: str, messages: Any, dst_index: Any, out_size: Any, nodes: int) -> Any:
    return pooled(how, messages, dst_index, max(np.ravel(out_size or 0)[0], 0) or nodes)


def send_u_recv(x: Any, src_index: Any, dst_index: Any, reduce_op: str = "sum", out_size: Any = None) -> Any:
    return received(reduce_op, x[src_index.ravel()], dst_index, out_size, len(x))


EDGES = {"src_index": m.ROW_OF_X, "dst_index": m.below(m.receivers)}
NODES = allow.because("Its edges must name nodes that there are", linked_sizes=True)
OUT_SIZE = {"out_size": m.exactly(m.dim("x"))}

api(
    "send_u_recv",
    "f32[4,2], i64[6], i64[6]",
    mean='f32[4,2], i64[6], i64[6], "mean"',
    max='f32[4,2], i64[6], i64[6], "max", out_size=5',
    min='f32[4,2], i32[6], i32[6], "min"',
    tensor_size='f32[4,2], i64[6], i64[6], "sum", i32[1]',
    repeated_edge='f32[2], i64[3]{0,0,1}, i64[3]{1,1,0}, "max"',
    inputs={"x": m.distinct, **EDGES, "reduce_op": None, **OUT_SIZE},
    allows=[NODES],
    numpy=send_u_recv,
    torch=lambda x, source, to, reduce_op, out_size: tensors.send(reduce_op, x[source], to, out_size, len(x)),
)


def message(how: str, x: Any, y: Any) -> Any:
    """The first axis counts edges, and the others broadcast."""
    only_if(how != "div" or (x.dtype.kind == "f" and y.all()), "a quotient of integers, or by zero")
    x, y = (np.expand_dims(it, tuple(range(1, 1 + max(x.ndim, y.ndim) - it.ndim))) for it in (x, y))
    return getattr(np, {"sub": "subtract", "mul": "multiply", "div": "divide"}.get(how, how))(x, y)


api(
    "send_ue_recv",
    "f32[4,2], f32[6,2], i64[6], i64[6]",
    multiply_mean='f32[4,2], f32[6,1], i64[6], i64[6], "mul", "mean"',
    divide_max='f32[4,2], f32[6,2], i64[6], i64[6], "div", "max"',
    subtract_min='f32[4,1], f32[6,2], i32[6], i32[6], "sub", "min", out_size=5',
    inputs={"x": None, "y": m.nonzero, **EDGES, "message_op": None, "reduce_op": None, **OUT_SIZE},
    allows=[NODES],
    numpy=lambda x, y, source, to, message_op="add", reduce_op="sum", out_size=None: received(
        reduce_op, message(message_op, x[source.ravel()], y), to, out_size, len(x)
    ),
    torch=lambda x, y, source, to, message_op, reduce_op, out_size: tensors.send(
        reduce_op, tensors.message(message_op, x[source], y), to, out_size, len(x)
    ),
)
api(
    "send_uv",
    "f32[4,2], f32[4,2], i64[6], i64[6]",
    multiply='f32[4,2], f32[4,1], i64[6], i64[6], "mul"',
    subtract='f32[4,1], f32[4,2], i32[6], i32[6], message_op="sub"',
    divide='f32[4,2], f32[4,2], i64[6], i64[6], "div"',
    inputs={"x": None, "y": m.nonzero, "src_index": m.ROW_OF_X, "dst_index": m.below(m.dim("y"))},
    allows=[NODES],
    numpy=lambda x, y, source, to, message_op="add": message(message_op, x[source.ravel()], y[to.ravel()]),
    torch=lambda x, y, source, to, message_op: tensors.message(message_op, x[source], y[to]),
)


def reindex(x: Any, neighbors: Any, count: Any, value_buffer: Any = None, index_buffer: Any = None) -> Any:
    """Nodes are numbered as they first appear. `neighbors` and `count` are those of one graph, or lists for several."""
    sources, counts = np.hstack(neighbors).tolist(), np.hstack(count)
    only_if(len(set(x.tolist())) == len(x) and counts.sum() == len(sources), "repeated nodes or wrong counts")
    numbers = {node: number for number, node in enumerate(dict.fromkeys([*x.tolist(), *sources]))}
    targets = np.repeat(np.arange(len(counts)) % len(x), counts)
    return [np.array(it, x.dtype) for it in ([numbers[node] for node in sources], targets, list(numbers))]


NEIGHBORS = {"x": m.distinct, "neighbors": None, "count": m.parts_of(m.size("neighbors"))}
OFFSETS = allow.because("Its counts or offsets must fit the number of edges", linked_sizes=True)
BUFFERS = dict.fromkeys(("value_buffer", "index_buffer"), "It is room for a GPU's hash table")

api("reindex_graph", "i64[3], i64[6], i32[3]", inputs=NEIGHBORS, allows=[OFFSETS], inert=BUFFERS, numpy=reindex)
api(
    "reindex_heter_graph",
    "i64[2]{0,1}, [i64[3]{4,1,5}, i64[2]{5,7}], [i32[2]{2,1}, i32[2]{1,1}]",
    allows=[OFFSETS],
    inert=BUFFERS,
    numpy=reindex,
)


def neighbors_of(
    row: Any, colptr: Any, nodes: Any, sample_size: int = -1, eids: Any = None, return_eids: bool = False
) -> Any:
    edges = [np.arange(*colptr.ravel()[node : node + 2]) for node in nodes.ravel()]
    for it in edges:
        is_alike = not return_eids and len(np.unique(row[it])) == 1
        only_if(is_alike or not 0 <= sample_size < len(it), "a random sample")
    edges = [it[: sample_size if sample_size >= 0 else None] for it in edges]
    counts, chosen = np.array([len(it) for it in edges], np.int32), np.concatenate(edges)
    return [row.ravel()[chosen], counts, *([eids.ravel()[chosen]] if return_eids else [])]


GRAPH = {"row": m.NODE, "colptr": m.offsets(m.size("row"))}
SAMPLE = {"input_nodes": m.NODE, "sample_size": None, "eids": m.in_order, "return_eids": None}
PERMUTATION = {"perm_buffer": "It is room for a GPU's shuffle"}

api(
    "sample_neighbors",
    "i64[8], i64[5], i64[3]",
    edge_ids="i64[8], i64[5], i64[3], 8, eids=i64[8], return_eids=True",
    # Each node's edges come from one neighbour, so that any sample of them is the same.
    fewer="i64[5]{1,1,1,0,0}, i64[3]{0,3,5}, i64[2]{1,0}, 1",
    inputs={**GRAPH, **SAMPLE, "perm_buffer": m.in_order},
    allows=[OFFSETS],
    inert=PERMUTATION,
    numpy=neighbors_of,
)
api(
    "weighted_sample_neighbors",
    "i64[8], i64[5], f32[8], i64[3]",
    edge_ids="i64[8], i64[5], f32[8], i64[3], 8, eids=i64[8], return_eids=True",
    fewer="i64[5]{1,1,1,0,0}, i64[3]{0,3,5}, f32[5], i64[2]{1,0}, 1",
    inputs={**GRAPH, "edge_weight": m.POSITIVE, **SAMPLE},
    allows=[OFFSETS],
    numpy=lambda row, colptr, weight, nodes, sample_size=-1, eids=None, return_eids=False: neighbors_of(
        row, colptr, nodes, sample_size, eids, return_eids
    ),
)
