"""Eager code that `paddle.jit.to_static` turns into one PIR program. Most users meet PIR this way."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import paddle

from ..._data import tree
from ..._data.trials import Trial
from .. import compat, fallbacks
from . import Request, WrongExecutor, eager


@dataclass(eq=False)
class _Steps:
    """Paddle rewrites the source of what it calls, lambdas apart. Only an op's own code is meant for that."""

    note: Callable[[], None]
    bind: Callable[[list[Any]], dict[str, Any]]
    call: Callable[..., Any]


def run(request: Request, trial: Trial) -> None:
    with compat.to_static_on_pir(request.place), fallbacks.in_pir_executor(trial):
        eager.run_eagerly(functools.partial(_call_converted, request, trial), request, trial)


def _call_converted(request: Request, trial: Trial, arguments: dict[str, Any]) -> Any:
    case = request.case
    leaves = dict(leaf for name, value in arguments.items() for leaf in tree.leaves(value, name))
    tensors = [leaves[path] for path in case.arrays]
    specs = [
        paddle.static.InputSpec(case.declared_shape(array), tensor.dtype, stop_gradient=tensor.stop_gradient)
        for array, tensor in zip(case.arrays.values(), tensors, strict=True)
    ]
    programs: list[Any] = []
    steps = _Steps(
        note=lambda: programs.append(None if paddle.in_dynamic_mode() else paddle.static.default_main_program()),
        bind=lambda values: tree.substitute(arguments, dict(zip(case.arrays, values, strict=True))),
        call=case.call,
    )
    try:
        # On a build that has CINN, the default backend would run generated code in place of Paddle's kernels.
        result = paddle.jit.to_static(_function, input_spec=[specs], backend=None, full_graph=True)(tensors, steps)
    finally:
        trial.ops = [name for program in programs[:1] if program is not None for name in compat.op_names(program)]
    if not programs or not all(map(compat.is_pir_program, programs)):
        raise WrongExecutor("to_static did not turn the call into a PIR program")
    return result


def _function(values: list[Any], steps: Any) -> Any:
    """No closure, since 2.6 loses one in rewriting."""
    steps.note()
    return steps.call(paddle, **steps.bind(values))
