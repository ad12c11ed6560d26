"""Saving a case's call with `paddle.jit.save`, so that it can be run as a deployed model is."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import paddle

from ..._cases.saved.files import find_files
from ..._data import dtypes, tree
from ..._data.case import Callee, Case, SavedFiles
from ..._data.errors import Unsuited
from ..._data.modes import MODES, SAVED
from ..._data.trials import FORWARD, Tensor, Trial
from .. import compat, loading
from . import Request, ResultPlaces
from .eager import filled_state
from .result import record_result
from .setup import Setup, setup_of
from .to_static import ConvertedCall

RESULTS = ResultPlaces("values[{index}]")
_UNUSED_FEED = "is not involved in the target_vars"


class Exported(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, call: Any, results: Any, layer: Any, unused: list[int]) -> None:
        super().__init__()
        self.call, self.results, self.layer, self.unused = call, results, layer, unused

    def forward(self, tensors: list[Any]) -> Any:
        outputs = list(self.results(self.call(*tensors)).values())
        return outputs + [paddle.shape(tensors[place]) for place in self.unused]  # Paddle saves no input that is unused


def export(setup: Setup, watch: "Watch") -> dict[str, Any]:
    feed, specs = {}, []
    for index, (name, array) in enumerate(setup.arrays.items()):
        specs.append(
            paddle.static.InputSpec(setup.shapes[name], array.dtype.name, f"x{index}", name not in setup.trainable)
        )
        feed[f"x{index}"] = array
    with watch.exporting(setup):
        paddle.jit.save(Exported(setup.call, setup.results, setup.layer, setup.unused), setup.prefix, [specs])
    return feed


@dataclass
class Watch:
    """What the modes that load a saved program have in common."""

    request: Request
    trial: Trial
    exported: SavedFiles | None = None
    unused: list[int] = field(default_factory=list)  # the places of the inputs that seem to lead to no result

    @property
    def files(self) -> SavedFiles:
        files = self.exported or self.request.case.callee.program
        assert files is not None
        return files

    def lacking_operators_noted(self) -> contextlib.AbstractContextManager[None]:
        return loading.lacking_operators_noted(self.files, self.trial, is_own=self.exported is not None)

    @contextlib.contextmanager
    def exporting(self, setup: Setup) -> Iterator[None]:
        case = self.request.case
        if case.callee.layer and case.callee.layer.training:
            raise Unsuited("a model is saved in eval mode, and this case asks for training mode")
        if setup.float8:
            raise Unsuited("a saved model cannot be fed float8")
        setup.call = call = ConvertedCall(case, filled_state(case, setup.place, self.trial.variant.trainable))
        setup.results = lambda out: self._noted(out, call)  # `to_static` rewrites all that it calls, lambdas apart
        try:
            with call.conversion(self.trial), compat.training_flags_kept():
                yield
        except Unsuited:  # `to_static` has put its frames in the text
            raise Unsuited("the call returns no tensor that a saved model can give") from None
        self.exported = find_files(setup.prefix)

    def ran(self, arrays: list[Any]) -> None:
        fill(self.trial, list(map(compat.from_paddle, arrays[: len(arrays) - len(self.trial.unused_inputs)])))

    def _noted(self, out: Any, call: ConvertedCall) -> dict[str, Any]:
        outputs = record_result(out, compat.is_graph_value, self.trial)
        self.trial.outputs.update({path: Tensor() for path in outputs})
        if not outputs or any(compat.dtype_name(value.dtype) in dtypes.FLOAT8 for value in outputs.values()):
            raise Unsuited
        self.unused = compat.unused(call.programs[-1], call.tensors, outputs.values())
        return outputs


def run_deployed(steps: Callable[[Setup, Any], object], watch: Watch, folder: Path | None = None) -> None:
    """A mode's steps on the user's own files, or on the case as it is saved in `folder`."""
    setup, program = setup_of(watch.request, watch.trial.variant), watch.request.case.callee.program
    watch.trial.unused_inputs = setup.unused
    with loading.linked(program) if program else tempfile.TemporaryDirectory() as place:
        setup.prefix = place if program else str(Path(folder or place, "model"))
        try:
            steps(setup, watch)
        except ValueError as error:
            if _UNUSED_FEED not in str(error) or not watch.unused:
                raise
            setup.unused = watch.trial.unused_inputs = watch.unused
            steps(setup, watch)


def files_of(case: Case, place: Any, folder: Path) -> SavedFiles:
    """A case that is no saved model is saved in `folder`."""
    watch = Watch(Request(case, MODES[SAVED], place, {}), Trial(FORWARD))
    if not case.callee.program:
        run_deployed(export, watch, folder)
    return watch.files


def loading_from(case: Case, files: SavedFiles) -> Case:
    """The case with this program in place of its own, or of its function."""
    if not case.callee.program:
        case = replace(case, arguments={f"x{index}": it for index, it in enumerate(case.inputs.values())}, grad=())
    return replace(case, callee=Callee(case.callee.function, program=files))


def fill(trial: Trial, arrays: list[Any]) -> None:
    """With what the saved program gave. The user's own files have said nothing yet of their result's form."""
    if trial.structure is None:
        record_result(arrays[0] if len(arrays) == 1 else arrays, lambda _: True, trial)
        trial.outputs = {path: Tensor() for path in trial.outputs}
    tensors = [tensor for tensor in trial.outputs.values() if not tensor.is_python]
    if len(tensors) != len(arrays):
        trial.structure = trial.returned = tree.outline(arrays, lambda _: tree.TENSOR)
    for tensor, array in zip(tensors, arrays, strict=False):
        tensor.value = array
    trial.executed = True
