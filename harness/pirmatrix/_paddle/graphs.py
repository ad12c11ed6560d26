"""Reading a built program as plain data, for a dry run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .._data import dtypes
from .._data.trials import ABSENT, MADE_FROM, Failure, Node, Trial
from . import compat
from .modes import Request
from .modes._static import Graph

_COTANGENT = "d("
_FEEDS = ("pd_op.data", "pd_op.feed")
_CONSTANTS = ("pd_op.full", "pd_op.full_int_array")
_UNTELLING = ("place", "reduce_all")  # the executor picks the one, and kernels work out the other from the axes
_HOST_OPS = (*_FEEDS, *_CONSTANTS, "pd_op.fetch")


def feed_labels(graph: Graph, request: Request, trial: Trial) -> dict[str, str]:
    """The user's name for each fed value. The inputs are fed first, then the cotangents in use."""
    values = {id(tensor): value for tensor, value in graph.fetches}
    outputs = {path: values[id(tensor)] for path, tensor in trial.outputs.items() if id(tensor) in values}
    used = [path for path in request.cotangents if path in outputs and not outputs[path].stop_gradient]
    labels = [*graph.inputs, *(f"{_COTANGENT}{path})" for path in used)]
    return {name: name for name in graph.feed} | dict(zip(graph.feed, labels, strict=False))


def legacy_nodes(program: Any) -> list[Node]:
    """Names and dtypes only: a legacy program is compared after translation."""
    block = program.global_block()
    nodes = []
    for op in block.ops:
        inputs = {slot: op.input(slot) for slot in compat.legacy_input_slots(op)}
        typed = [(slot, compat.legacy_dtype(block, name)) for slot, names in inputs.items() for name in names]
        nodes.append(Node(op.type, _kernel_dtype(typed)))
    return nodes


def translated_nodes(program: Any, labels: Mapping[str, str]) -> list[Node] | Failure:
    try:
        translated = compat.translate(program, list(labels))
    except Exception as error:
        return Failure(type(error).__name__, str(error))
    return pir_nodes(translated, labels)


def pir_nodes(program: Any, labels: Mapping[str, str]) -> list[Node]:
    """The operators that compute. `labels` says what to call each fed value."""
    reader, nodes = _Reader(labels), []
    for op in program.global_block().ops:
        reader.trace(op)
        if op.name().startswith("pd_op.") and op.name() not in _HOST_OPS:
            nodes.append(reader.node(op))
    return nodes


class _Reader:
    """Describes a value by the inputs that it comes from, since each IR numbers its values in its own way."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = labels
        self.sources: dict[Any, frozenset[str]] = {}

    def trace(self, op: Any) -> None:
        if op.name() in _FEEDS:
            name = op.attrs()["name"]
            self.sources[op] = frozenset([self.labels.get(name, name)])
            return
        sources = frozenset[str]().union(*map(self.sources_of, op.operands_source()))
        # Each autograd saves other forward values, so a gradient is known by its cotangents alone.
        self.sources[op] = frozenset(name for name in sources if name.startswith(_COTANGENT)) or sources

    def is_saved_shape(self, value: Any) -> bool:
        """The translator stands in for a legacy op's XShape with an input that nobody feeds."""
        if compat.is_absent_operand(value):
            return False
        op = value.get_defining_op()
        return op.name() in _FEEDS and op.attrs()["name"] not in self.labels

    def sources_of(self, value: Any) -> frozenset[str]:
        if compat.is_absent_operand(value) or _is_filled(producer := value.get_defining_op()):
            return frozenset()
        return self.sources.get(producer, frozenset())

    def describe(self, value: Any) -> str:
        if compat.is_absent_operand(value):
            return ABSENT
        op = value.get_defining_op()
        if op.name() == "builtin.combine":
            return f"[{', '.join(map(self.describe, op.operands_source()))}]" if op.num_operands() else ABSENT
        if op.name() in _CONSTANTS:
            return attribute_text(op.attrs()["value"])
        sources = " and ".join(sorted(self.sources_of(value)))
        if op.name() in _FEEDS:
            return sources
        if not sources:
            return "a constant"
        # The IRs take a list apart with different builtin operators.
        while op.name().startswith("builtin.") and op.num_operands():
            op = op.operand_source(0).get_defining_op()
        return f"{compat.plain_name(op.name())}{MADE_FROM}{sources}"

    def node(self, op: Any) -> Node:
        inputs, attributes, outputs = compat.signature(op)
        operands = dict(zip(inputs, op.operands_source(), strict=False))
        results = {name: value for name, value in zip(outputs, op.results(), strict=False) if name}
        typed = [(name, compat.pir_dtype(item)) for name, value in operands.items() for item in _items(value)]
        return Node(
            compat.plain_name(op.name()),
            _kernel_dtype(typed),
            {name: self.describe(value) for name, value in operands.items() if not self.is_saved_shape(value)},
            {name: attribute_text(value) for name, value in attributes.items() if name not in _UNTELLING},
            {name: _type(value) for name, value in results.items()},
        )


def _is_filled(op: Any) -> bool:
    return op.name() in ("pd_op.full_like", "pd_op.zeros_like")


def _items(value: Any) -> list[Any]:
    if compat.is_absent_operand(value):
        return []
    op = value.get_defining_op()
    return list(op.operands_source()) if op.name() == "builtin.combine" else [value]


def _kernel_dtype(operands: Iterable[tuple[str, str | None]]) -> str | None:
    """Python cannot ask which operand keys a kernel. It is the first float, and in a backward op the cotangent."""
    known = [(name, dtype) for name, dtype in operands if dtype]
    floats = [(name, dtype) for name, dtype in known if dtypes.precision(dtype)]
    cotangents = [(name, dtype) for name, dtype in floats if re.search("(_grad|@GRAD)$", name)]
    others = [(name, dtype) for name, dtype in known if dtype != "bool"]
    return next((dtype for _, dtype in (*cotangents, *floats, *others, *known)), None)


def attribute_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(attribute_text, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"  # a legacy program keeps most floats as float32
    return compat.dtype_name(value) if hasattr(value, "name") else str(value)


def _type(value: Any) -> str:
    dtype = compat.pir_dtype(value)
    return ABSENT if dtype is None or list(value.shape) == [0] else f"{dtype}{list(value.shape)}"
