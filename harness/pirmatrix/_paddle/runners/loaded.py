"""Load a saved program with `load_inference_model`, and run it on the mode's executor."""

import numpy as np
import paddle
from paddle.base import core

from ..._data.errors import Unsuited
from ..._data.trials import Trial
from .. import compat, fallbacks, loading
from . import Request, WrongExecutor, exporting


def run(request: Request, trial: Trial) -> None:
    case, mode, scope = request.case, request.mode, core.Scope()
    files = case.callee.program
    assert files is not None and mode.ir is not None
    if request.dry_run or mode.decomposes or (mode.ir, files.ir) == ("legacy", "pir"):
        raise Unsuited("a dry run loads no saved model" if request.dry_run else "this mode does not take such a file")
    with (
        loading.lacking_operators_noted(files, trial),
        loading.linked(files) as prefix,
        compat.static_mode(mode.ir),
        paddle.static.scope_guard(scope),
    ):
        executor = paddle.static.Executor(request.place)
        with loading.refusal_by("load_inference_model under PIR", files, mode.ir):
            program, names, outputs = paddle.static.load_inference_model(prefix, executor)
            if compat.is_pir_program(program) != (mode.ir == "pir"):
                raise WrongExecutor("the program was loaded in the other IR")
        trial.ops = compat.op_names(program)
        feed = {name: compat.to_paddle(case.arguments[name]) for name in names}
        with compat.executor_of(mode.executor), compat.executors_used() as used, fallbacks.in_program(program, trial):
            fetched = executor.run(program, feed=feed, fetch_list=outputs, scope=scope, return_numpy=False)
        exporting.fill(trial, [compat.from_paddle(np.asarray(tensor)) for tensor in fetched])
        compat.release(executor, scope, feed)
    if used != {mode.executor}:
        raise WrongExecutor(f"the program did not run on the {mode.executor} executor")
