"""`paddle.inference`, with its default settings."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import paddle

from ..._cases.saved.files import read_graph
from ..._data.errors import Unsuited
from ..._data.trials import Trial
from .. import compat, fallbacks, loading
from ..output import captured
from . import Request, exporting
from .exporting import RESULTS as RESULTS
from .exporting import export
from .program import release_executors
from .setup import Setup

_PASS = re.compile(r"--- Running (PIR|IR) pass \[(\w+)\]((?:(?!--- Running).)*)", re.DOTALL)
_CHANNELS_LAST = re.compile(rb"ND?HWC")
_CHANGED = re.compile(r"(?:detected|fused) \[?[1-9]")


class Watch(exporting.Watch):
    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        graph = read_graph(self.files.program)
        ends = (graph.types.get(value) for value in (*graph.inputs.values(), *graph.outputs))
        if any(it and it.dtype.startswith("complex") for it in ends):
            raise Unsuited("the Predictor's Python API cannot copy a complex tensor in or out")
        on_pir = fallbacks.in_pir_executor(self.trial) if paddle.framework.use_pir_api() else contextlib.nullcontext()
        # After a run that raises, oneDNN keeps this layout, and a later program's results come out transposed.
        self.trial.spoils_worker = bool(_CHANNELS_LAST.search(self.files.program.read_bytes()))
        # The first Predictor on a GPU sets flags for the whole process.
        with self.lacking_operators_noted(), compat.all_flags_kept(), on_pir:
            yield

    @contextlib.contextmanager
    def creating(self) -> Iterator[None]:
        ir, log = self.files.ir if paddle.framework.use_pir_api() else "legacy", list[str]()  # from 3.0 it reads both
        try:
            with loading.refusal_by("the Predictor", self.files, ir), captured(2, log):
                yield
        except RuntimeError as error:
            if self.files.parameters or "Load operator fail to open file" not in str(error):
                raise
            raise Unsuited("this release's Predictor cannot load a model that has no parameters") from None
        finally:
            # Only its log says which IR it chose, and which passes.
            passes = _PASS.findall("".join(log))
            self.trial.ir = "pir" if any(kind == "PIR" for kind, _, _ in passes) else "legacy" if passes else None
            changing = {name for _, name, said in passes if _CHANGED.search(said)}
            self.trial.passes = {name: name in changing for _, name, _ in passes}


def steps(setup: Setup, watch: Watch) -> None:
    if setup.exports:  # noqa: SIM108 (a script takes in the body of a step only where its call is a statement)
        feed = export(setup, watch)
    else:
        feed = setup.arrays
    program = setup.prefix + (".json" if Path(f"{setup.prefix}.json").exists() else ".pdmodel")
    parameters = f"{setup.prefix}.pdiparams" if Path(f"{setup.prefix}.pdiparams").exists() else ""
    config = paddle.inference.Config(program, parameters)
    if setup.on_gpu:
        config.enable_use_gpu(256, setup.card)
    if setup.on_xpu:
        config.enable_xpu()
        config.set_xpu_device_id(setup.card)
    if setup.plugin:
        config.enable_custom_device(setup.plugin, setup.card)
    if setup.without_onednn:
        config.disable_mkldnn()
    if setup.without_passes:
        config.switch_ir_optim(False)
    if setup.deleted_passes:
        for name in setup.deleted_passes:
            config.delete_pass(name)
    with watch.running():
        with watch.creating():
            predictor = paddle.inference.create_predictor(config)
        for name in predictor.get_input_names():
            predictor.get_input_handle(name).copy_from_cpu(feed[name])
        predictor.run()
        values = [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]
    watch.ran(values)


def run(request: Request, trial: Trial) -> None:
    release_executors()  # while one lives, oneDNN may keep the layout of its program for the whole thread
    exporting.run_deployed(steps, Watch(request, trial))
