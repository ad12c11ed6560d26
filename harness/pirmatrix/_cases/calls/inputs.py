"""Arrays for the tensors of a call, of which the line need give only shapes and dtypes."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..._data import dtypes, tree
from ..._data.dtypes import Array
from ..apis.lookup import valid_inputs
from ..apis.makers import Maker, Slot, axes, coin, digits, is_only_a_range, signed, zeros
from ..call_syntax import Call, RangedTensor, StatedTensor, TensorSpec
from .sparse import sparse_operands, thinned

# What a keyword of a call may be called in a record's `inputs`.
_SYNONYMS = {
    **dict.fromkeys(("input", "arr", "logit", "logits", "log_probs", "data", "tensor"), "x"),
    **dict.fromkeys(("other", "exponent"), "y"),
    **dict.fromkeys(("dim", "dims", "axes"), "axis"),
    **dict.fromkeys(("labels", "target"), "label"),
    **dict.fromkeys(("size", "sizes", "shape_or_dtype"), "shape"),
    **dict.fromkeys(("num_or_sections", "chunks"), "sections"),
    "indices": "index",
}


def make_inputs(call: Call, rng: np.random.Generator) -> dict[str, Any]:
    """The call's arguments, with an array that the API should accept in place of each tensor."""
    inputs = _Inputs(call, rng)
    made = {key: inputs.made(key) for key in inputs.given}
    return made | {key: thinned(call, made[key]) for key in sparse_operands(call)}


def _drawn_dtype(tensor: TensorSpec) -> str:
    return "float32" if tensor.dtype in dtypes.FLOAT8 else tensor.dtype


class _Inputs:
    """Each argument is made when first asked for, since an index depends on an axis that may be a tensor too."""

    def __init__(self, call: Call, rng: np.random.Generator) -> None:
        self.rng = rng
        self.rule = valid_inputs(call.api)
        self.given = call.arguments
        order = list(self.rule)
        if order[:2] == ["x", "index"] and isinstance(self.given.get("arg1"), int):
            order = ["x", "axis", "index"]  # PyTorch's order, which Paddle 3.3 takes too
        positions = dict(zip(list(self.given)[: len(call.positional)], order, strict=False))
        self.names = {key: positions.get(key) or self._name(key) for key in self.given}
        self.keys = {name: key for key, name in self.names.items()}
        self.written = {name: self.given[key] for name, key in self.keys.items()}
        self.has_floats = any(dtypes.precision(_drawn_dtype(tensor)) for tensor in call.tensors)
        self.done: dict[str, Any] = {}

    def _name(self, keyword: str) -> str:
        return keyword if keyword in self.rule else _SYNONYMS.get(keyword, keyword)

    def value(self, name: str) -> Any:
        return self.made(self.keys[name]) if name in self.keys else None

    def made(self, key: str) -> Any:
        if key in self.done:
            return self.done[key]
        name, start = self.names[key], 0

        def fill(_: str, leaf: Any) -> Any:
            nonlocal start
            if isinstance(leaf, StatedTensor):
                leaf = np.array(leaf.values, dtypes.numpy_dtype(leaf.dtype)).reshape(leaf.shape)
            elif isinstance(leaf, TensorSpec):
                # Some makers find their place in the call by the spec's identity.
                spec = replace(leaf, dtype=_drawn_dtype(leaf)) if leaf.dtype in dtypes.FLOAT8 else leaf
                slot = Slot(spec, self.rng, name, start, self.written, self.value)
                leaf = self._array(slot).astype(dtypes.numpy_dtype(leaf.dtype), copy=False)
            start += leaf.size if isinstance(leaf, np.ndarray) else 1
            return leaf

        self.done[key] = tree.map_leaves(fill, self.given[key], "")
        return self.done[key]

    def _array(self, slot: Slot) -> Array:
        maker = self.rule.get(slot.name) or (axes if slot.name == "axis" else None)
        has_own_range = isinstance(slot.spec, RangedTensor) and slot.spec.range
        if maker is None or not slot.size or (has_own_range and is_only_a_range(maker)):
            return _filled(slot, self._default(slot))
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("error", np.exceptions.ComplexWarning)
                return _filled(slot, maker)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, np.exceptions.ComplexWarning):
            # The call is malformed, which is for Paddle to say. Zero is the index least likely to be out of bounds.
            return _filled(slot, signed if slot.is_inexact else zeros)

    def _default(self, slot: Slot) -> Maker:
        if isinstance(slot.spec, RangedTensor) and slot.spec.range:
            return _in_range
        if slot.is_inexact:
            return signed
        # Beside floats, an integer tensor is likely to be an index.
        return coin if self.has_floats or slot.spec.dtype == "bool" else digits


def _filled(slot: Slot, maker: Maker) -> Array:
    array = np.empty(slot.shape, dtypes.numpy_dtype(slot.spec.dtype))
    values = np.asarray(maker(slot))
    array[...] = values.reshape(slot.shape) if values.size == slot.size else values
    return array


def _in_range(slot: Slot) -> Array:
    assert isinstance(slot.spec, RangedTensor) and slot.spec.range
    low, high = slot.spec.range
    if not slot.is_inexact:
        return slot.rng.integers(int(low), int(high), slot.shape, slot.spec.dtype, endpoint=True)
    real, imaginary = slot.rng.uniform(low, high, (2, *slot.shape))
    return np.asarray(real + 1j * imaginary if slot.spec.dtype in dtypes.COMPLEX else real)
