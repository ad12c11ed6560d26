"""Putting one case through one mode: forward, then each gradient variant."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle

from .._data import dtypes
from .._data.case import Case
from .._data.dtypes import Array
from .._data.modes import MODES
from .._data.trials import FORWARD, Failure, Started, Tensor, Trial, Variant
from . import compat, runners
from .failures import failure_of
from .repeatability import repeatability_faults
from .stand_ins import StandIns


@dataclass
class TrialRunner:
    place: Any
    dry_run: bool
    stand_ins: StandIns

    def observe(self, case: Case, mode: str, tried: Sequence[Trial] = ()) -> Iterator[Started | Trial]:
        """The trials that come after those `tried`."""
        if tried:
            forward = tried[0]
        else:
            yield (forward := self._forward_with_draws(case, mode))
        if forward.finished and MODES[mode].has_backward:
            variants = case.variants(list(differentiable_outputs(forward)))
            for variant in variants[len(tried[1:]) :]:
                yield Started(variant, variant is variants[-1])
                yield self.backward(case, mode, forward, variant)

    def forward(self, case: Case, mode: str, seed: int | None = None) -> Trial:
        return self._run(case, mode, FORWARD, {}, seed or case.paddle_seed)

    def backward(self, case: Case, mode: str, forward: Trial, variant: Variant) -> Trial:
        return self._run(case, mode, variant, cotangents_for(case, forward, variant), case.paddle_seed)

    def has_drawn_since(self, seed: int) -> bool:
        """Whether the generator has moved since it was seeded. A card has several, so there it is taken to have."""
        if not isinstance(self.place, compat.CPUPlace):
            return True
        after = paddle.rand([4]).tolist()
        paddle.seed(seed)
        return bool(after != paddle.rand([4]).tolist())

    def _forward_with_draws(self, case: Case, mode: str) -> Trial:
        forward = self.forward(case, mode)
        if case.allowed.draw and forward.has_result:
            forward.broken_properties += repeatability_faults(
                forward, case.paddle_seed, lambda seed: self._run(case, mode, FORWARD, {}, seed)
            )
        return forward

    def _run(self, case: Case, mode: str, variant: Variant, cotangents: dict[str, Array], seed: int | None) -> Trial:
        trial, request = Trial(variant), runners.Request(case, MODES[mode], self.place, cotangents, self.dry_run)
        name = "loaded" if case.saved and request.mode.executor else request.mode.runner
        runner = importlib.import_module(f"{runners.__name__}.{name}")
        try:
            if seed is not None:
                paddle.seed(seed)
            runner.run(request, trial)
        except Exception as error:
            trial.failure = failure_of(error)
        self.stand_ins.account_for(trial)
        if case.max_elements and sum(value.size for value in trial.values.values()) > case.max_elements:
            return Trial(
                variant, failure=Failure("MemoryError", f"the results have over {case.max_elements:,} elements")
            )
        trial.changed_inputs = {
            path: after
            for path, after in trial.changed_inputs.items()
            if after.shape != case.arrays[path].shape or after.tobytes() != case.arrays[path].tobytes()
        }
        return trial


def cotangents_for(case: Case, forward: Trial, variant: Variant) -> dict[str, Array]:
    outputs = differentiable_outputs(forward) if variant.trainable else {}
    return {path: case.cotangent(path, value) for path, value in outputs.items() if variant.output in (None, path)}


def differentiable_outputs(forward: Trial) -> dict[str, Array]:
    values = {
        path: it.value if forward.executed else _declared(it)
        for path, it in forward.outputs.items()
        if not it.is_python
    }
    return {path: value for path, value in values.items() if value is not None and dtypes.is_inexact(value)}


def _declared(tensor: Tensor) -> Array | None:
    """An array such as the program declares. It is never fed, so any size will do for an open dimension."""
    if tensor.declared_shape is None or tensor.declared_dtype not in dtypes.NAMES:
        return None
    return np.zeros([abs(size) for size in tensor.declared_shape], dtypes.numpy_dtype(tensor.declared_dtype))
