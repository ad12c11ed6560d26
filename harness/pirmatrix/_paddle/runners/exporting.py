"""Saving a case's call with `paddle.jit.save`, so that it can be run as a deployed model is."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import paddle

from ..._data import dtypes, tree
from ..._data.case import Case, SavedFiles
from ..._data.errors import Unsuited
from ..._data.trials import Tensor, Trial
from ..._sources.saved.files import find_files
from .. import compat
from . import eager
from .result import record_result
from .to_static import Conversion, converted


class _Saved(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, conversion: Conversion, trial: Trial) -> None:
        super().__init__()
        self.conversion = conversion
        self.layer = conversion.case.layer and conversion.case.layer.layer  # so that its parameters are saved
        self.tensors: Callable[[Any], list[Any]] = lambda result: _noted(result, trial)

    def forward(self, values: list[Any]) -> Any:
        return self.tensors(converted(values, self.conversion))


@contextlib.contextmanager
def in_files(case: Case, place: Any, trial: Trial) -> Iterator[Case]:
    """The case as a saved model. `trial` gets the result's form, with a tensor to fill for each of its outputs."""
    if case.saved:
        yield case
        return
    with tempfile.TemporaryDirectory() as folder:
        yield as_saved(case, export(case, place, Path(folder), trial))


def export(case: Case, place: Any, folder: Path, trial: Trial) -> SavedFiles:
    if case.layer and case.layer.training:
        raise Unsuited("a model is saved in eval mode, and this case asks for training mode")
    given = eager.tensors_of(case, place, ())
    conversion = Conversion(case, tree.substitute(case.arguments, given))
    if any(map(dtypes.is_float8, case.inputs.values())):
        raise Unsuited("a saved model cannot be fed float8")
    specs = conversion.specs([given[path] for path in case.inputs])
    try:
        with compat.to_static_cleaned_up(), compat.training_flags_kept():
            paddle.jit.save(_Saved(conversion, trial), str(folder / "model"), input_spec=[specs])
    finally:
        trial.ops = conversion.ops
    conversion.check(trial)
    return find_files(str(folder / "model"))


def as_saved(case: Case, files: SavedFiles) -> Case:
    arguments = {f"x{index}": array for index, array in enumerate(case.inputs.values())}
    return replace(case, arguments=arguments, saved=files, layer=None, grad=())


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


def _noted(result: Any, trial: Trial) -> list[Any]:
    outputs = record_result(result, compat.is_graph_value, trial)
    trial.outputs.update({path: Tensor() for path in outputs})
    if not outputs or any(compat.dtype_name(value.dtype) in dtypes.FLOAT8 for value in outputs.values()):
        raise Unsuited("the call returns no tensor that a saved model can give")
    return list(outputs.values())
