"""`paddle.jit.save`, then `paddle.jit.load`."""

import contextlib

import paddle

from ..._data.trials import Trial
from ..._sources.saved.files import read_graph
from .. import compat, fallbacks, loading
from . import Request, WrongExecutor, exporting


def run(request: Request, trial: Trial) -> None:
    is_pir = paddle.framework.use_pir_api()
    with exporting.in_files(request.case, request.place, trial) as case:
        assert case.saved is not None
        with loading.lacking_operators_noted(case.saved, trial), loading.linked(case.saved) as prefix:
            with loading.refusal_by("jit.load", case.saved, "pir" if is_pir else "legacy"):
                layer = paddle.jit.load(prefix)
            if compat.is_pir_program(layer.program()) != is_pir:
                raise WrongExecutor("jit.load gave a program in the other IR")
            arrays = [case.arguments[name] for name in read_graph(case.saved.program).inputs]
            on_pir = fallbacks.in_pir_executor(trial) if is_pir else contextlib.nullcontext()
            with compat.training_flags_kept(), paddle.no_grad(), on_pir:
                layer.eval()
                result = layer(*(paddle.to_tensor(compat.to_paddle(it), place=request.place) for it in arrays))
            if not is_pir:
                fallbacks.note_legacy(layer.program(), trial)
    trial.ir = "pir" if is_pir else "legacy"
    exporting.fill(trial, list(map(compat.eager_array, paddle.utils.flatten(result))))
