"""A case: its inputs, its call, and what it is allowed to do. It is a value, and does not say where it came from."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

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
    unknown_dims: bool = False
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
        )

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.key, purpose)

    @cached_property
    def paddle_seed(self) -> int:
        return int(self.rng("paddle").integers(1, 2**31))

    def declared_shape(self, array: Array) -> tuple[int, ...]:
        """With `unknown_dims`, the batch is -1: the first axis of inputs with the first one's rank and length."""
        first = next(iter(self.arrays.values()))
        is_batched = array.ndim == first.ndim > 0 and len(array) == len(first)
        return (-1, *array.shape[1:]) if self.unknown_dims and is_batched else array.shape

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
