"""Finding out which of a call's outputs depend on the seed."""

from __future__ import annotations

from collections.abc import Callable

from .._data.trials import Trial

MAX_DRAWS = 64  # a coin that lands alike this often is taken for no coin
MAX_BYTES = 2**26  # of all draws together: a large output shows its randomness in few


def random_outputs(draw: Callable[[int], Trial]) -> dict[str, bool]:
    """For each, whether its shape varies too. One that varies under a fixed seed is faulty and not random."""
    first = _contents(draw(1))
    size = sum(len(data) for _, data in first.values())
    varying: dict[str, bool] = {}
    for seed in range(2, 2 + max(2, min(MAX_DRAWS, MAX_BYTES // (size + 1)))):
        for path, (shape, data) in _contents(draw(seed)).items():
            if path in first and first[path] != (shape, data):
                varying[path] = varying.get(path, False) or shape != first[path][0]
    again = _contents(draw(1))
    return {path: any_shape for path, any_shape in varying.items() if again.get(path) == first[path]}


def _contents(trial: Trial) -> dict[str, tuple[tuple[int, ...], bytes]]:
    values = {path: tensor.value for path, tensor in trial.outputs.items()}
    return {path: (value.shape, value.tobytes()) for path, value in values.items() if value is not None}
