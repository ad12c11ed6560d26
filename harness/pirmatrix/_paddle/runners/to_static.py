"""Eager code that `paddle.jit.to_static` turns into one program. Most users meet PIR this way."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import paddle

from ..._data.case import Case
from ..._data.trials import Trial
from .. import compat, dead_values, fallbacks
from . import Request, WrongExecutor
from .eager import RESULTS as RESULTS
from .eager import Watch, bound, differentiate, make_tensors, run_eagerly
from .earlier_calls import call_while_frozen
from .kept import KeptPrograms
from .setup import Setup


def steps(setup: Setup, watch: Watch) -> None:
    leaves, inputs = make_tensors(setup)
    specs = [
        paddle.static.InputSpec(setup.shapes[name], it.dtype, None, it.stop_gradient) for name, it in inputs.items()
    ]
    # On a build that has CINN, the default backend would run generated code in place of Paddle's kernels.
    function = paddle.jit.to_static(converted, [specs], backend=None, full_graph=True)
    watch.converted(function)
    if setup.thawed:
        call_while_frozen(setup.layer, lambda: function(list(inputs.values()), setup.call))
    out = function(list(inputs.values()), setup.call)
    differentiate(setup, watch, leaves, inputs, out)


def converted(tensors: list[Any], call: Any) -> Any:
    return call(*tensors)


class ConvertedCall:
    """Paddle rewrites the source of what it calls, lambdas apart, and 2.6 loses a closure in doing so.

    Only an op's own code is meant to be rewritten.
    """

    def __init__(self, case: Case, state: dict[str, Any]) -> None:
        self.function, self.tensors = case.callee.function, list[Any]()
        self.programs: list[Any] = []  # one for each call: None if it ran eagerly
        self.arguments: Callable[[Any], dict[str, Any]] = lambda tensors: bound(case, state, self._noted(tensors))

    def __call__(self, *tensors: Any) -> Any:
        return self.function(paddle, **self.arguments(tensors))

    @contextlib.contextmanager
    def conversion(self, trial: Trial) -> Iterator[None]:
        """Notes the program, and checks that there was one, in the IR that this build's users get."""
        try:
            with compat.to_static_cleaned_up():
                yield
        finally:
            trial.ops = [name for it in self.programs[:1] if it is not None for name in compat.op_names(it)]
        trial.ir = "pir" if paddle.framework.use_pir_api() else "legacy"
        kinds = {None if it is None else "pir" if compat.is_pir_program(it) else "legacy" for it in self.programs}
        if kinds != {trial.ir}:
            raise WrongExecutor(f"to_static did not turn the call into a {trial.ir} program")

    def _noted(self, tensors: Any) -> Any:
        self.tensors = list(tensors)
        self.programs.append(None if paddle.in_dynamic_mode() else paddle.static.default_main_program())
        return tensors


@contextlib.contextmanager
def called_again_and_again(case: Case, state: dict[str, Any], trial: Trial) -> Iterator[Callable[[list[Any]], Any]]:
    call, function = ConvertedCall(case, state), paddle.jit.to_static(converted, backend=None, full_graph=True)
    with call.conversion(trial):
        yield lambda tensors: function(tensors, call)


@dataclass(frozen=True)
class _Conversion:
    function: Any
    call: ConvertedCall
    ops: list[str]

    def attempt(self, setup: Setup, watch: Watch) -> None:
        leaves, inputs = make_tensors(setup)
        differentiate(setup, watch, leaves, inputs, self.function(list(inputs.values()), self.call))

    def release(self) -> None:
        dead_values.expect()  # Python's collector frees it


_kept = KeptPrograms[_Conversion]()


def run(request: Request, trial: Trial) -> None:
    def attempt(setup: Setup, watch: Watch) -> None:
        setup.call = call = ConvertedCall(request.case, watch.state)
        with call.conversion(trial):
            steps(setup, watch)
        if trial.ir == "legacy":
            fallbacks.note_legacy(call.programs[0], trial)
        elif key is not None and _kept.has_room():
            _kept.programs[key] = _Conversion(watch.function, call, trial.ops)

    key = _kept.key(request, trial.variant)
    if key in _kept.programs and _has_run_again(key, request, trial):
        return
    with fallbacks.in_pir_executor(trial) if paddle.framework.use_pir_api() else contextlib.nullcontext():
        run_eagerly(attempt, request, trial)


def _has_run_again(key: Hashable, request: Request, trial: Trial) -> bool:
    """If the kept function raises, a new conversion says how."""
    kept = _kept.programs[key]
    again = Trial(trial.variant, ops=list(kept.ops), ir="pir")
    try:
        run_eagerly(kept.attempt, request, again)
    except Exception:
        _kept.drop(key)
        paddle.seed(request.seed)
        return False
    vars(trial).update(vars(again))
    return True
