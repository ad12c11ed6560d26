"""Putting one job through one mode: forward, then each gradient variant."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from .._data import dtypes
from .._data.case import Problem
from .._data.dtypes import Array
from .._data.trials import FORWARD, Failure, Tensor, Trial, Variant
from .._sources.calls.policy import MAX_ELEMENTS, NotCalled
from .modes import Request, WrongExecutor, mode_named
from .redraw import random_outputs
from .replay import replay_faults

MAX_ERROR_TEXT = 20_000
_PADDLE_FOLDER = str(Path(paddle.__file__).parent)
_OUR_FOLDER = str(Path(__file__).parent)


def observe(problem: Problem, mode: str, place: Any, dry_run: bool = False) -> Iterator[Variant | Trial]:
    """Yields each trial, and each gradient variant before it starts, so that a crash can be placed."""
    seed = problem.paddle_seed
    draw = functools.partial(_try, Request(problem, place, {}, dry_run), mode, FORWARD)
    forward = draw(seed)
    if problem.op.random and forward.has_result:
        forward.broken_properties += replay_faults(forward, seed, draw)
    yield forward
    if not forward.finished:
        return
    cotangents = cotangents_for(problem, forward, dry_run)
    for variant in problem.variants(list(cotangents)):
        yield variant
        used = {path: value for path, value in cotangents.items() if variant.output in (None, path)}
        yield _try(Request(problem, place, used, dry_run), mode, variant, seed)


def redraw(problem: Problem, mode: str, place: Any) -> dict[str, bool]:
    return random_outputs(functools.partial(_try, Request(problem, place, {}), mode, FORWARD))


def cotangents_for(problem: Problem, forward: Trial, dry_run: bool) -> dict[str, Array]:
    return {
        path: problem.cotangent(path, value.shape, value.dtype.kind == "c").astype(value.dtype)
        for path, tensor in forward.outputs.items()
        if (value := _declared(tensor) if dry_run else tensor.value) is not None
        and dtypes.is_inexact(value)
        and not tensor.is_number
    }


def _declared(tensor: Tensor) -> Array | None:
    """An array such as the program declares. It is never fed, so any size will do for an open dimension."""
    if tensor.declared_shape is None or tensor.declared_dtype not in dtypes.NAMES:
        return None
    return np.zeros([abs(size) for size in tensor.declared_shape], dtypes.numpy_dtype(tensor.declared_dtype))


def _try(request: Request, mode: str, variant: Variant, seed: int | None) -> Trial:
    problem, trial = request.problem, Trial(variant)
    try:
        if seed is not None:
            paddle.seed(seed)
        mode_named(mode).run(request, trial)
    except Exception as error:
        trial.failure = _failure(error)
    if problem.job.call and _is_too_large(trial):
        return Trial(variant, failure=Failure("MemoryError", f"the results have over {MAX_ELEMENTS:,} elements"))
    before = problem.arrays
    trial.changed_inputs = {
        path: after
        for path, after in trial.changed_inputs.items()
        if after.shape != before[path].shape or after.tobytes() != before[path].tobytes()
    }
    return trial


def _is_too_large(trial: Trial) -> bool:
    return sum(tensor.value.size for tensor in trial.outputs.values() if tensor.value is not None) > MAX_ELEMENTS


def _failure(error: Exception) -> Failure:
    text = str(error)[-MAX_ERROR_TEXT:]
    if isinstance(error, WrongExecutor):
        return Failure("wrong executor", text, "executor")
    if isinstance(error, NotCalled):
        return Failure("", text, "policy")
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    file = frame.f_code.co_filename
    if file.startswith(_OUR_FOLDER):
        return Failure(type(error).__name__, text, "harness")
    if isinstance(error, NameError) and not file.startswith(_PADDLE_FOLDER):
        return Failure(type(error).__name__, f"{text} ({Path(file).name}:{line})", "op-bug")
    return Failure(type(error).__name__, text)
