"""Whether a random op repeats its draw when it should, and only then."""

from collections.abc import Callable, Iterator

import paddle

from .._data.trials import Trial


def repeatability_faults(first: Trial, seed: int, draw: Callable[[int | None], Trial]) -> Iterator[str]:
    """`first` was drawn under `seed`. `draw` makes the same call, after seeding if it is given a seed."""
    depends_on_seed = _bytes(draw(seed + 1)) != _bytes(first)
    if _bytes(draw(seed)) != _bytes(first):
        yield "the same seed does not repeat the draw"
    state = paddle.get_rng_state()
    second = draw(None)
    if depends_on_seed and _bytes(second) == _bytes(first):
        yield "two draws in a row are the same"
    paddle.set_rng_state(state)
    if _bytes(draw(None)) != _bytes(second):
        yield "restoring the generator's state does not repeat the draw"


def _bytes(trial: Trial) -> list[bytes]:
    return [value.tobytes() for value in trial.values.values()]
