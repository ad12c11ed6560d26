"""A few steps of a model's optimizer, in any mode that can take them."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

import numpy as np
import paddle

from ..._data import dtypes, tree
from ..._data.case import Case, Training
from ..._data.dtypes import Array
from ..._data.errors import Unsuited, WrongResult
from ..._data.trials import Trial
from .. import compat, fallbacks
from ..training_log import TrainingLog
from . import Request, WrongExecutor, runner_of
from .eager import filled_state


class TrainingRunner(Protocol):
    """The module of a mode that calls a layer eagerly."""

    def called_again_and_again(
        self, case: Case, state: dict[str, Any], trial: Trial
    ) -> contextlib.AbstractContextManager[Callable[[list[Any]], Any]]: ...


def run(request: Request, trial: Trial) -> None:
    mode, training = request.mode, request.case.callee.training
    assert training is not None
    if request.dry_run or mode.is_deployed or mode.decomposes:
        raise Unsuited("a dry run does not train" if request.dry_run else "this mode does not train")
    if mode.executor:
        _in_program(request, training, trial)
    elif mode.converts and paddle.framework.use_pir_api():
        with fallbacks.in_pir_executor(trial):
            _eagerly(request, training, trial)
    else:
        fallbacks.in_dynamic_mode(lambda: _eagerly(request, training, trial), trial)


def _eagerly(request: Request, training: Training, trial: Trial) -> list[Any]:
    case, log = request.case, TrainingLog(request.case, training)
    state = filled_state(case, request.place, training.parameters)
    parameters = {path: state[path] for path in training.parameters}
    optimizer = _optimizer(training, parameters)
    with cast(TrainingRunner, runner_of(request.mode)).called_again_and_again(case, state, trial) as call:
        for _ in range(training.steps):
            loss = _loss(
                call([paddle.to_tensor(compat.to_paddle(it), place=request.place) for it in case.inputs.values()])
            )
            loss.backward()
            log.note_gradients({path: _dense(it.grad) for path, it in parameters.items() if it.grad is not None})
            optimizer.minimize(loss) if training.minimizes else optimizer.step()
            optimizer.clear_grad()
            log.note_step(compat.eager_array(loss), {path: compat.eager_array(it) for path, it in parameters.items()})
            _advance_schedule(optimizer, float(loss))
    log.fill(trial, {key: compat.eager_array(it) for key, it in _accumulators(optimizer, parameters).items()})
    return [loss]


def _in_program(request: Request, training: Training, trial: Trial) -> None:
    case, mode, scope, log = request.case, request.mode, paddle.base.core.Scope(), TrainingLog(request.case, training)
    assert mode.ir is not None

    def held(value: Any) -> Array:
        return compat.from_paddle(np.array(scope.find_var(value.name).get_tensor()))

    with compat.static_mode(mode.ir), paddle.static.scope_guard(scope), paddle.utils.unique_name.guard():
        main, startup = paddle.static.Program(), paddle.static.Program()
        with paddle.static.program_guard(main, startup):
            state = {
                path: _parameter(case, path, training) for path in case.state if dtypes.is_inexact(case.arrays[path])
            }
            fed = {path: compat.to_paddle(it) for path, it in case.arrays.items() if path not in state}
            inputs = {path: paddle.static.data(f"in_{path}", it.shape, it.dtype.name) for path, it in fed.items()}
            with compat.custom_backward_refused():
                loss = _loss(case.callee.function(paddle, **tree.substitute(case.arguments, state | inputs)))
            parameters = {path: state[path] for path in training.parameters}
            optimizer = _optimizer(training, parameters)
            _minimize(optimizer, loss)
        trial.ops, executor = compat.op_names(main), paddle.static.Executor(request.place)
        feed = {f"in_{path}": it for path, it in fed.items()}
        with compat.executor_of(mode.executor), compat.executors_used() as used, fallbacks.in_program(main, trial):
            executor.run(startup)
            for path, value in state.items():
                scope.find_var(value.name).get_tensor().set(compat.to_paddle(case.arrays[path]), request.place)
            for _ in range(training.steps):
                (value,) = map(compat.from_paddle, executor.run(main, feed, [loss]))
                log.note_step(value, {path: held(it) for path, it in parameters.items()})
                _advance_schedule(optimizer, float(value.reshape(())))
        log.fill(trial, {key: held(it) for key, it in _accumulators(optimizer, parameters).items() if _has_name(it)})
        compat.release(executor, scope, feed)
    if used != {mode.executor}:
        raise WrongExecutor(f"the program did not run on the {mode.executor} executor")


def _parameter(case: Case, path: str, training: Training) -> Any:
    """With the name and the attributes of the layer's own, by which an optimizer may treat it."""
    own, array = case.state[path], case.arrays[path]
    attributes = paddle.ParamAttr(
        name=own.name,
        initializer=paddle.nn.initializer.Constant(),
        learning_rate=getattr(own, "optimize_attr", {}).get("learning_rate", 1.0),
        regularizer=getattr(own, "regularizer", None),
        trainable=path in training.parameters,
        need_clip=getattr(own, "need_clip", True),
    )
    made = paddle.static.create_parameter(list(array.shape), compat.to_paddle(array).dtype.name, attr=attributes)
    made.stop_gradient = path not in training.parameters
    return made


def _optimizer(training: Training, parameters: Mapping[str, Any]) -> Any:
    optimizer = training.optimizer(paddle, list(parameters.values()))
    if not hasattr(optimizer, "minimize"):
        raise WrongResult(f"`optimizer` must return one of Paddle's, not {type(optimizer).__name__}")
    return optimizer


def _minimize(optimizer: Any, loss: Any) -> None:
    try:
        optimizer.minimize(loss)
    except TypeError:
        if not any(isinstance(it, dict) for it in optimizer._parameter_list or ()):
            raise
        raise Unsuited("a static graph takes no groups of parameters") from None


def _has_name(value: Any) -> bool:
    """Under PIR, a state that an operator has written to has none."""
    with contextlib.suppress(ValueError):
        return bool(value.name)
    return False


def _loss(out: Any) -> Any:
    """The first float output if it is one number. Otherwise a function that every mode has, and that is not flat."""
    leaves = (it for _, it in tree.leaves(out, "") if compat.is_eager_tensor(it) or compat.is_graph_value(it))
    floats = [it for it in leaves if compat.dtype_name(it.dtype) in dtypes.FLOATS and not it.stop_gradient]
    if not floats:
        raise Unsuited("no output of the layer depends on a parameter")
    if all(size == 1 for size in floats[0].shape):
        return floats[0]
    first, *rest = (paddle.mean(paddle.atan(it.astype("float32") + 1)) for it in floats)
    return sum(rest, first)


def _dense(gradient: Any) -> Array:
    return np.zeros(0) if gradient.is_selected_rows() else compat.eager_array(gradient)


def _advance_schedule(optimizer: Any, loss: float) -> None:
    if isinstance(schedule := optimizer._learning_rate, paddle.optimizer.lr.LRScheduler):
        schedule.step(loss) if isinstance(schedule, paddle.optimizer.lr.ReduceOnPlateau) else schedule.step()


def _accumulators(optimizer: Any, parameters: Mapping[str, Any]) -> dict[tuple[str, str], Any]:
    """By kind and parameter."""
    found: dict[tuple[str, str], Any] = {}
    for kind, by_name in optimizer._accumulators.items():
        found |= {(kind, path): by_name[it.name] for path, it in parameters.items() if it.name in by_name}
    return found
