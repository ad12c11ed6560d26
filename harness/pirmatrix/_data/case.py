"""A case: its inputs, its call, and what it is allowed to do. It is a value, and does not say where it came from."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

from . import dtypes, tree
from .dtypes import Array
from .modes import Ir
from .stand_in import StandIn
from .text import listed
from .trials import Variant

MAX_ALONE = 16  # inputs or outputs tried alone, so that a call with hundreds of them stays linear
ONEDNN, ALL_PASSES = "oneDNN", "all passes"  # beside the names of single passes, what the Predictor can do without


@dataclass(frozen=True)
class SavedFiles:
    program: Path
    parameters: Path | None

    @property
    def ir(self) -> Ir:
        return "pir" if self.program.suffix.lower() == ".json" else "legacy"


class Layer(Protocol):
    """The layer that a case calls."""

    layer: Any
    state: dict[str, Any]  # its own parameters and buffers, by the path of the argument that holds their values
    training: bool


@dataclass(frozen=True)
class Allowed:
    """What a call may do and not be at fault."""

    overwrite: tuple[str, ...] = ()  # these arguments
    draw: bool = False  # its reference takes what Paddle drew
    unset: tuple[str, ...] = ()  # the outputs that may hold anything
    unseeded: tuple[str, ...] = ()  # the outputs that it draws without Paddle's seed
    signs: dict[str, int] = field(default_factory=dict)  # a decomposition's factors, each with its vectors' axis
    dynamic_only: bool = False
    surrogate_gradient: bool = False  # where the result is flat, its gradient is that of another, smooth function
    sees_layout: bool = False  # its result may depend on how its inputs lie in memory
    forward_only: bool = False  # it may have gradients, and they are not tried


@dataclass(frozen=True)
class CaseInfo:
    """The plain part of a case, for the process that judges, which runs none of its code."""

    precision: str | None
    fingerprint: str  # of the inputs
    inputs: dict[str, tuple[tuple[int, ...], str]]  # the shape and dtype of each
    input_scale: float
    differentiable: tuple[str, ...]
    has_reference: bool = False
    fused: tuple[str, ...] = ()
    allowed: Allowed = field(default_factory=Allowed)
    is_ordinary: bool = True
    order: int = 1
    is_strided: bool = False
    has_unknown_axis: bool = False
    state: tuple[str, ...] = ()  # the inputs that are a layer's parameters and buffers
    depth: int = 0  # how many of those a model has, as a measure of how far rounding errors add up
    saved_ir: Ir | None = None  # if it is a saved model
    is_made_up: bool = False  # its inputs, for a model that was trained on others


@dataclass(frozen=True)
class Case:
    key: str  # all that is random about it, such as its cotangents, follows from this
    precision: str | None  # the coarsest float dtype among the inputs that it was made with
    arguments: dict[str, Any]
    call: Callable[..., Any]
    reference: Callable[..., Any] | None = None
    grad: tuple[str, ...] = ()
    fused: tuple[str, ...] = ()
    allowed: Allowed = field(default_factory=Allowed)
    stand_ins: tuple[StandIn, ...] = ()
    api: str = ""  # the dotted name of the function, if `arguments` are its own: `arg0`, `arg1` and its keywords
    is_ordinary: bool = True  # nobody chose its values or shapes to be at the edge of what the call takes
    order: int = 1  # 2 if its outputs are gradients
    unknown_axis: int | None = None  # one that programs declare as -1
    strided: Literal["", "inputs", "cotangents"] = ""  # which tensors are not contiguous in dynamic mode
    max_elements: int | None = None  # in its results, if anyone may have written the call
    call_text: Callable[..., str] | None = None  # for a script, in place of the source of `call`
    layer: Layer | None = None
    saved: SavedFiles | None = None  # in place of `call`; the arguments are its inputs
    depth: int = 0
    is_made_up: bool = False
    switched_off: tuple[str, ...] = ()  # in the Predictor

    def with_arrays(self, arrays: Mapping[str, Array]) -> Case:
        """A copy with other inputs at these paths."""
        return replace(self, arguments=tree.substitute(self.arguments, arrays))

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return tree.arrays(self.arguments)

    @cached_property
    def inputs(self) -> dict[str, Array]:
        """The arrays that are not a layer's state."""
        return {path: it for path, it in self.arrays.items() if not (self.layer and path in self.layer.state)}

    @cached_property
    def watched(self) -> list[str]:
        """The arrays that the call might overwrite, which a model's trained parameters are not."""
        return [path for path in self.arrays if path in self.inputs or path in self.allowed.overwrite]

    @cached_property
    def info(self) -> CaseInfo:
        sizes = [np.abs(dtypes.widen(array)) for array in self.inputs.values() if dtypes.is_inexact(array)]
        scale = max((float(np.max(size, initial=0, where=np.isfinite(size))) for size in sizes), default=1.0)
        fingerprint, grad = hashlib.sha256(), set(self.grad)
        for array in self.arrays.values():
            fingerprint.update(array.tobytes())
        return CaseInfo(
            self.precision,
            fingerprint.hexdigest(),
            {path: (array.shape, dtypes.name_of(array)) for path, array in self.arrays.items()},
            min(scale, 1.0),
            tuple(path for path, it in self.arrays.items() if dtypes.is_inexact(it) and tree.argument_of(path) in grad),
            self.reference is not None,
            self.fused,
            self.allowed,
            self.is_ordinary,
            self.order,
            bool(self.strided),
            self.unknown_axis is not None,
            tuple(self.layer.state) if self.layer else (),
            len(self.layer.state) if self.layer else self.depth,
            self.saved.ir if self.saved else None,
            self.is_made_up,
        )

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.key, purpose)

    @property
    def paddle_seed(self) -> int:
        return _paddle_seed(self.key)

    def declared_shape(self, array: Array) -> tuple[int, ...]:
        """The unknown axis is -1 in the inputs that have the first one's rank, and its size there."""
        first, axis = next(iter(self.arrays.values())), self.unknown_axis
        is_state = axis is not None and not any(array is it for it in self.inputs.values())
        if axis is None or is_state or not axis < array.ndim == first.ndim or array.shape[axis] != first.shape[axis]:
            return tuple(array.shape)
        return (*array.shape[:axis], -1, *array.shape[axis + 1 :])

    def cotangent(self, path: str, like: Array) -> Array:
        """Random, so that no gradient cancels, and exact in the case's precision, so that all modes get the same."""
        key = path, like.shape, like.dtype.kind == "c"
        if key not in self._cotangents:
            rng = self.rng(f"cotangent {path}")
            value: Any = rng.normal(size=like.shape)
            value = value + 1j * rng.normal(size=like.shape) if like.dtype.kind == "c" else value
            self._cotangents[key] = dtypes.narrow(np.asarray(value), self.precision or "float32")
        return self._cotangents[key].astype(like.dtype)

    @cached_property
    def _cotangents(self) -> dict[tuple[Any, ...], Array]:
        return {}

    def variants(self, outputs: Sequence[str]) -> list[Variant]:
        """Every input trainable, each input alone, and each of the inexact `outputs` alone."""
        inputs = self.info.differentiable
        if not inputs or not outputs:
            return []
        if self.layer:  # as it is trained, and as it is used inside another model
            given = tuple(path for path in inputs if path in self.inputs)
            parts = {"the parameters": given, "the inputs": tuple(path for path in inputs if path not in self.inputs)}
            frozen_parts = (Variant(paths, label=f"with {name} frozen") for name, paths in parts.items() if paths)
            return list(dict.fromkeys([Variant(inputs), *frozen_parts]))
        groups: dict[str, tuple[str, ...]] = {path: (path,) for path in inputs}
        if len(groups) > MAX_ALONE:
            groups = {name: tuple(p for p in inputs if tree.argument_of(p) == name) for name in self.grad}
        variants = [Variant(inputs)]
        for name, paths in groups.items():
            if paths:
                frozen = [other for other in groups if other != name and groups[other]]
                label = f"with {listed(frozen)} frozen" if len(frozen) <= 3 else f"with only {name} trainable"
                variants.append(Variant(paths, label=label))
        spread = list(outputs[: MAX_ALONE - 1]) + list(outputs[MAX_ALONE - 1 :][-1:])
        variants += [Variant(inputs, path, f"with only {path} used") for path in spread if len(outputs) > 1]
        return list(dict.fromkeys(variants))


@lru_cache(maxsize=1)  # differences make many copies of one case
def _paddle_seed(key: str) -> int:
    return int(generator(key, "paddle").integers(1, 2**31))


def generator(key: str, purpose: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{key} {purpose}".encode()).digest()[:16], "big"))
