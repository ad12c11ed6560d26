"""`paddle.inference`, with its default settings."""

import contextlib
import re
from typing import Any

import paddle
from paddle import inference

from ..._data.case import ALL_PASSES, ONEDNN, Case
from ..._data.errors import Unsuited
from ..._data.trials import Trial
from ..._sources.saved.files import read_graph
from ..._sources.saved.graph import Graph
from .. import compat, fallbacks, loading
from ..output import captured
from . import Request, exporting

_PASS = re.compile(r"--- Running (PIR|IR) pass \[(\w+)\]")


def run(request: Request, trial: Trial) -> None:
    with exporting.in_files(request.case, request.place, trial) as case:
        assert case.saved is not None
        _check_dtypes(read_graph(case.saved.program))
        ir = case.saved.ir if paddle.framework.use_pir_api() else "legacy"  # from 3.0 it reads both
        with loading.lacking_operators_noted(case.saved, trial), loading.linked(case.saved) as prefix:
            config, log = _config(case, prefix), list[str]()
            is_watched = paddle.framework.use_pir_api()
            with fallbacks.in_pir_executor(trial) if is_watched else contextlib.nullcontext():
                try:
                    with loading.refusal_by("the Predictor", case.saved, ir), captured(2, log):
                        predictor = _created(config, has_parameters=bool(case.saved.parameters))
                finally:
                    # Only its log says which IR it chose, and which passes.
                    passes = _PASS.findall("".join(log))
                    trial.ir = "pir" if any(kind == "PIR" for kind, _ in passes) else "legacy" if passes else None
                    trial.passes = list(dict.fromkeys(name for _, name in passes))
                for name in predictor.get_input_names():
                    predictor.get_input_handle(name).copy_from_cpu(compat.to_paddle(case.arguments[name]))
                predictor.run()
            arrays = [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]
    exporting.fill(trial, list(map(compat.from_paddle, arrays)))


def _check_dtypes(graph: Graph) -> None:
    ends = (graph.types.get(value) for value in (*graph.inputs.values(), *graph.outputs))
    if any(it and it.dtype.startswith("complex") for it in ends):
        raise Unsuited("the Predictor's Python API cannot copy a complex tensor in or out")


def _created(config: Any, *, has_parameters: bool) -> Any:
    try:
        return inference.create_predictor(config)
    except RuntimeError as error:
        if has_parameters or "Load operator fail to open file" not in str(error):
            raise
        raise Unsuited("this release's Predictor cannot load a model that has no parameters") from None


def _config(case: Case, prefix: str) -> Any:
    assert case.saved is not None
    parameters = f"{prefix}.pdiparams" if case.saved.parameters else ""
    config = inference.Config(prefix + case.saved.program.suffix.lower(), parameters)
    device, _, card = paddle.get_device().partition(":")
    if device == "gpu":
        config.enable_use_gpu(256, int(card))
    elif device == "xpu":
        config.enable_xpu()
        config.set_xpu_device_id(int(card))
    elif device != "cpu":
        config.enable_custom_device(device, int(card))
    for name in case.switched_off:
        if name == ONEDNN:
            config.disable_mkldnn()
        elif name == ALL_PASSES:
            config.switch_ir_optim(False)
        else:
            config.delete_pass(name)
    return config
