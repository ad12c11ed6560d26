"""Generated programs through their four modes, with nothing around the calls and nothing checked.

Its arguments are the programs' numbers. As in pirmatrix, each mode runs the forward alone, and then each variant.
"""

from __future__ import annotations

import contextlib
import gc
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
from paddle.autograd import ir_backward

from pirmatrix._cases.cases import make_case
from pirmatrix._cases.programs.generated import generated_jobs
from pirmatrix._data.case import Case
from pirmatrix._data.results import GENERATED, Selection
from pirmatrix._data.trials import FORWARD, Variant


def run(case: Case) -> None:
    outputs = _eager(case, FORWARD)
    variants = case.variants([str(place) for place, it in enumerate(outputs) if it.dtype.kind == "f"])
    trials: list[tuple[Callable[[Case, Variant], Any], Variant]] = [(_eager, it) for it in variants]
    trials += [(mode, it) for mode in (_program, _converted) for it in (FORWARD, *variants)]
    for mode, variant in [*trials, (_predicted, FORWARD)]:
        with contextlib.suppress(Exception):  # a fault of Paddle's
            mode(case, variant)


def _eager(case: Case, variant: Variant, function: Any = None) -> list[Any]:
    inputs = [paddle.to_tensor(it, stop_gradient=name not in variant.trainable) for name, it in case.arrays.items()]
    outputs = paddle.utils.flatten((function or _function(case))(inputs))
    if roots := _roots(outputs, variant):
        paddle.autograd.backward([it.clone() for it in roots], [paddle.ones_like(it) for it in roots])
    return [it.numpy() for it in (*outputs, *(it.grad for it in inputs)) if it is not None]


def _converted(case: Case, variant: Variant) -> list[Any]:
    gc.collect()  # or a later conversion crashes now and then
    return _eager(case, variant, paddle.jit.to_static(_function(case), backend=None, full_graph=True))


def _program(case: Case, variant: Variant) -> Any:
    with paddle.pir_utils.IrGuard(), paddle.static.program_guard(program := paddle.static.Program()):
        inputs = {name: paddle.static.data(name, it.shape, it.dtype.name) for name, it in case.arrays.items()}
        for name in variant.trainable:
            inputs[name].stop_gradient = False
        outputs = paddle.utils.flatten(_function(case)(list(inputs.values())))
        if roots := _roots(outputs, variant):
            grads = ir_backward.grad(roots, [inputs[name] for name in variant.trainable], allow_unused=True)
            outputs += [it for it in grads if it is not None]
        return paddle.static.Executor().run(program, feed=dict(case.arrays), fetch_list=outputs)


def _predicted(case: Case, _: Variant) -> list[Any]:
    gc.collect()
    specs = [paddle.static.InputSpec(it.shape, it.dtype.name, name) for name, it in case.arrays.items()]
    with tempfile.TemporaryDirectory() as folder:
        paddle.jit.save(paddle.jit.to_static(_function(case), [specs], backend=None, full_graph=True), f"{folder}/m")
        predictor = paddle.inference.create_predictor(paddle.inference.Config(f"{folder}/m.json", ""))
    for name in predictor.get_input_names():
        predictor.get_input_handle(name).copy_from_cpu(np.array(case.arrays[name]))
    predictor.run()
    return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]


def _function(case: Case) -> Callable[[list[Any]], Any]:
    program = case.callee.function

    def call(tensors: list[Any]) -> Any:
        return program(paddle, *tensors)

    return call


def _roots(outputs: list[Any], variant: Variant) -> list[Any]:
    return [it for place, it in enumerate(outputs) if variant.output in (None, str(place)) and not it.stop_gradient]


if __name__ == "__main__":
    gc.freeze()  # as a worker does, or each collection would walk all of Paddle
    for job in generated_jobs(Selection(ops=[GENERATED], cases=sys.argv[1:])):
        run(make_case(job, 0, {}))
