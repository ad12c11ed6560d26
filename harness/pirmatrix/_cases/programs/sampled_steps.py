"""Steps that are sample calls of the catalogue, fitted to the values that a program has."""

import functools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._data import dtypes, tree
from ..._data.case import Allowed
from ..._data.text import Verbatim
from ..apis.lookup import all_records
from ..apis.record import Record
from ..call_syntax import Call, TensorSpec, parse
from ..calls.inputs import make_inputs
from ..catalogue.entries import catalogue_jobs
from ..catalogue.functions import SampleCall
from .draft import Draft, Operand

_NAMESPACES = ("paddle", "paddle.nn.functional")
_FIRST_PARAMETERS = frozenset({"x", "data", "input"})  # an API that gives this no gradient would cut a program's
# What models are made of, and what passes look for. Any finite value that is clear of a kink suits them.
_COMMON = (
    "add subtract multiply divide maximum matmul scale clip exp tanh sqrt square abs sum mean max cumsum concat stack "
    "split squeeze unsqueeze flatten tile where relu gelu silu sigmoid softmax log_softmax layer_norm linear conv2d "
    "avg_pool2d cross_entropy"
)


def add_common_call(draft: Draft) -> None:
    _add(draft, draft.choice([name for name in _samples() if _is_common(name)]))


def add_any_call(draft: Draft) -> None:
    _add(draft, draft.choice(list(_samples())))


def _is_common(api: str) -> bool:
    return api.rpartition(".")[2] in _COMMON.split()


@functools.cache
def _samples() -> dict[str, list[Call]]:
    """By API, those that are plain functions of float32 tensors."""
    found = {}
    for name, record in sorted(all_records().items()):
        if name.rpartition(".")[0] in _NAMESPACES and _is_plain_function(record):
            calls = [parse(job.maker.line) for job in catalogue_jobs(name) if isinstance(job.maker, SampleCall)]
            found[name] = list(filter(_is_plain_call, calls))
    return {name: calls for name, calls in found.items() if calls}


def _is_plain_function(record: Record) -> bool:
    is_free = replace(record.allowed, tied_indices=False, constant=(), needs_finite=False) == Allowed()
    is_free = is_free and _FIRST_PARAMETERS.isdisjoint(record.allowed.constant)
    return bool(record.numpy) and not record.usage and not record.name.endswith("_") and is_free


def _is_plain_call(call: Call) -> bool:
    def is_plain(leaf: Any) -> bool:
        if type(leaf) is TensorSpec:
            return leaf.dtype in ("float32", "int64", "bool")
        if isinstance(leaf, float):
            return math.isfinite(leaf)
        return leaf is None or (isinstance(leaf, int | str) and leaf not in dtypes.NAMES)

    leaves = [leaf for _, leaf in tree.leaves(call.arguments, "")]
    has_floats = any(it.dtype == "float32" for it in call.tensors)
    return has_floats and all(map(is_plain, leaves)) and "inplace" not in call.keywords


def _add(draft: Draft, api: str) -> None:
    record, call = all_records()[api], draft.choice(_samples()[api])
    specs = {
        path: leaf
        for name, value in call.arguments.items()
        for path, leaf in tree.leaves(value, name)
        if isinstance(leaf, TensorSpec)
    }
    free = [path for path, spec in specs.items() if spec.dtype != "int64" and _takes_any_value(record, call, path)]
    floats = [path for path in free if specs[path].dtype == "float32"]
    if not floats or _differs_by_design(call):
        return
    anchor = draft.choice(floats)
    chosen = draft.value(lambda it: dtypes.is_inexact(it) and _resized(call, specs, anchor, it.shape) is not None)
    operands: dict[str, Operand] = {}
    if chosen is not None:
        shapes, dtype = _resized(call, specs, anchor, draft.values[chosen].shape) or {}, draft.values[chosen].dtype.name
        specs = {path: TensorSpec(shapes[path], it.dtype.replace("float32", dtype)) for path, it in specs.items()}
        operands[anchor] = chosen
    elif draft.rng.random() < 0.7:  # otherwise it starts a chain of its own
        return
    for path in free:
        found = draft.value(functools.partial(_fits, specs[path])) if draft.rng.random() < 0.7 else None
        if found is not None:
            operands.setdefault(path, found)
    call = _with(call, specs)
    operands = {**tree.arrays(make_inputs(call, draft.rng)), **operands}

    def computed(*arrays: Any) -> Any:
        assert record.numpy is not None
        given = _with(call, dict(zip(operands, arrays, strict=True)))
        return record.numpy(*given.positional, **given.keywords)

    written = _with(call, {path: Verbatim(f"{{{place}}}") for place, path in enumerate(operands)})
    arguments = [*map(repr, written.positional), *(f"{name}={it!r}" for name, it in written.keywords.items())]
    constants = [place for place, path in enumerate(operands) if _may_be_constant(record, path)]
    draft.add(call.name, f"{api}({', '.join(arguments)})", list(operands.values()), computed, constants=constants)


def _differs_by_design(call: Call) -> bool:
    """Saving takes dropout out of training, and a graph has no views through which a write could go."""
    is_training = ("dropout" in call.name or call.name == "rrelu") and call.keywords.get("training") is not False
    return is_training or call.name == "increment" or (call.name == "assign" and len(call.tensors) > 1)


def _fits(spec: TensorSpec, value: np.ndarray[Any, Any]) -> bool:
    return (value.shape, value.dtype.name) == (spec.shape, spec.dtype)


def _takes_any_value(record: Record, call: Call, path: str) -> bool:
    """Otherwise it has a domain, and gets a new input that its record makes."""
    makers = dict(zip(list(call.arguments)[: len(call.positional)], record.inputs.values(), strict=False))
    has_no_domain = _is_common(record.name) or (makers | dict(record.inputs)).get(path.partition("[")[0]) is None
    return has_no_domain and not _may_be_constant(record, path)


def _may_be_constant(record: Record, path: str) -> bool:
    """Only the installed Paddle knows which parameter has which place, so any but the first may be."""
    return bool(record.allowed.constant) and path.partition("[")[0] != "arg0"


def _resized(
    call: Call, specs: Mapping[str, TensorSpec], anchor: str, shape: tuple[int, ...]
) -> dict[str, tuple[int, ...]] | None:
    """The shapes in which the call has this one at `anchor`: sizes that are equal in the sample stay equal."""
    own = specs[anchor].shape
    if len(call.arguments) == len(specs) and _is_common(call.api) and len({it.shape for it in specs.values()}) == 1:
        return dict.fromkeys(specs, shape) if shape else None
    sizes = dict(zip(own, shape, strict=False))
    if len(own) != len(shape) or tuple(sizes[it] for it in own) != shape:
        return None
    # Another number of the call may have to fit a size.
    numbers = (it for name, value in call.arguments.items() if "axis" not in name for _, it in tree.leaves(value, ""))
    if own != shape and (sizes.get(1, 1) != 1 or any(type(it) is int for it in numbers)):
        return None
    return {path: tuple(sizes.get(size, size) for size in it.shape) for path, it in specs.items()}


def _with(call: Call, leaves: Mapping[str, Any]) -> Call:
    arguments = tree.substitute(call.arguments, leaves)
    positional = tuple(arguments.values())[: len(call.positional)]
    return Call(call.api, positional, {name: arguments[name] for name in call.keywords})
