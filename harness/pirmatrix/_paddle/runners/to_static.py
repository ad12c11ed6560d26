"""Eager code that `paddle.jit.to_static` turns into one program. Most users meet PIR this way."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from typing import Any

import paddle

from ..._data import tree
from ..._data.case import Case
from ..._data.trials import Trial
from .. import compat, fallbacks
from . import Request, WrongExecutor, eager


class Conversion:
    """Paddle rewrites the source of what it calls, lambdas apart. Only an op's own code is meant for that."""

    def __init__(self, case: Case, arguments: Mapping[str, Any]) -> None:
        self.case, self.arguments, self.programs = case, arguments, list[Any]()
        self.note: Callable[[], None] = lambda: self.programs.append(
            None if paddle.in_dynamic_mode() else paddle.static.default_main_program()
        )
        self.bind: Callable[[list[Any]], dict[str, Any]] = lambda values: tree.substitute(
            self.arguments, dict(zip(self.case.inputs, values, strict=True))
        )
        self.call = self.case.call

    def specs(self, tensors: list[Any]) -> list[Any]:
        """A layer's parameters are no inputs: the program takes them from the layer."""
        return [
            paddle.static.InputSpec(self.case.declared_shape(array), it.dtype, f"x{index}", it.stop_gradient)
            for index, (array, it) in enumerate(zip(self.case.inputs.values(), tensors, strict=True))
        ]

    def check(self, trial: Trial) -> None:
        """That there was a program, in the IR that this build's users get."""
        trial.ir = "pir" if paddle.framework.use_pir_api() else "legacy"
        kinds = {None if it is None else "pir" if compat.is_pir_program(it) else "legacy" for it in self.programs}
        if kinds != {trial.ir}:
            raise WrongExecutor(f"to_static did not turn the call into a {trial.ir} program")

    @property
    def ops(self) -> list[str]:
        return [name for program in self.programs[:1] if program is not None for name in compat.op_names(program)]


def run(request: Request, trial: Trial) -> None:
    on_pir = fallbacks.in_pir_executor(trial) if paddle.framework.use_pir_api() else contextlib.nullcontext()
    with compat.to_static_cleaned_up(), on_pir:
        eager.run_eagerly(functools.partial(_call_converted, request, trial), request, trial)


def _call_converted(request: Request, trial: Trial, arguments: dict[str, Any]) -> Any:
    conversion = Conversion(request.case, arguments)
    leaves = dict(leaf for name, value in arguments.items() for leaf in tree.leaves(value, name))
    tensors = [leaves[path] for path in request.case.inputs]
    try:
        # On a build that has CINN, the default backend would run generated code in place of Paddle's kernels.
        function = paddle.jit.to_static(converted, [conversion.specs(tensors)], backend=None, full_graph=True)
        result = function(tensors, conversion)
    finally:
        trial.ops = conversion.ops
    conversion.check(trial)
    if trial.ir == "legacy":
        fallbacks.note_legacy(conversion.programs[0], trial)
    return result


def converted(values: list[Any], conversion: Any) -> Any:
    """No closure, since 2.6 loses one in rewriting."""
    conversion.note()
    return conversion.call(paddle, **conversion.bind(values))
