"""Putting one case through one mode: forward, then each gradient variant."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import paddle

from .._data import dtypes
from .._data.case import Case
from .._data.dtypes import Array
from .._data.host import JUNK
from .._data.modes import DYNAMIC, MODES
from .._data.trials import FORWARD, Failure, Started, Tensor, Trial, Variant
from .._judging.observations import WITHOUT_VIEWS
from . import compat, dead_values, device, plain_calls
from .failures import failure_of
from .profiling import USES_MEMORY, noting_calls
from .repeatability import repeatability_faults
from .runners import Request, loaded, runner_of, training
from .stand_ins import StandIns


@dataclass
class TrialRunner:
    place: Any
    dry_run: bool
    stand_ins: StandIns
    notes_kernels: bool = False
    device_fault: Failure | None = None  # the first after which this process should run nothing more
    is_spoilt: bool = False  # likewise, though nothing failed

    def observe(self, case: Case, mode: str, tried: Sequence[Trial] = ()) -> Iterator[Started | Trial]:
        """The trials that come after those `tried`, for as long as the device works."""
        junk = JUNK + (mode != DYNAMIC)  # so that the modes do not agree on it
        if tried:
            forward = tried[0]
        else:
            device.spoil_free_memory(junk)
            yield (forward := self._forward_with_draws(case, mode))
        if forward.finished and MODES[mode].has_backward and not forward.trains_otherwise:
            variants = case.variants(list(differentiable_outputs(forward)))
            for variant in variants[len(tried[1:]) :]:
                if self.device_loss:
                    return
                yield Started(variant, variant is variants[-1])
                device.spoil_free_memory(junk)
                yield self.backward(case, mode, forward, variant)

    @property
    def device_loss(self) -> Failure | None:
        return self.device_fault if self.device_fault and self.device_fault.is_device_lost else None

    def forward(self, case: Case, mode: str, seed: int | None = None, switched_off: tuple[str, ...] = ()) -> Trial:
        request = replace(self.request(case, mode), switched_off=switched_off)
        return self.run(request, FORWARD, seed or case.paddle_seed)

    def outputs_near(self, case: Case) -> Callable[[Mapping[str, Array]], dict[str, Array]]:
        """Gives dynamic mode's output tensors, with some arrays changed. A whole trial costs twice as much."""
        is_plain, most = plain_calls.is_plain(case, self.place), case.allowed.max_elements or math.inf
        call = plain_calls.PlainCall(case, self.place)

        def outputs(changed: Mapping[str, Array]) -> dict[str, Array]:
            if is_plain:
                with contextlib.suppress(Exception):  # a trial meets it again, and knows what it means for the worker
                    found = call.outputs(changed)
                    if sum(value.size for value in found.values()) <= most:
                        return found
            trial = self.forward(case.with_arrays(changed), DYNAMIC)
            return {path: value for path, value in trial.values.items() if not trial.outputs[path].is_python}

        return outputs

    def forward_without_views(self, case: Case) -> Trial | None:
        """In dynamic mode, with a copy in place of each view. None if the call writes in place or asks for strides."""

        def call(*given: Any, **named: Any) -> Any:
            with compat.flags(WITHOUT_VIEWS), noting_calls(USES_MEMORY, used):
                return case.callee.function(*given, **named)

        used: list[str] = []
        trial = self.forward(replace(case, callee=replace(case.callee, function=call)), DYNAMIC)
        return None if used else trial

    def backward(self, case: Case, mode: str, forward: Trial, variant: Variant) -> Trial:
        return self.run(self.request(case, mode, forward, variant), variant, case.paddle_seed)

    def request(self, case: Case, mode: str, forward: Trial | None = None, variant: Variant = FORWARD) -> Request:
        cotangents = cotangents_for(case, forward, variant) if forward else {}
        return Request(case, MODES[mode], self.place, cotangents, forward, self.dry_run, reads_graph=self.dry_run)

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
                forward, case.paddle_seed, lambda seed: self.run(self.request(case, mode), FORWARD, seed)
            )
        return forward

    def run(self, request: Request, variant: Variant, seed: int | None) -> Trial:
        case, trial = request.case, Trial(variant, failure=self.device_loss)
        if trial.failure:
            return trial
        request = replace(request, seed=seed, notes_kernels=self.notes_kernels)
        is_loaded = case.callee.program and request.mode.executor
        try:
            if seed is not None:
                paddle.seed(seed)
            (loaded if is_loaded else training if case.callee.training else runner_of(request.mode)).run(request, trial)
        except Exception as error:
            trial.failure = replace(failure := failure_of(error), is_device_lost=device.is_lost(failure))
            if trial.failure.is_device_lost or device.may_be_harmed(failure):
                self.device_fault = trial.failure
        if compat.has_control_flow(trial.ops):
            dead_values.expect()
        self.is_spoilt |= trial.spoils_worker
        self.stand_ins.account_for(trial)
        if (most := case.allowed.max_elements) and sum(value.size for value in trial.values.values()) > most:
            self.device_fault = Failure("MemoryError", f"the results have over {most:,} elements")
            return Trial(variant, failure=self.device_fault)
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
