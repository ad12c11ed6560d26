"""A case's outputs and gradients by PyTorch, in float64."""

import contextlib
import numbers
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ..._cases.apis.counterparts import Unmapped, only_if
from ..._data import dtypes, tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.results import TORCH
from ..._data.text import shortened
from ..._data.trials import Subject
from ..evaluations import ByOutput, Nudge, may_excuse_nan, rounded, unknown_at_nan, unmoved
from ..expected import Expectation, Target
from .fake_paddle import Namespace, Tensor, Translation

torch.set_num_threads(1)  # each core has a worker of its own, and a pool of threads does not survive a fork


def evaluate(case: Case, nudge: Nudge = unmoved, precision: str = "float64") -> ByOutput:
    """Whatever goes wrong here says nothing of Paddle, so it only makes the judge skip."""
    try:
        with _working_in(precision):
            return _evaluated(case, lambda path, value: rounded(nudge(path, value), precision))
    except Exception as error:
        return {None: Expectation(TORCH, None, {}, skipped=_reason(error))}


@contextlib.contextmanager
def _working_in(precision: str) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(getattr(torch, precision))
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            yield
    finally:
        torch.set_default_dtype(before)


def _reason(error: Exception) -> str:
    first_line = shortened(str(error).partition("\n")[0], 160)
    return first_line if isinstance(error, Unmapped) else f"in PyTorch the call raises {first_line or repr(error)}"


def _evaluated(case: Case, nudge: Nudge) -> ByOutput:
    only_if(case.form.order == 1, "second derivatives")
    trainable, translation = case.info.differentiable, Translation(case.precision)
    inputs = {
        path: torch.tensor(nudge(path, dtypes.widen(array)), requires_grad=path in trainable)
        for path, array in case.arrays.items()
    }
    passed = {path: Tensor(translation, value.clone()) for path, value in inputs.items()}
    result = dict(
        tree.leaves(case.callee.function(Namespace(translation), **tree.substitute(case.arguments, passed)), tree.OUT)
    )
    tensors = {path: it.value for path, it in result.items() if isinstance(it, Tensor) and not it.is_free}
    values = {path: np.asarray(it) for path, it in result.items() if isinstance(it, numbers.Number)}
    values |= {path: _array(it) for path, it in tensors.items()}
    only_if(values, "the choice among ties" if any(isinstance(it, Tensor) for it in result.values()) else "this result")

    known = Target(np.zeros(()), TORCH, tolerance=translation.tolerance)
    is_excused = may_excuse_nan(list(map(dtypes.widen, case.arrays.values())))
    outputs = {
        Subject("output", path): replace(
            known, value=value, ambient=case.info.input_scale, error=unknown_at_nan(value) if is_excused else 0.0
        )
        for path, value in values.items()
    }

    def gradients(output: str | None) -> Expectation:
        used = [path for path, it in tensors.items() if it.requires_grad and output in (None, path)]
        cotangents = [torch.tensor(nudge(path, case.cotangent(path, values[path]))) for path in used]
        roots, leaves = [tensors[path] for path in used], [inputs[path] for path in trainable]
        try:
            # For complex numbers, PyTorch has the same convention as Paddle.
            grads = torch.autograd.grad(roots, leaves, cotangents, retain_graph=True, allow_unused=True) if used else ()
        except RuntimeError as error:
            return Expectation(TORCH, None, outputs, skipped=_reason(error))
        found = {path: _array(grad) for path, grad in zip(trainable, grads, strict=False) if grad is not None}
        # Likewise a NaN in a gradient is most often 0 * inf, and nothing that Paddle has to repeat.
        targets = {
            Subject("gradient", path): replace(
                known, value=np.where(np.isnan(grad), 0, grad), error=unknown_at_nan(_unless_huge(grad, case))
            )
            for path, grad in found.items()
        }
        return Expectation(TORCH, None, outputs | targets)

    variants = case.variants([path for path in tensors if dtypes.is_inexact(values[path])])
    return {output: gradients(output) for output in {None, *(variant.output for variant in variants)}}


def _unless_huge(grad: Array, case: Case) -> Array:
    """With NaN near the end of the range, where a derivative may overflow before a small cotangent brings it back."""
    limit = float(dtypes.float_info("float64" if case.precision == "float64" else "float32").max) / 1e4
    return np.where(np.isfinite(grad) & (np.abs(grad) > limit), np.nan, grad)


def _array(tensor: Any) -> Array:
    return dtypes.widen(tensor.numpy(force=True))
