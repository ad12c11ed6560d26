"""A counterpart on one of pirmatrix's cases, beside what the reference expects of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch

from pirmatrix._data import dtypes, tree
from pirmatrix._data.case import Case
from pirmatrix._data.dtypes import Array
from pirmatrix._data.trials import FORWARD, Subject, Variant
from pirmatrix._judging.expected import Target
from pirmatrix._judging.judges import reference
from pirmatrix._judging.observations import Paddle


@dataclass(frozen=True)
class Run:
    case: Case
    arrays: dict[Subject, Array]  # the outputs, and the gradients with every input trainable

    def targets(self, second_look: bool = False) -> dict[Subject, Target]:
        """One for each of `arrays`, and of its shape."""
        outputs = [dtypes.widen(array) for subject, array in self.arrays.items() if subject.role == "output"]
        judge = reference.conditioned if second_look else reference.evaluate
        by_variant = judge(self.case, cast(Paddle, None), *([outputs] if self.case.allowed.draw else []))
        expected = by_variant.get(Variant(self.case.info.differentiable), by_variant[FORWARD])
        if expected.broken_property:
            raise AssertionError(f"{self.case.key}: {expected.broken_property}")
        # An op that updates an input also returns it.
        targets = {subject: target for subject, target in expected.targets.items() if subject.role != "input"}
        got = {subject: array.shape for subject, array in self.arrays.items()}
        want = {subject: target.shape or target.value.shape for subject, target in targets.items()}
        if got != want:
            raise AssertionError(f"{self.case.key}: got {got}, expected {want}")
        return targets


def run(counterpart: Callable[..., Any], case: Case, device: str) -> Run:
    torch.manual_seed(case.paddle_seed)
    inputs = {path: _tensor(array, device) for path, array in case.arrays.items()}
    trainable = {path: inputs[path].requires_grad_() for path in case.info.differentiable}
    result = counterpart(**tree.substitute(case.arguments, inputs))
    outputs = {path: leaf for path, leaf in tree.leaves(result, tree.OUT) if leaf is not None}
    arrays = {Subject("output", path): _array(output) for path, output in outputs.items()}
    if trainable:
        cotangents = [_tensor(case.cotangent(subject.path, array), device) for subject, array in arrays.items()]
        gradients = torch.autograd.grad(list(outputs.values()), list(trainable.values()), cotangents)
        arrays |= {Subject("gradient", path): _array(it) for path, it in zip(trainable, gradients, strict=True)}
    return Run(case, arrays)


def _tensor(array: Array, device: str) -> torch.Tensor:
    # By way of float64, since PyTorch does not read NumPy's bfloat16.
    return torch.tensor(dtypes.widen(array), dtype=getattr(torch, dtypes.name_of(array)), device=device)


def _array(tensor: torch.Tensor) -> Array:
    if tensor.dtype == torch.bfloat16:
        return dtypes.narrow(tensor.float().numpy(force=True), "bfloat16")
    return np.asarray(tensor.numpy(force=True))
