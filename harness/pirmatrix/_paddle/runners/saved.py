"""`paddle.jit.save`, then `paddle.jit.load`. For a backward, the loaded layer is put in training mode."""

import collections
import contextlib
from collections.abc import Iterator
from typing import Any

import paddle

from ..._data.modes import Ir
from ..._data.trials import Trial
from .. import compat, fallbacks, loading
from . import Request, WrongExecutor, eager, exporting
from .eager import backward, gradients_of, make_tensors
from .exporting import export
from .setup import Setup

RESULTS = eager.RESULTS._replace(output=exporting.RESULTS.output, input="")
# To train a loaded legacy program, Paddle takes these out of eval mode.
_SWITCHED_BY_TRAINING = frozenset({"batch_norm", "sync_batch_norm", "dropout", "dropout_nd", "rnn", "rrelu"})


class Watch(exporting.Watch):
    @property
    def ir(self) -> Ir:
        return "pir" if paddle.framework.use_pir_api() else "legacy"

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        with (
            self.lacking_operators_noted(),
            loading.refusal_by("jit.load", self.files, self.ir),
        ):
            yield

    @contextlib.contextmanager
    def running(self, layer: Any) -> Iterator[None]:
        if compat.is_pir_program(layer.program()) != (self.ir == "pir"):
            raise WrongExecutor("jit.load gave a program in the other IR")
        on_pir = fallbacks.in_pir_executor(self.trial) if self.ir == "pir" else contextlib.nullcontext()
        with self.lacking_operators_noted(), compat.training_flags_kept(), on_pir:
            yield
        if self.ir == "legacy":
            fallbacks.note_legacy(layer.program(), self.trial)
        self.trial.ir = self.ir
        self.trial.trains_otherwise = self.ir == "legacy" and not _SWITCHED_BY_TRAINING.isdisjoint(self.trial.ops)

    def differentiated(self, leaves: dict[str, Any]) -> None:
        self.trial.grads = gradients_of({it: leaves[it] for it in self.trial.variant.trainable if it in leaves})


def steps(setup: Setup, watch: Watch) -> None:
    if setup.exports:  # noqa: SIM108 (a script takes in the body of a step only where its call is a statement)
        feed = export(setup, watch)
    else:
        feed = setup.arrays
    with watch.loading():
        loaded = paddle.jit.load(setup.prefix)
    if setup.cotangents:
        fine_tune(setup, watch, loaded)
    else:
        infer(setup, watch, loaded, feed)


def infer(setup: Setup, watch: Watch, loaded: Any, feed: dict[str, Any]) -> None:
    with watch.running(loaded), paddle.no_grad():
        loaded.eval()
        out = loaded(*(paddle.to_tensor(array, place=setup.place) for array in feed.values()))
    values = [tensor.numpy() for tensor in paddle.utils.flatten(out)]
    watch.ran(values)


def fine_tune(setup: Setup, watch: Watch, loaded: Any) -> None:
    leaves, inputs = make_tensors(setup)
    if setup.layer:
        leaves = copies_of_parameters(setup.layer, loaded) | leaves
    with watch.running(loaded):
        loaded.train()
        out = paddle.utils.flatten(loaded(*inputs.values()))
        values = [tensor.numpy() for tensor in out]
        watch.ran(values)
        outputs = dict(zip(setup.output_paths, out, strict=False))
        backward(setup, outputs)
    watch.differentiated(leaves)


def copies_of_parameters(layer: Any, loaded: Any) -> dict[str, Any]:
    """Loading renames them, so they are known by their values. Those that are equal to another are left out."""
    found, copies = {}, collections.defaultdict(list)
    for copy in loaded.parameters():
        copies[copy.numpy().tobytes()].append(copy)
    for name, own in layer.named_parameters():
        if len(same := copies[own.numpy().tobytes()]) == 1:
            found[name], same[0].stop_gradient = same[0], own.stop_gradient
    return found


def run(request: Request, trial: Trial) -> None:
    exporting.run_deployed(steps, Watch(request, trial))
