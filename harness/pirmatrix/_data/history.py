"""The result of a few steps of training, in the form in which it is compared."""

from collections.abc import Mapping, Sequence

import numpy as np

from .dtypes import Array

MAX_FOLLOWED = 4096  # elements of a parameter that are kept for every step
LOSS, CHANGE, LAST_CHANGE = "loss", "change of ", "last change of "


def followed(array: Array) -> Array:
    return array.ravel()[:: -(-array.size // MAX_FOLLOWED) or 1].copy()


def result_of(
    losses: Sequence[Array], first: Mapping[str, Array], steps: Sequence[Mapping[str, Array]], last: Mapping[str, Array]
) -> dict[str, Array]:
    """`steps` have the `followed` elements after each. Beside a parameter's own size, a wrong step would not show."""
    result = {LOSS: np.stack([it.reshape(()) for it in losses])}
    for name, start in first.items():
        result[CHANGE + name] = np.stack([step[name] for step in steps]) - followed(start)
        if start.size > MAX_FOLLOWED:
            result[LAST_CHANGE + name] = last[name] - start
    return result
