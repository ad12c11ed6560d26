"""A job made concrete: its arguments, cotangents and gradient variants, all derived from the seed and its id."""

from __future__ import annotations

import copy
import hashlib
import inspect
import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._sources.op import Op
from . import dtypes, tree
from .dtypes import Array
from .plan import Job
from .text import listed
from .trials import Brief, Expectation, Variant

MAX_ALONE = 16  # inputs or outputs tried alone, so that a call with hundreds of them stays linear


class Problem:
    def __init__(self, op: Op, job: Job, seed: int) -> None:
        self.op, self.job, self.seed = op, job, seed
        self.arguments = self._make_arguments()
        self.arrays = tree.arrays(self.arguments)
        self.precision = dtypes.coarsest(dtypes.name_of(array) for array in self.arrays.values())
        self.differentiable = tuple(
            path
            for path, array in self.arrays.items()
            if tree.argument_of(path) in op.grad and dtypes.is_inexact(array)
        )
        self._check()
        self._cotangents: dict[tuple[str, tuple[int, ...], bool], Array] = {}

    def rng(self, purpose: str) -> np.random.Generator:
        key = f"{self.seed} {self.job.id} {purpose}".encode()
        return np.random.default_rng(int.from_bytes(hashlib.sha256(key).digest()[:16], "big"))

    @property
    def paddle_seed(self) -> int:
        return int(self.rng("paddle").integers(1, 2**31))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for array in self.arrays.values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def brief(self, expectation: Expectation | None) -> Brief:
        floats = (np.abs(dtypes.widen(array)) for array in self.arrays.values() if dtypes.is_inexact(array))
        scale = max((float(np.max(a, initial=0, where=np.isfinite(a))) for a in floats), default=1.0)
        return Brief(
            precision=self.precision,
            fingerprint=self.fingerprint,
            inputs={path: (array.shape, dtypes.name_of(array)) for path, array in self.arrays.items()},
            input_scale=min(scale, 1.0),
            differentiable=self.differentiable,
            inplace=tuple(self.op.inplace),
            fused=tuple(self.op.fused),
            random=self.op.random,
            expectation=expectation,
        )

    def declared_shape(self, array: Array) -> tuple[int, ...]:
        """With `unknown_dims`, the batch is -1: the first axis of inputs with the first one's rank and length."""
        first = next(iter(self.arrays.values()))
        is_batched = array.ndim == first.ndim > 0 and len(array) == len(first)
        return (-1, *array.shape[1:]) if self.job.unknown_dims and is_batched else array.shape

    def cotangent(self, path: str, shape: tuple[int, ...], is_complex: bool) -> Array:
        """Random, so that no gradient cancels, and exact in the job's dtype, so that every mode gets the same."""
        key = path, shape, is_complex
        if key not in self._cotangents:
            rng = self.rng(f"cotangent {path}")
            value = rng.normal(size=shape) + 1j * rng.normal(size=shape) if is_complex else rng.normal(size=shape)
            self._cotangents[key] = dtypes.narrow(np.asarray(value), self.precision or "float32")
        return dtypes.widen(self._cotangents[key])

    def variants(self, outputs: Sequence[str]) -> list[Variant]:
        """Every input trainable, each input alone, and each of the inexact `outputs` alone."""
        inputs = self.differentiable
        if not inputs or not outputs:
            return []
        groups: dict[str, tuple[str, ...]] = {path: (path,) for path in inputs}
        if len(groups) > MAX_ALONE:
            groups = {name: tuple(p for p in inputs if tree.argument_of(p) == name) for name in self.op.grad}
        variants = [Variant(inputs)]
        for name, paths in groups.items():
            if paths:
                frozen = [other for other in groups if other != name and groups[other]]
                label = f"with {listed(frozen)} frozen" if len(frozen) <= 3 else f"with only {name} trainable"
                variants.append(Variant(paths, label=label))
        spread = list(outputs[: MAX_ALONE - 1]) + list(outputs[MAX_ALONE - 1 :][-1:])
        variants += [Variant(inputs, path, f"with only {path} used") for path in spread if len(outputs) > 1]
        return list(dict.fromkeys(variants))

    def _make_arguments(self) -> dict[str, Any]:
        parameters = copy.deepcopy(self.job.parameters)
        if self.job.cast and "dtype" in inspect.signature(self.op.inputs).parameters:
            parameters["dtype"] = self.job.dtype
        # An op that draws from the global generators still has to get the same inputs in every worker.
        global_seed = int(self.rng("global").integers(2**31))
        np.random.seed(global_seed)
        random.seed(global_seed)
        arguments = self.op.inputs(self.rng("inputs"), **parameters)
        if not isinstance(arguments, Mapping):
            raise TypeError(f"it must return a dict of arguments, not {type(arguments).__name__}")
        real = dtypes.precision(self.job.dtype) if self.job.cast else None
        prepared = {
            path: np.array(dtypes.narrow(a, real) if real and a.dtype in ("float64", "complex128") else a, order="C")
            for path, a in tree.arrays(arguments).items()
        }
        return tree.substitute(arguments, prepared)

    def _check(self) -> None:
        for field in ("grad", "inplace"):
            for name in getattr(self.op, field):
                if name not in self.arguments:
                    raise KeyError(f"`{field}` names {name!r}, which it does not return")
        for name in self.op.grad:
            if self.arguments[name] is not None and not any(tree.argument_of(p) == name for p in self.arrays):
                raise TypeError(f"`grad` names {name!r}, which is not an array")
        present = {dtypes.name_of(array) for array in self.arrays.values()}
        if unknown := present - set(dtypes.NAMES):
            raise TypeError(f"Paddle has no tensors of dtype {min(unknown)}")
        asked_for = self.job.cast and "dtype" not in inspect.signature(self.op.inputs).parameters
        if asked_for and self.job.dtype not in present | {dtypes.precision(name) for name in present}:
            raise TypeError(f"no argument is {self.job.dtype}: only float64 arrays are cast to the cell's dtype")
        try:
            inspect.signature(self.op.call).bind(None, **self.arguments)
        except TypeError as error:
            raise TypeError(f"its arguments do not fit call(): {error}") from None
