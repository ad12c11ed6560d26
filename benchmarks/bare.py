"""softmax_mask_fuse through the three modes, with nothing around the calls and nothing checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.incubate import softmax_mask_fuse

# For each trial of a mode, whether it has a backward. pirmatrix tries the forward alone first.
SAME_CALLS, FEWEST_CALLS = (False, True), (True,)


def run(shape: Sequence[int], trials: Sequence[bool]) -> None:
    x, mask, cotangent = np.random.default_rng(0).normal(size=(3, *shape))
    feeds = [{"x": x, "mask": mask} | ({"cotangent": cotangent} if has_backward else {}) for has_backward in trials]
    for feed in feeds:
        _eager(feed)
    with paddle.pir_utils.OldIrGuard():
        for feed in feeds:
            _static(feed, paddle.static.gradients)
    with paddle.pir_utils.IrGuard():
        for feed in feeds:
            _static(feed, ir_backward.grad)


def _eager(feed: dict[str, Any]) -> list[Any]:
    x = paddle.to_tensor(feed["x"], stop_gradient="cotangent" not in feed)
    out = softmax_mask_fuse(x, paddle.to_tensor(feed["mask"]))
    if x.stop_gradient:
        return [out.numpy()]
    out.backward(paddle.to_tensor(feed["cotangent"]))
    return [out.numpy(), x.grad.numpy()]


def _static(feed: dict[str, Any], gradients: Callable[..., Any]) -> Any:
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        x, mask, *cotangents = (paddle.static.data(name, array.shape, "float64") for name, array in feed.items())
        x.stop_gradient = not cotangents
        out = softmax_mask_fuse(x, mask)
        grads = gradients([out], [x], cotangents) if cotangents else []
    return paddle.static.Executor(paddle.CPUPlace()).run(program, feed=feed, fetch_list=[out, *grads])
