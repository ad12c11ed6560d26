"""Finding out which of a call's outputs depend on the seed."""

from collections.abc import Sequence

from ..._data.case import Case
from ..observations import Paddle

MAX_DRAWS = 64  # a coin that lands alike this often is taken for no coin
MIN_DRAWS = 2
MAX_BYTES = 2**26  # of all draws together: a large output shows its randomness in few
# An executor runs its operators on several threads, and keeps only these draws in the program's order.
_ORDERED_DRAWS = {
    *("bernoulli", "class_center_sample", "dropout", "exponential", "exponential_", "gaussian", "gaussian_random"),
    *("multinomial", "poisson", "randint", "randperm", "truncated_gaussian_random", "uniform", "uniform_random"),
}
_OTHER_DRAWS = {"binomial", "dirichlet", "gumbel_softmax", "rrelu", "standard_gamma"}


def may_draw_in_any_order(operators: Sequence[str]) -> bool:
    """Then it is chance whether a graph draws what dynamic mode does."""
    draws = [name for name in operators if name in _ORDERED_DRAWS or name in _OTHER_DRAWS]
    return len(draws) > 1 and not _OTHER_DRAWS.isdisjoint(draws)


def random_outputs(case: Case, paddle: Paddle, mode: str) -> dict[str, bool]:
    """For each, whether its shape varies too. One that varies under a fixed seed is faulty and not random."""

    def draw(seed: int) -> dict[str, tuple[tuple[int, ...], bytes]]:
        return {path: (value.shape, value.tobytes()) for path, value in paddle.forward(case, mode, seed).values.items()}

    first, may_draw = draw(1), paddle.has_drawn_since(seed=1)
    size = sum(len(data) for _, data in first.values())
    varying: dict[str, bool] = {}
    for count in range(1, 1 + max(MIN_DRAWS, min(MAX_DRAWS, MAX_BYTES // (size + 1)))):
        for path, (shape, data) in draw(1 + count).items():
            if path in first and first[path] != (shape, data):
                varying[path] = varying.get(path, False) or shape != first[path][0]
        if count == MIN_DRAWS and not (may_draw or varying):
            return {}
    again = draw(1)
    return {path: any_shape for path, any_shape in varying.items() if again.get(path) == first[path]}
