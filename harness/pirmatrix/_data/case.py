"""A case: its inputs, its call, and what it is allowed to do. It is a value, and does not say where it came from."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from . import dtypes, tree
from .dtypes import Array
from .stand_in import StandIn
from .text import listed
from .trials import Variant

MAX_ALONE = 16  # inputs or outputs tried alone, so that a call with hundreds of them stays linear


@dataclass(frozen=True)
class Allowed:
    """What a call may do and not be at fault."""

    overwrite: tuple[str, ...] = ()  # these arguments
    draw: bool = False  # its reference takes what Paddle drew
    unset: tuple[str, ...] = ()  # the outputs that may hold anything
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

    def with_arrays(self, arrays: Mapping[str, Array]) -> Case:
        """A copy with other inputs at these paths."""
        return replace(self, arguments=tree.substitute(self.arguments, arrays))

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return tree.arrays(self.arguments)

    @cached_property
    def info(self) -> CaseInfo:
        floats = {path: np.abs(dtypes.widen(array)) for path, array in self.arrays.items() if dtypes.is_inexact(array)}
        scale = max((float(np.max(size, initial=0, where=np.isfinite(size))) for size in floats.values()), default=1.0)
        return CaseInfo(
            self.precision,
            hashlib.sha256(b"".join(array.tobytes() for array in self.arrays.values())).hexdigest(),
            {path: (array.shape, dtypes.name_of(array)) for path, array in self.arrays.items()},
            min(scale, 1.0),
            tuple(path for path in floats if tree.argument_of(path) in self.grad),
            self.reference is not None,
            self.fused,
            self.allowed,
            self.is_ordinary,
            self.order,
            bool(self.strided),
            self.unknown_axis is not None,
        )

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.key, purpose)

    @cached_property
    def paddle_seed(self) -> int:
        return int(self.rng("paddle").integers(1, 2**31))

    def declared_shape(self, array: Array) -> tuple[int, ...]:
        """The unknown axis is -1 in the inputs that have the first one's rank, and its size there."""
        first, axis = next(iter(self.arrays.values())), self.unknown_axis
        if axis is None or not axis < array.ndim == first.ndim or array.shape[axis] != first.shape[axis]:
            return tuple(array.shape)
        return (*array.shape[:axis], -1, *array.shape[axis + 1 :])

    def cotangent(self, path: str, like: Array) -> Array:
        """Random, so that no gradient cancels, and exact in the case's precision, so that all modes get the same."""
        rng = self.rng(f"cotangent {path}")
        value: Any = rng.normal(size=like.shape)
        value = value + 1j * rng.normal(size=like.shape) if like.dtype.kind == "c" else value
        return dtypes.narrow(np.asarray(value), self.precision or "float32").astype(like.dtype)

    def variants(self, outputs: Sequence[str]) -> list[Variant]:
        """Every input trainable, each input alone, and each of the inexact `outputs` alone."""
        inputs = self.info.differentiable
        if not inputs or not outputs:
            return []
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


def generator(key: str, purpose: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{key} {purpose}".encode()).digest()[:16], "big"))
