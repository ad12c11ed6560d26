"""The same case under Paddle's OpTest, which is in Paddle's source tree and not in its wheel."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import paddle


def case(folder: Path, shape: Sequence[int]) -> Callable[[], None]:
    """`folder` is test/legacy_test."""
    sys.path.insert(0, str(folder))
    test = type("SoftmaxMaskFuse", (importlib.import_module("op_test").OpTest,), {"runTest": None})()
    test.setUpClass()
    test.op_type, test.python_api = "fused_softmax_mask", paddle.incubate.softmax_mask_fuse

    def run() -> None:
        x, mask = np.random.default_rng(0).uniform(size=(2, *shape))
        weights = np.exp(x + mask)
        test.inputs, test.outputs = {"X": x, "Mask": mask}, {"Out": weights / weights.sum(-1, keepdims=True)}
        paddle.enable_static()
        try:
            test.check_output_with_place(paddle.CPUPlace(), check_pir=True)
            test.check_grad_with_place(paddle.CPUPlace(), ["X"], "Out", check_pir=True)
        finally:
            paddle.disable_static()

    return run
