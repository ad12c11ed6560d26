"""What training did in each step, and how much of that is rounding."""

from collections.abc import Mapping

import numpy as np

from .._data import dtypes, history, tree
from .._data.case import Case, Training
from .._data.dtypes import Array
from .._data.trials import Tensor, Trial

# A gradient that is truly zero comes out as rounding errors, and Adam blows those up to steps of full size.
NOISE = 100  # times the precision, relative to a typical gradient of the model


class TrainingLog:
    def __init__(self, case: Case, training: Training) -> None:
        self._first = {path: _as_float(case.arrays[path]) for path in training.parameters}
        self._epsilon = float(dtypes.float_info(case.precision or "float32").eps)
        self._losses: list[Array] = []
        self._steps: list[dict[str, Array]] = []
        self._last = self._first
        self._is_noise = {path: np.zeros(it.shape, bool) for path, it in self._first.items()}

    def note_gradients(self, gradients: Mapping[str, Array]) -> None:
        """An exact zero is noise only beside other noise: the rows of a table that no id reaches stay checked."""
        sizes = {path: np.abs(_as_float(it)) for path, it in gradients.items() if it.size and it.any()}
        typical = np.median([np.sqrt(np.mean(np.square(it, dtype="float64"))) for it in sizes.values()] or [0])
        least = min(NOISE * self._epsilon, 0.01) * typical
        for path, size in sizes.items():
            self._is_noise[path] |= (size < least) & ((size > 0) | (size.max() < least))

    def note_step(self, loss: Array, parameters: Mapping[str, Array]) -> None:
        self._losses.append(loss)
        self._last = {path: _as_float(it) for path, it in parameters.items()}
        self._steps.append({path: history.followed(it) for path, it in self._last.items()})

    def fill(self, trial: Trial, state: Mapping[tuple[str, str], Array]) -> None:
        """`state` is the optimizer's, by kind and parameter. Its kinds differ by release, so they are not judged."""
        result = history.result_of(self._losses, self._first, self._steps, self._last)
        trial.returned = trial.structure = tree.outline(result, lambda _: tree.TENSOR)
        noise: dict[str, Array] = {}
        for path, first in self._first.items():
            whole = np.where(self._is_noise[path], np.inf, len(self._steps) * self._epsilon * np.abs(first))
            noise |= {history.CHANGE + path: history.followed(whole), history.LAST_CHANGE + path: whole}
        for (kind, path), array in state.items():
            result[name := f"{kind} of {path}"] = array
            if array.shape == self._is_noise[path].shape and self._is_noise[path].any():
                noise[name] = np.where(self._is_noise[path], np.inf, 0)
        for (output, array), name in zip(tree.leaves(result, tree.OUT), result, strict=True):
            trial.outputs[output] = Tensor(array, noise=noise.get(name))
        trial.executed = True


def _as_float(array: Array) -> Array:
    return array.astype("float32") if dtypes.name_of(array) in dtypes.HALVES else array
