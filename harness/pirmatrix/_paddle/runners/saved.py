"""`paddle.jit.save`, then `paddle.jit.load`."""

import contextlib
from collections.abc import Iterator
from typing import Any

import paddle

from ..._data.modes import Ir
from ..._data.trials import Trial
from .. import compat, fallbacks, loading
from . import Request, WrongExecutor, exporting
from .exporting import RESULTS as RESULTS
from .exporting import export
from .setup import Setup


class Watch(exporting.Watch):
    @property
    def ir(self) -> Ir:
        return "pir" if paddle.framework.use_pir_api() else "legacy"

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        with (
            loading.lacking_operators_noted(self.files, self.trial),
            loading.refusal_by("jit.load", self.files, self.ir),
        ):
            yield

    @contextlib.contextmanager
    def running(self, layer: Any) -> Iterator[None]:
        if compat.is_pir_program(layer.program()) != (self.ir == "pir"):
            raise WrongExecutor("jit.load gave a program in the other IR")
        on_pir = fallbacks.in_pir_executor(self.trial) if self.ir == "pir" else contextlib.nullcontext()
        with loading.lacking_operators_noted(self.files, self.trial), compat.training_flags_kept(), on_pir:
            yield
        if self.ir == "legacy":
            fallbacks.note_legacy(layer.program(), self.trial)
        self.trial.ir = self.ir


def steps(setup: Setup, watch: Watch) -> None:
    if setup.exports:  # noqa: SIM108 (a script takes in the body of a step only where its call is a statement)
        feed = export(setup, watch)
    else:
        feed = setup.arrays
    with watch.loading():
        layer = paddle.jit.load(setup.prefix)
    with watch.running(layer), paddle.no_grad():
        layer.eval()
        out = layer(*(paddle.to_tensor(array, place=setup.place) for array in feed.values()))
    values = [tensor.numpy() for tensor in paddle.utils.flatten(out)]
    watch.ran(values)


def run(request: Request, trial: Trial) -> None:
    exporting.run_deployed(steps, Watch(request, trial))
